// Reads and checks the secret that a caller presents.
#ifndef YEARWORM_SERVICES_COMMON_CREDENTIALS_H_
#define YEARWORM_SERVICES_COMMON_CREDENTIALS_H_

#include "absl/strings/string_view.h"

namespace grpc {
class ServerContextBase;
}  // namespace grpc

namespace yearworm {

// The shortest admin token, service token or app key that a service starts with.
inline constexpr size_t kMinSecretLength = 16;

// What follows "Bearer " in the authorization header, or nothing. Valid during the call.
absl::string_view BearerToken(const grpc::ServerContextBase& context);

// Compares in constant time. An empty `secret`, one that is not configured, matches nothing.
bool MatchesSecret(absl::string_view presented, absl::string_view secret);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_CREDENTIALS_H_
