#include "services/common/server/http/websocket.h"

// clang-format off: It has to come before Boost's headers.
#include "services/common/server/http/socket.h"
// clang-format on

#include <boost/asio/post.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

#include "api/refusal.h"

namespace yearworm::http {

namespace asio = boost::asio;
namespace beast = boost::beast;
using boost::system::error_code;

// Beast finds these two by their names, and ends a connection with them.
void beast_close_socket(Socket& socket) { socket.Close(); }

template <typename Handler>
void async_teardown(beast::role_type /*role*/, Socket& socket, Handler&& handler) {
  socket.Close();
  asio::post(socket.get_executor(),
             beast::bind_front_handler(std::forward<Handler>(handler), error_code()));
}

namespace {

// How long the client has to answer our close frame.
constexpr absl::Duration kCloseTimeLimit = absl::Seconds(2);
constexpr int kNormalClosure = 1000;
// A refusal closes a WebSocket with this plus its gRPC code.
constexpr int kFirstRefusalClosure = 4000;
constexpr size_t kReadBytes = size_t{1} << 10;

// Kept alive by its socket until that closes.
class WebSocketWire final : public Wire, public std::enable_shared_from_this<WebSocketWire> {
 public:
  WebSocketWire(std::shared_ptr<Socket> socket, bool json)
      : Wire(json), socket_(std::move(socket)), stream_(*socket_) {}

  void Accept(const RequestHead& request, const std::string& subprotocol,
              std::function<void(const std::shared_ptr<Wire>&)> opened) {
    socket_->WhenClosed([self = shared_from_this()] { self->TellClosed(); });
    stream_.text(json());
    stream_.auto_fragment(false);
    // Read() has the limit, so that the client can be told of it before the connection closes.
    stream_.read_message_max(0);
    stream_.set_option(beast::websocket::stream_base::decorator(
        [subprotocol](beast::websocket::response_type& response) {
          response.set(beast::http::field::server, "yearworm");
          if (subprotocol.empty()) return;
          response.set(beast::http::field::sec_websocket_protocol, subprotocol);
        }));
    beast::websocket::request_type message(beast::http::verb::get, request.path, 11);
    for (const auto& [name, value] : request.headers) message.insert(name, value);
    stream_.async_accept(message,
                         [self = shared_from_this(), opened = std::move(opened)](error_code error) {
                           if (error) self->Cancel();
                           if (!self->socket_->closed()) opened(self);
                         });
  }

  bool has_trailers() const override { return false; }

  // A WebSocket may be quiet for any time.
  void Read(const ReadLimits& limits) override {
    max_bytes_ = limits.bytes;
    if (!closing_) ReadPart();
  }

  bool Write(const SharedBytes& shared, absl::string_view own) override {
    // Once the client has sent its close frame, the connection is about to end by itself.
    if (!stream_.is_open()) return false;
    const std::array parts{
        shared ? asio::buffer(shared->data(), shared->size()) : asio::const_buffer(),
        asio::const_buffer(own.data(), own.size())};
    // This costs half of what async_write() does, and our socket makes sure that it never blocks.
    error_code error;
    stream_.write(parts, error);
    if (error) Cancel();
    if (!socket_->sending()) return !socket_->closed();
    if (!socket_->Hold(asio::buffer_size(parts))) return false;
    socket_->WhenSent([self = shared_from_this()](error_code) {
      if (self->socket_->Hold(0)) self->TellWritten();
    });
    return false;
  }

  void Answer(std::string response) override {
    std::ignore = Write(nullptr, response);
    Finish(absl::OkStatus());
  }

  void Finish(const absl::Status& outcome) override {
    closing_ = true;
    socket_->CloseAfter(kCloseTimeLimit);
    const int code = outcome.ok() ? kNormalClosure : kFirstRefusalClosure + outcome.raw_code();
    const std::string reason = outcome.ok() ? "" : ReasonOf(outcome);
    stream_.async_close({static_cast<beast::websocket::close_code>(code), reason.c_str()},
                        [self = shared_from_this()](error_code) { self->Cancel(); });
  }

  void Cancel() override { socket_->Close(); }

 private:
  void ReadPart() {
    stream_.async_read_some(input_.prepare(kReadBytes),
                            [self = shared_from_this()](error_code error, size_t count) {
                              error ? self->Cancel() : self->OnPart(count);
                            });
  }

  void OnPart(size_t count) {
    input_.commit(count);
    if (input_.size() > max_bytes_) return TellRead(absl::ResourceExhaustedError(""));
    if (!stream_.is_message_done()) return closing_ ? void() : ReadPart();
    Incoming message{beast::buffers_to_string(input_.data())};
    input_.clear();
    if (input_.capacity() > kReadBytes) input_.shrink_to_fit();
    TellRead(std::move(message));
  }

  const std::shared_ptr<Socket> socket_;
  beast::websocket::stream<Socket&, /*deflateSupported=*/false> stream_;
  beast::flat_buffer input_;
  size_t max_bytes_ = 0;
  bool closing_ = false;
};

}  // namespace

void AcceptWebSocket(std::shared_ptr<Socket> socket, const RequestHead& request,
                     const std::string& subprotocol, bool json,
                     std::function<void(const std::shared_ptr<Wire>&)> opened) {
  std::make_shared<WebSocketWire>(std::move(socket), json)
      ->Accept(request, subprotocol, std::move(opened));
}

}  // namespace yearworm::http
