#include "tools/load/socket.h"

#include <netdb.h>
#include <netinet/tcp.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <sys/socket.h>
#include <unistd.h>

#include <vector>

#include "absl/strings/str_replace.h"
#include "api/refusal.h"

namespace yearworm::client {
namespace {

// How long a server may leave data unacknowledged before the connection counts as broken.
constexpr int kUserTimeoutMillis = 10'000;

int BeginConnecting(const std::string& host, const std::string& port, size_t choice) {
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), port.c_str(), &hints, &found) != 0) return -1;
  std::vector<const addrinfo*> all;
  for (const addrinfo* entry = found; entry != nullptr; entry = entry->ai_next)
    all.push_back(entry);
  const addrinfo& chosen = *all[choice % all.size()];
  int descriptor = socket(chosen.ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
  const int on = 1;
  setsockopt(descriptor, IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
  setsockopt(descriptor, IPPROTO_TCP, TCP_USER_TIMEOUT, &kUserTimeoutMillis, sizeof(int));
  if (connect(descriptor, chosen.ai_addr, chosen.ai_addrlen) != 0 && errno != EINPROGRESS) {
    close(std::exchange(descriptor, -1));
  }
  freeaddrinfo(found);
  return descriptor;
}

}  // namespace

absl::StatusOr<TlsContext> MakeTlsContext(const TlsOptions& options) {
  if (!options.enabled && options.ca_file.empty()) return nullptr;
  TlsContext context(SSL_CTX_new(TLS_client_method()), SSL_CTX_free);
  if (options.ca_file.empty()) {
    SSL_CTX_set_default_verify_paths(context.get());
  } else {
    RETURN_IF_ERROR(ReadPemFile(options.ca_file).status());
    SSL_CTX_load_verify_file(context.get(), options.ca_file.c_str());
  }
  SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, nullptr);
  SSL_CTX_set_mode(context.get(),
                   SSL_MODE_ENABLE_PARTIAL_WRITE | SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER);
  return context;
}

Socket::Socket(const std::string& address, size_t choice, const TlsContext& tls,
               const std::string& protocol) {
  const size_t colon = address.rfind(':');
  const std::string host = absl::StrReplaceAll(address.substr(0, colon), {{"[", ""}, {"]", ""}});
  const std::string port = colon == std::string::npos ? "443" : address.substr(colon + 1);
  descriptor_ = BeginConnecting(host, port, choice);
  if (descriptor_ < 0 || !tls) return;
  tls_ = SSL_new(tls.get());
  SSL_set_fd(tls_, descriptor_);
  SSL_set_tlsext_host_name(tls_, host.c_str());
  SSL_set1_host(tls_, host.c_str());
  const std::string protocols = static_cast<char>(protocol.size()) + protocol;
  SSL_set_alpn_protos(tls_, reinterpret_cast<const uint8_t*>(protocols.data()), protocols.size());
  SSL_set_connect_state(tls_);
}

Socket::~Socket() {
  SSL_free(tls_);
  if (descriptor_ >= 0) close(descriptor_);
}

std::optional<size_t> Socket::Read(char* buffer, size_t size) {
  return Outcome(tls_ != nullptr ? SSL_read(tls_, buffer, size)
                                 : recv(descriptor_, buffer, size, 0));
}

std::optional<size_t> Socket::Write(absl::string_view bytes) {
  return Outcome(tls_ != nullptr ? SSL_write(tls_, bytes.data(), bytes.size())
                                 : send(descriptor_, bytes.data(), bytes.size(), 0));
}

std::optional<size_t> Socket::Outcome(ssize_t result) const {
  if (result > 0) return result;
  bool waiting = result < 0 && errno == EAGAIN;
  if (tls_ != nullptr) {
    const int error = SSL_get_error(tls_, result);
    waiting = error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
    ERR_clear_error();
  }
  return waiting ? std::optional<size_t>(0) : std::nullopt;
}

}  // namespace yearworm::client
