// A TCP connection on Asio, with or without TLS.
#ifndef YEARWORM_TOOLS_LOAD_SOCKET_H_
#define YEARWORM_TOOLS_LOAD_SOCKET_H_

// Boost 1.74's Asio uses std::exchange without including this.
#include <utility>
// clang-format off
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ssl.hpp>
// clang-format on
#include <functional>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace yearworm::client {

// Where a connection leads.
struct Destination {
  // HOST:PORT.
  std::string address;
  // Picks one of the host's addresses, if it has several.
  size_t choice = 0;
  // Null for no TLS.
  boost::asio::ssl::context* tls = nullptr;
};

// An Asio stream. It must outlive its operations.
class Socket {
 public:
  using executor_type = boost::asio::io_context::executor_type;

  explicit Socket(boost::asio::io_context& io) : tcp_(io) {}

  // Connects and does TLS's handshake, which tells the server of the `protocol`.
  void Connect(const Destination& to, absl::string_view protocol,
               std::function<void(boost::system::error_code)> done);
  // Operations that are under way fail.
  void Close();

  // These have the names that Asio and Beast expect of a stream.
  executor_type get_executor() { return tcp_.get_executor(); }
  template <typename Buffers, typename Handler>
  void async_read_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_read_some(buffers, std::forward<Handler>(handler));
    tcp_.async_read_some(buffers, std::forward<Handler>(handler));
  }
  template <typename Buffers, typename Handler>
  void async_write_some(const Buffers& buffers, Handler&& handler) {
    if (tls_) return tls_->async_write_some(buffers, std::forward<Handler>(handler));
    tcp_.async_write_some(buffers, std::forward<Handler>(handler));
  }

 private:
  using Tcp = boost::asio::basic_stream_socket<boost::asio::ip::tcp, executor_type>;

  Tcp tcp_;
  std::optional<boost::asio::ssl::stream<Tcp&>> tls_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_SOCKET_H_
