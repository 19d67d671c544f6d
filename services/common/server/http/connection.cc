#include "services/common/server/http/connection.h"

// clang-format off: It has to come before Boost's headers.
#include "services/common/server/http/socket.h"
// clang-format on

#include <boost/asio/write.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/chunk_encode.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/string_body.hpp>
#include <boost/beast/websocket/rfc6455.hpp>
#include <limits>
#include <optional>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "services/common/server/http/websocket.h"

namespace yearworm::http {
namespace {

namespace asio = boost::asio;
namespace beast = boost::beast;
using boost::system::error_code;

constexpr size_t kMaxHeadBytes = size_t{16} << 10;
constexpr int kMaxHeaders = 100;
constexpr absl::Duration kHeadTimeLimit = absl::Seconds(10);
constexpr size_t kSmallRead = size_t{4} << 10;
constexpr size_t kLargeRead = size_t{64} << 10;
// Closing a connection that has unread bytes can destroy the response on its way. So the rest of a
// refused request is read and dropped, within these limits.
constexpr absl::Duration kLingerTime = absl::Seconds(2);
constexpr size_t kMaxLingerBytes = size_t{16} << 20;

template <typename View>
std::string Text(View view) {
  return {view.data(), view.size()};
}

std::string Chunk(const std::string& part) {
  return beast::buffers_to_string(beast::http::make_chunk(asio::buffer(part)));
}

// Kept alive by its socket until that closes.
class HttpConnection final : public Exchange, public std::enable_shared_from_this<HttpConnection> {
 public:
  HttpConnection(const ConnectionContext& context, std::shared_ptr<Socket> socket, RequestHead peer)
      : context_(context), socket_(std::move(socket)), request_(std::move(peer)) {}

  void Start() {
    socket_->WhenClosed([self = shared_from_this()] { self->OnClosed(); });
    socket_->CloseAfter(kHeadTimeLimit);
    socket_->Start([self = shared_from_this()] { self->AwaitRequest(); });
  }

  void WhenOver(std::function<void()> over) override { on_over_ = std::move(over); }
  void Abort() override { socket_->Close(); }
  const RequestHead& request() const override { return request_; }

  void ReadBody(size_t max_bytes, absl::Duration time_limit, Receiver receiver) override {
    if (socket_->closed()) return receiver(absl::CancelledError("The caller has gone."));
    if (parser_->content_length().value_or(0) > max_bytes) {
      return receiver(absl::ResourceExhaustedError(""));
    }
    receiver_ = std::move(receiver);
    parser_->body_limit(max_bytes);
    socket_->CloseAfter(time_limit);
    const auto begin = [self = shared_from_this()] {
      self->state_ = State::kBody;
      self->Advance();
    };
    if (parser_->is_done() || !absl::EqualsIgnoreCase(request_.Header("expect"), "100-continue")) {
      return begin();
    }
    Write("HTTP/1.1 100 Continue\r\n\r\n", {}, begin);
  }

  void Respond(const ResponseHead& head, std::string body) override {
    std::string first = Serialize(head, body.size());
    if (request_.method == "HEAD") body.clear();
    Write(std::move(first), std::move(body), [self = shared_from_this()] { self->OnResponded(); });
  }

  void WritePart(const ResponseHead& head, std::string part,
                 std::function<void()> written) override {
    std::string first = std::exchange(streaming_, true) ? "" : Serialize(head, std::nullopt);
    Write(std::move(first), chunked() ? Chunk(part) : std::move(part), std::move(written));
  }

  void WriteLastPart(std::string part) override {
    if (chunked()) part = Chunk(part) + beast::buffers_to_string(beast::http::make_chunk_last());
    Write(std::move(part), {}, [self = shared_from_this()] { self->OnResponded(); });
  }

  void Upgrade(const std::string& subprotocol, bool json,
               std::function<void(const std::shared_ptr<Wire>&)> opened) override {
    AcceptWebSocket(socket_, request_, subprotocol, json, std::move(opened));
  }

 private:
  enum class State { kHead, kBody, kAnswering, kLingering };

  // HTTP/1.0 has no chunks: there, the end of the connection ends a stream.
  bool chunked() const { return version_ > 10; }

  void AwaitRequest() {
    state_ = State::kHead;
    streaming_ = keep_alive_ = false;
    head_bytes_ = 0;
    request_ = {.peer = std::move(request_.peer)};
    parser_.emplace();
    parser_->header_limit(kMaxHeadBytes);
    parser_->body_limit(std::numeric_limits<uint64_t>::max());
    socket_->set_idle(true);
    Advance();
  }

  // At most one read is under way, and `input_` is left alone meanwhile.
  void Read(size_t bytes) {
    reading_ = true;
    socket_->async_read_some(input_.prepare(bytes),
                             [self = shared_from_this()](error_code error, size_t count) {
                               self->reading_ = false;
                               if (error) return self->socket_->Close();
                               self->input_.commit(count);
                               self->Advance();
                             });
  }

  void Advance() {
    if (reading_ || socket_->closed()) return;
    if (state_ == State::kHead) return ParseHead();
    if (state_ == State::kBody) return ParseBody();
    if (state_ == State::kLingering) {
      lingered_bytes_ += input_.size();
      input_.clear();
      if (lingered_bytes_ < kMaxLingerBytes) Read(kMaxHeadBytes);
    }
  }

