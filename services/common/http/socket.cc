#include "services/common/http/socket.h"

#include <netinet/tcp.h>

#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>

#include "absl/strings/str_cat.h"
#include "services/common/uptime.h"

namespace yearworm::http {
namespace {

namespace asio = boost::asio;
using boost::system::error_code;

constexpr absl::Duration kLongestStall = absl::Seconds(30);
// How long sent bytes may go unacknowledged. Every stream has heartbeats, so this finds a client
// that has vanished.
constexpr int kLongestSilenceMs = 45'000;
// So much is covered by a connection's place, and never refused.
constexpr size_t kFreeBytes = size_t{16} << 10;

}  // namespace

struct Socket::Tls : asio::ssl::stream<asio::ip::tcp::socket&> {
  using stream::stream;
};

Socket::Socket(asio::ip::tcp::socket tcp, asio::ssl::context* tls, FairPool::Lease place,
               FairPool::Lease unsent)
    : tcp_(std::move(tcp)), place_(std::move(place)), unsent_(std::move(unsent)) {
  error_code ignored;
  tcp_.non_blocking(true, ignored);
  tcp_.set_option(asio::ip::tcp::no_delay(true), ignored);
  setsockopt(tcp_.native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &kLongestSilenceMs,
             sizeof(kLongestSilenceMs));
  if (tls != nullptr) tls_ = std::make_unique<Tls>(tcp_, *tls);
}

Socket::~Socket() = default;

void Socket::Start(std::function<void()> ready) {
  if (!tls_) return ready();
  // The callback keeps this object alive.
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [this, ready = std::move(ready)](error_code error) {
                          if (error) return Close();
                          ready();
                        });
}

void Socket::ReadSome(asio::mutable_buffer buffer, Done done) {
  if (tls_) return tls_->async_read_some(buffer, std::move(done));
  tcp_.async_read_some(buffer, std::move(done));
}

void Socket::SendQueued() {
  if (!tls_) {
    // There is nearly always room, and then nothing has to be waited for or called back.
    error_code found_again_below;
    queued_.erase(0, tcp_.send(asio::buffer(queued_), 0, found_again_below));
  }
  // A quiet connection keeps no memory.
  sending_.swap(queued_);
  if (!sending()) return std::string().swap(sending_);
  write_deadline_ = Uptime() + kLongestStall;
  Done sent = std::bind_front(&Socket::OnSent, shared_from_this());
  const asio::const_buffer buffer(sending_.data(), sending_.size());
  if (tls_) return tls_->async_write_some(buffer, std::move(sent));
  tcp_.async_write_some(buffer, std::move(sent));
}

void Socket::OnSent(error_code error, size_t count) {
  write_deadline_ = absl::InfiniteDuration();
  queued_ = std::move(std::exchange(sending_, {}).erase(0, count).append(queued_));
  if (error) Close();
  if (!error && !queued_.empty()) SendQueued();
  if (sending()) return;
  for (const auto& sent : std::exchange(when_sent_, {})) sent(error);
}

void Socket::WhenSent(size_t count, Done done) {
  auto sent = [count, done = std::move(done)](error_code error) { done(error, count); };
  if (sending()) return when_sent_.push_back(std::move(sent));
  asio::post(get_executor(), [sent = std::move(sent)] { sent({}); });
}

void Socket::CloseAfter(absl::Duration delay) { deadline_ = Uptime() + delay; }

bool Socket::IsOverdue(absl::Duration uptime) const {
  return uptime > std::min(deadline_, write_deadline_);
}

bool Socket::Hold(size_t bytes) {
  if (!closed() && !unsent_.Resize(bytes > kFreeBytes ? bytes : 0)) Close();
  return !closed();
}

void Socket::StopSending() {
  error_code ignored;
  tcp_.shutdown(asio::ip::tcp::socket::shutdown_send, ignored);
}

void Socket::Close() {
  if (closed()) return;
  error_code ignored;
  tcp_.close(ignored);
  place_ = {};
  unsent_ = {};
  if (on_closed_) asio::post(get_executor(), std::exchange(on_closed_, nullptr));
}

absl::StatusOr<std::shared_ptr<asio::ssl::context>> LoadTls(const std::string& cert_file,
                                                            const std::string& key_file) {
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  SSL_CTX_set_min_proto_version(context->native_handle(), TLS1_2_VERSION);
  error_code error;
  context->use_certificate_chain_file(cert_file, error);
  if (!error) context->use_private_key_file(key_file, asio::ssl::context::pem, error);
  if (!error) return context;
  return absl::FailedPreconditionError(
      absl::StrCat("Cannot use ", cert_file, " and ", key_file, " for HTTP: ", error.message()));
}

}  // namespace yearworm::http
