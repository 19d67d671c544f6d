// Who makes a call, whatever transport it came by.
#ifndef YEARWORM_SERVICES_COMMON_CALLER_H_
#define YEARWORM_SERVICES_COMMON_CALLER_H_

#include <string>

#include "absl/strings/string_view.h"

namespace yearworm {

// The shortest admin token, service token or app key that a service starts with.
inline constexpr size_t kMinSecretLength = 16;

struct Caller {
  // What follows "Bearer " in the authorization header. Empty if there is none.
  std::string secret;
  // What limits for each address count by: see NetworkOf().
  std::string network;
  // Whether the connection itself comes from this computer, whatever a proxy's header says.
  bool is_local = false;

  // Compares in constant time. An empty `expected`, one that is not configured, matches nothing.
  bool HasSecret(absl::string_view expected) const;
};

// The secret in an authorization header, or nothing.
absl::string_view BearerToken(absl::string_view header);

// An IPv4 address, or the first 64 bits of an IPv6 one, since one household has all the rest.
// `address` is bare, or gRPC's name for a peer.
std::string NetworkOf(absl::string_view address);

// Whether `address`, in the same forms, is a loopback address or a Unix socket.
bool IsLocalAddress(absl::string_view address);

// The network of the last address in a header such as X-Forwarded-For. That is the one that the
// operator's proxy wrote. A caller can forge the others.
std::string ForwardedNetwork(absl::string_view header);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_CALLER_H_