  // Gives the parser what has come, and returns its complaint, if it has one.
  error_code Parse() {
    error_code error;
    if (input_.size() > 0) input_.consume(parser_->put(input_.data(), error));
    return error == beast::http::error::need_more ? error_code() : error;
  }

  void ParseHead() {
    if (socket_->idle() && input_.size() > 0) {
      socket_->set_idle(false);
      socket_->CloseAfter(kHeadTimeLimit);
    }
    const size_t before = input_.size();
    const error_code error = Parse();
    head_bytes_ += before - input_.size();
    const auto& message = parser_->get();
    if (error == beast::http::error::header_limit || head_bytes_ > kMaxHeadBytes ||
        std::distance(message.begin(), message.end()) > kMaxHeaders) {
      return RefuseHead(431, "A request may have at most 100 headers, of 16 KiB together.");
    }
    if (error) {
      return RefuseHead(400, "This is not an HTTP/1.1 request. gRPC has a port of its own.");
    }
    if (!parser_->is_header_done()) return Read(kSmallRead);

    const std::string target = Text(message.target());
    request_.method = Text(message.method_string());
    request_.path = target.substr(0, target.find('?'));
    for (const auto& field : message) {
      request_.headers.emplace_back(absl::AsciiStrToLower(Text(field.name_string())),
                                    Text(field.value()));
    }
    request_.wants_websocket = beast::websocket::is_upgrade(message);
    version_ = message.version();
    keep_alive_ = chunked() && message.keep_alive();
    parser_->get().clear();
    BeginAnswering();
    context_.on_request(shared_from_this());
  }

  void RefuseHead(int status, absl::string_view why) {
    parser_->get().clear();
    BeginAnswering();
    context_.on_bad_request(*this, status, why);
  }

  void ParseBody() {
    parser_->eager(true);
    const error_code error = parser_->is_done() ? error_code() : Parse();
    if (error == beast::http::error::body_limit) return EndBody(absl::ResourceExhaustedError(""));
    // What the parser has left is a chunk's header or the trailers, which it takes only whole.
    if (error || (!parser_->is_done() && input_.size() > kMaxHeadBytes)) return socket_->Close();
    std::string& body = parser_->get().body();
    if (!parser_->is_done()) return Read(body.size() > kLargeRead ? kLargeRead : kSmallRead);
    parser_->get().clear();
    input_.shrink_to_fit();
    // This read notices a client that leaves, and otherwise brings the next request.
    if (input_.size() == 0) Read(kSmallRead);
    EndBody(std::exchange(body, {}));
  }

  void EndBody(absl::StatusOr<std::string> body) {
    BeginAnswering();
    std::exchange(receiver_, nullptr)(std::move(body));
  }

  void BeginAnswering() {
    state_ = State::kAnswering;
    socket_->CloseAfter(absl::InfiniteDuration());
  }

  // Without `length`, the body is a stream.
  std::string Serialize(const ResponseHead& head, std::optional<size_t> length) {
    keep_alive_ = keep_alive_ && parser_->is_done() && !context_.draining;
    beast::http::response<beast::http::string_body> response;
    response.result(head.status);
    for (const auto& [name, value] : head.headers) response.insert(name, value);
    response.keep_alive(keep_alive_);
    if (!length) response.chunked(chunked());
    if (length && head.status != 204 && head.status != 304) response.content_length(*length);
    return beast::buffers_to_string(
        beast::http::fields::writer(response, response.version(), head.status).get());
  }

  void Write(std::string first, std::string second, std::function<void()> written) {
    if (!socket_->Hold(first.size() + second.size())) return;
    output_ = {std::move(first), std::move(second)};
    asio::async_write(
        *socket_, std::array{asio::buffer(output_[0]), asio::buffer(output_[1])},
        [self = shared_from_this(), written = std::move(written)](error_code error, size_t) {
          std::exchange(self->output_, {});
          if (error) self->socket_->Close();
          if (self->socket_->Hold(0)) written();
        });
  }

  void OnResponded() {
    EndExchange();
    if (keep_alive_) {
      socket_->CloseAfter(context_.idle_limit);
      return AwaitRequest();
    }
    state_ = State::kLingering;
    socket_->StopSending();
    socket_->CloseAfter(kLingerTime);
    Advance();
  }

  void OnClosed() {
    if (receiver_) std::exchange(receiver_, nullptr)(absl::CancelledError("No request came."));
    EndExchange();
  }

  void EndExchange() {
    if (on_over_) std::exchange(on_over_, nullptr)();
  }

  const ConnectionContext& context_;
  const std::shared_ptr<Socket> socket_;
  State state_ = State::kHead;
  beast::flat_buffer input_;
  bool reading_ = false;
  std::array<std::string, 2> output_;
  size_t lingered_bytes_ = 0;

  // The rest are about the current request.
  std::optional<beast::http::request_parser<beast::http::string_body>> parser_;
  size_t head_bytes_ = 0;
  RequestHead request_;
  unsigned version_ = 11;
  bool keep_alive_ = false;
  bool streaming_ = false;
  Receiver receiver_;
  std::function<void()> on_over_;
};

}  // namespace

void ServeConnection(const ConnectionContext& context, std::shared_ptr<Socket> socket,
                     std::string peer) {
  std::make_shared<HttpConnection>(context, std::move(socket), RequestHead{.peer = std::move(peer)})
      ->Start();
}

}  // namespace yearworm::http
