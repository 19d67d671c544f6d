#include "services/common/server/http/socket.h"

#include <netinet/tcp.h>

#include <boost/asio/bind_executor.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/thread_pool.hpp>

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

}  // namespace

struct TlsSetup {
  asio::ssl::context context{asio::ssl::context::tls_server};
  asio::thread_pool handshakes{1};
};

struct Socket::Tls : asio::ssl::stream<TcpSocket&> {
  Tls(TcpSocket& tcp, TlsSetup& setup) : stream(tcp, setup.context), handshakes(setup.handshakes) {}
  asio::thread_pool& handshakes;
};

Socket::Socket(TcpSocket tcp, TlsSetup* tls, FairPool::Lease place, FairPool::Lease unsent)
    : tcp_(std::move(tcp)), place_(std::move(place)), unsent_(std::move(unsent)) {
  error_code ignored;
  tcp_.non_blocking(true, ignored);
  setsockopt(tcp_.native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &kLongestSilenceMs,
             sizeof(kLongestSilenceMs));
  if (tls != nullptr) tls_ = std::make_unique<Tls>(tcp_, *tls);
}

Socket::~Socket() = default;

void Socket::Start(std::function<void()> ready) {
  if (!tls_) return ready();
  shaking_hands_ = true;
  // Each step of the handshake runs where its callback would.
  auto shaken = [self = shared_from_this(), ready = std::move(ready)](error_code error) mutable {
    const auto loop = self->get_executor();
    asio::post(loop, [self = std::move(self), ready = std::move(ready), error] {
      self->shaking_hands_ = false;
      error_code ignored;
      if (self->closed_) self->tcp_.close(ignored);
      error || self->closed_ ? self->Close() : ready();
    });
  };
  asio::post(tls_->handshakes, [&tls = *tls_, shaken = std::move(shaken)]() mutable {
    tls.async_handshake(asio::ssl::stream_base::server,
                        asio::bind_executor(tls.handshakes, std::move(shaken)));
  });
}

void Socket::ReadOverTls(asio::mutable_buffer buffer, Done done) {
  tls_->async_read_some(buffer, std::move(done));
}

void Socket::FlushSoon() {
  asio::post(get_executor(), [self = shared_from_this()] { self->Flush(); });
}

void Socket::Flush() {
  if (sending() || queued_.empty()) return;
  // A quiet connection keeps no memory.
  std::string bytes = std::exchange(queued_, {});
  if (!tls_) {
    // There is nearly always room, and then nothing is waited for or called back.
    error_code found_again_later;
    bytes.erase(0, tcp_.write_some(asio::buffer(bytes), found_again_later));
    if (bytes.empty()) return;
  }
  sending_ = std::move(bytes);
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
  if (!error) Flush();
  if (sending()) return;
  for (const auto& sent : std::exchange(when_sent_, {})) sent(error);
}

void Socket::WhenSent(std::function<void(error_code)> done) {
  if (sending()) return when_sent_.push_back(std::move(done));
  asio::post(get_executor(), [done = std::move(done)] { done({}); });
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
  tcp_.shutdown(TcpSocket::shutdown_send, ignored);
}

void Socket::Close() {
  if (std::exchange(closed_, true)) return;
  if (shaking_hands_) {
    // That ends the handshake, after which the socket is closed.
    shutdown(tcp_.native_handle(), SHUT_RDWR);
  } else {
    error_code ignored;
    tcp_.close(ignored);
  }
  place_ = {};
  unsent_ = {};
  if (on_closed_) asio::post(get_executor(), std::exchange(on_closed_, nullptr));
}

absl::StatusOr<std::shared_ptr<TlsSetup>> LoadTls(const std::string& cert_file,
                                                  const std::string& key_file) {
  auto setup = std::make_shared<TlsSetup>();
  SSL_CTX_set_min_proto_version(setup->context.native_handle(), TLS1_2_VERSION);
  error_code error;
  setup->context.use_certificate_chain_file(cert_file, error);
  if (!error) setup->context.use_private_key_file(key_file, asio::ssl::context::pem, error);
  if (!error) return setup;
  return absl::FailedPreconditionError(
      absl::StrCat("Cannot use ", cert_file, " and ", key_file, " for HTTP: ", error.message()));
}

}  // namespace yearworm::http
