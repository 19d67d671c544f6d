#include "services/common/credentials.h"

#include <sodium.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "grpcpp/server_context.h"

namespace yearworm {

absl::string_view BearerToken(const grpc::ServerContextBase& context) {
  constexpr absl::string_view kScheme = "Bearer ";
  const auto header = context.client_metadata().find("authorization");
  if (header == context.client_metadata().end()) return {};
  const absl::string_view value(header->second.data(), header->second.size());
  if (!absl::StartsWithIgnoreCase(value, kScheme)) return {};
  return absl::StripAsciiWhitespace(value.substr(kScheme.size()));
}

bool MatchesSecret(absl::string_view presented, absl::string_view secret) {
  return !secret.empty() && presented.size() == secret.size() &&
         sodium_memcmp(presented.data(), secret.data(), secret.size()) == 0;
}

}  // namespace yearworm
