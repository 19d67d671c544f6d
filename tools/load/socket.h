// A non-blocking TCP connection, with or without TLS.
#ifndef YEARWORM_TOOLS_LOAD_SOCKET_H_
#define YEARWORM_TOOLS_LOAD_SOCKET_H_

#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "api/channel.h"

struct ssl_ctx_st;
struct ssl_st;

namespace yearworm::client {

using TlsContext = std::shared_ptr<ssl_ctx_st>;

// Null if `options` do not ask for TLS.
absl::StatusOr<TlsContext> MakeTlsContext(const TlsOptions& options);

class Socket {
 public:
  // Begins to connect to HOST:PORT. If the name has several addresses, `choice` picks one. Any
  // failure shows at the first Read() or Write(). TLS tells the server of the `protocol`.
  Socket(const std::string& address, size_t choice, const TlsContext& tls,
         const std::string& protocol);
  Socket(const Socket&) = delete;
  Socket& operator=(const Socket&) = delete;
  ~Socket();

  int descriptor() const { return descriptor_; }

  // Both give the number of bytes, 0 if the socket is not ready, and nothing once it is broken.
  std::optional<size_t> Read(char* buffer, size_t size);
  std::optional<size_t> Write(absl::string_view bytes);

  // Whether a Read() that did not fill its buffer may have left bytes behind.
  bool reads_in_pieces() const { return tls_ != nullptr; }

 private:
  std::optional<size_t> Outcome(ssize_t result) const;

  int descriptor_ = -1;
  ssl_st* tls_ = nullptr;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_SOCKET_H_
