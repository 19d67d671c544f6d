#include "tools/load/socket.h"

#include <netinet/tcp.h>

#include <boost/asio/post.hpp>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"

namespace yearworm::client {
namespace {

// How long a server may leave data unacknowledged before the connection counts as broken.
constexpr int kUserTimeoutMillis = 10'000;

}  // namespace

void Socket::Connect(const Destination& to, absl::string_view protocol,
                     std::function<void(boost::system::error_code)> done) {
  using boost::asio::ip::tcp;
  const size_t colon = to.address.rfind(':');
  const std::string host = absl::StrReplaceAll(to.address.substr(0, colon), {{"[", ""}, {"]", ""}});
  const std::string port = colon == std::string::npos ? "443" : to.address.substr(colon + 1);
  boost::system::error_code error;
  const auto found = tcp::resolver(get_executor()).resolve(host, port, error);
  const tcp::endpoint endpoint =
      error ? tcp::endpoint() : *std::next(found.begin(), to.choice % found.size());
  if (!error) tcp_.open(endpoint.protocol(), error);
  if (error) return post(get_executor(), [done = std::move(done), error] { done(error); });

  tcp_.set_option(tcp::no_delay(true), error);
  setsockopt(tcp_.native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &kUserTimeoutMillis, sizeof(int));
  if (to.tls != nullptr) {
    SSL* session = tls_.emplace(tcp_, *to.tls).native_handle();
    SSL_set_tlsext_host_name(session, host.c_str());
    SSL_set1_host(session, host.c_str());
    const std::string list = absl::StrCat(std::string(1, protocol.size()), protocol);
    SSL_set_alpn_protos(session, reinterpret_cast<const uint8_t*>(list.data()), list.size());
  }
  tcp_.async_connect(endpoint, [this, done = std::move(done)](boost::system::error_code failure) {
    if (failure || !tls_) return done(failure);
    tls_->async_handshake(boost::asio::ssl::stream_base::client, done);
  });
}

void Socket::Close() {
  boost::system::error_code ignored;
  tcp_.close(ignored);
}

}  // namespace yearworm::client
