#include "services/common/http/websocket.h"

// clang-format off: It has to come before Boost's headers.
#include "services/common/http/socket.h"
// clang-format on

#include <boost/asio/post.hpp>
#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/buffers_to_string.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>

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
constexpr size_t kReadBytes = size_t{1} << 10;

// Kept alive by its socket until that closes.
class BeastWebSocket final : public WebSocket, public std::enable_shared_from_this<BeastWebSocket> {
 public:
  explicit BeastWebSocket(std::shared_ptr<Socket> socket)
      : socket_(std::move(socket)), stream_(*socket_) {}

  void Accept(const RequestHead& request, const std::string& subprotocol, bool text,
              std::function<void(std::shared_ptr<WebSocket>)> opened) {
    socket_->WhenClosed([self = shared_from_this()] {
      if (self->on_over_) std::exchange(self->on_over_, nullptr)();
    });
    stream_.text(text);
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
                           if (error) self->Abort();
                           if (!self->socket_->closed()) opened(self);
                         });
  }

  void WhenOver(std::function<void()> over) override { on_over_ = std::move(over); }
  bool Hold(size_t bytes) override { return socket_->Hold(bytes); }
  void Abort() override { socket_->Close(); }

  void Read(size_t max_bytes, Receiver receiver) override {
    if (closing_) return receiver(absl::CancelledError("The stream has ended."));
    auto next = [self = shared_from_this(), max_bytes, receiver = std::move(receiver)](
                    error_code error, size_t) mutable {
      beast::flat_buffer& input = self->input_;
      if (error) {
        self->Abort();
        return receiver(absl::CancelledError("The caller has gone."));
      }
      if (input.size() > max_bytes) return receiver(absl::ResourceExhaustedError(""));
      if (!self->stream_.is_message_done()) return self->Read(max_bytes, std::move(receiver));
      std::string message = beast::buffers_to_string(input.data());
      input.clear();
      if (input.capacity() > kReadBytes) input.shrink_to_fit();
      receiver(std::move(message));
    };
    stream_.async_read_some(input_, kReadBytes, Socket::Done(std::move(next)));
  }

  void Write(Bytes message, std::function<void()> written) override {
    // Once the client has sent its close frame, the connection is about to end by itself.
    if (!stream_.is_open() || !Hold(message->size())) return;
    // This costs half of what async_write() does, and our socket makes sure that it never blocks.
    error_code error;
    stream_.write(asio::buffer(*message), error);
    if (error) return Abort();
    if (!socket_->sending()) {
      if (Hold(0)) written();
      return;
    }
    socket_->WhenSent(
        0, [self = shared_from_this(), written = std::move(written)](error_code, size_t) {
          if (self->Hold(0)) written();
        });
  }

  void Close(int code, const std::string& reason) override {
    closing_ = true;
    socket_->CloseAfter(kCloseTimeLimit);
    stream_.async_close({static_cast<beast::websocket::close_code>(code), reason.c_str()},
                        [self = shared_from_this()](error_code) { self->Abort(); });
  }

 private:
  const std::shared_ptr<Socket> socket_;
  beast::websocket::stream<Socket&, /*deflateSupported=*/false> stream_;
  beast::flat_buffer input_;
  bool closing_ = false;
  std::function<void()> on_over_;
};

}  // namespace

void AcceptWebSocket(std::shared_ptr<Socket> socket, const RequestHead& request,
                     const std::string& subprotocol, bool text,
                     std::function<void(std::shared_ptr<WebSocket>)> opened) {
  std::make_shared<BeastWebSocket>(std::move(socket))
      ->Accept(request, subprotocol, text, std::move(opened));
}

}  // namespace yearworm::http
