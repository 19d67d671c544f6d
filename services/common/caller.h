// Who makes a call, whatever transport it came by.
#ifndef YEARWORM_SERVICES_COMMON_CALLER_H_
#define YEARWORM_SERVICES_COMMON_CALLER_H_

#include <memory>
#include <string>

#include "absl/functional/function_ref.h"
#include "absl/strings/string_view.h"

namespace yearworm {

// The shortest admin token, service token or app key that a service starts with.
inline constexpr size_t kMinSecretLength = 16;

struct AppKey;

// The operator's proxy sets this header, to any text, on the calls that it lets in from outside.
inline constexpr char kFromOutsideHeader[] = "yearworm-from-outside";

// The game service sets this one, to say for which of its own callers it asks. It counts only
// beside the service token or the admin token.
inline constexpr char kOnBehalfHeader[] = "yearworm-on-behalf-of";

struct Caller {
  enum class Role { kOther, kOperator, kOperatorWithoutTls, kService };

  // What follows "Bearer " in the authorization header. Empty if there is none.
  std::string secret;
  // What limits for each address count by: see NetworkOf().
  std::string network;
  // Whether it comes from this computer, and not merely by way of a proxy here.
  bool is_local = false;
  // Whether the call has kFromOutsideHeader. That only takes rights away, so it needs no trust.
  bool from_outside = false;
  // Tells the callers at one address apart: the connection or, behind a proxy, the address that
  // the proxy gives. Whoever forges that gains no more than by opening another connection.
  std::string client;

  // From kOnBehalfHeader.
  std::string on_behalf_of;
  // What the secret has proved. See Credentials::Authenticate().
  Role role = Role::kOther;
  std::shared_ptr<const AppKey> key;

  // Compares in constant time. An empty `expected`, one that is not configured, matches nothing.
  bool HasSecret(absl::string_view expected) const;
  // The name of the app whose secret key the caller has, or null.
  const std::string* app() const;
};

// On whose account the caller uses what all share: their app's, so that an app gains nothing by
// calling from many addresses, or else their network's. A public key is in the hands of many
// strangers, and anyone can get any number of access tokens, so neither makes an account.
std::string AccountOf(const Caller& caller);

// `peer` is the other end of the connection, as "ipv4:ADDRESS:PORT" or "ipv6:ADDRESS:PORT".
// `header` gives the last value of a header by its lower-case name, or nothing. `address_header`
// may name the one in which the operator's proxy gives the caller's address.
Caller CallerOf(absl::string_view peer,
                absl::FunctionRef<absl::string_view(absl::string_view)> header,
                absl::string_view address_header);

// An IPv4 address, or the first 64 bits of an IPv6 one, since one household has all the rest.
// `address` is bare, or gRPC's name for a peer.
std::string NetworkOf(absl::string_view address);

// Whether `address`, in the same forms, is a loopback address or a Unix socket.
bool IsLocalAddress(absl::string_view address);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_CALLER_H_
