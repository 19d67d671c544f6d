#include "tools/load/websocket_link.h"

#include <boost/beast/core/bind_handler.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/websocket/stream.hpp>
#include <list>

#include "absl/strings/str_cat.h"
#include "api/routing.h"

namespace yearworm::client {

// Beast finds these two by name. It calls them to end a WebSocket's connection.
void beast_close_socket(Socket& socket) { socket.Close(); }
template <typename Handler>
void async_teardown(boost::beast::role_type, Socket& socket, Handler&& handler) {
  socket.Close();
  post(socket.get_executor(), boost::beast::bind_front_handler(std::forward<Handler>(handler),
                                                               boost::system::error_code()));
}

namespace {

namespace websocket = boost::beast::websocket;
using boost::system::error_code;

class WebSocketLink final : public Link, public std::enable_shared_from_this<WebSocketLink> {
 public:
  WebSocketLink(boost::asio::io_context& io, CallHandlers handlers)
      : stream_(io), handlers_(std::move(handlers)) {}

  void Connect(const Destination& to, const CallHead& head) {
    stream_.binary(true);
    stream_.auto_fragment(false);
    stream_.secure_prng(false);
    stream_.set_option(websocket::stream_base::decorator([head](websocket::request_type& request) {
      request.set("Authorization", "Bearer " + head.token);
      request.set("Sec-WebSocket-Protocol", "yearworm.v1.proto");
    }));
    std::string target = head.path;
    if (!head.match_id.empty()) absl::StrAppend(&target, "?", kMatchParameter, "=", head.match_id);
    stream_.next_layer().Connect(
        to, "http/1.1",
        [self = shared_from_this(), address = to.address, target](error_code error) {
          error ? self->Close(Unreachable()) : self->Upgrade(address, target);
        });
  }

  void Send(int /*call*/, absl::string_view message) override {
    unsent_.emplace_back(message);
    if (open_ && unsent_.size() == 1) WriteNext();
  }

  // The operation under way then fails, and closes the call.
  void Cancel(int /*call*/) override { stream_.next_layer().Close(); }

 private:
  void Upgrade(const std::string& address, const std::string& target) {
    const auto response = std::make_shared<websocket::response_type>();
    stream_.async_handshake(*response, address, target,
                            [self = shared_from_this(), response, address](error_code error) {
                              error ? self->Close(WhyRefused(error, *response, address))
                                    : self->Begin();
                            });
  }

  static absl::Status WhyRefused(error_code error, const websocket::response_type& response,
                                 const std::string& address) {
    const bool declined =
        error == websocket::error::upgrade_declined && response.result_int() < 500;
    if (!declined && error != boost::beast::http::error::bad_version) return Unreachable();
    return Refusal(absl::StatusCode::kFailedPrecondition, "NO_WEBSOCKET",
                   absl::StrCat(address,
                                " refused a WebSocket. Name the game service's HTTP port "
                                "with --http-server."));
  }

  void Begin() {
    open_ = true;
    WriteNext();
    ReadNext();
  }

  void WriteNext() {
    stream_.async_write(boost::asio::buffer(unsent_.front()),
                        [self = shared_from_this()](error_code error, size_t) {
                          // After a failure, the reader still gets what the server has said.
                          if (error) return;
                          self->unsent_.pop_front();
                          if (!self->unsent_.empty()) self->WriteNext();
                        });
  }

  void ReadNext() {
    stream_.async_read(incoming_, [self = shared_from_this()](error_code error, size_t) {
      // The service says how a stream ends before it closes it.
      error ? self->Close(Unreachable()) : self->OnMessage();
    });
  }

  void OnMessage() {
    const absl::string_view message(static_cast<const char*>(incoming_.data().data()),
                                    incoming_.size());
    handlers_.on_message(message);
    incoming_.clear();
    ReadNext();
  }

  void Close(const absl::Status& why) {
    open_ = false;
    stream_.next_layer().Close();
    handlers_.on_close(why);
  }

  websocket::stream<Socket, /*deflateSupported=*/false> stream_;
  CallHandlers handlers_;
  // The first is being written, once the link is open.
  std::list<std::string> unsent_;
  boost::beast::flat_buffer incoming_;
  bool open_ = false;
};

}  // namespace

std::shared_ptr<Link> OpenWebSocket(boost::asio::io_context& io, const Destination& to,
                                    const CallHead& head, absl::string_view request,
                                    CallHandlers handlers) {
  auto link = std::make_shared<WebSocketLink>(io, std::move(handlers));
  link->Send(0, request);
  link->Connect(to, head);
  return link;
}

}  // namespace yearworm::client
