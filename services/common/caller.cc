#include "services/common/caller.h"

#include <arpa/inet.h>
#include <sodium.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace yearworm {
namespace {

std::string HostOf(absl::string_view address) {
  if (absl::ConsumePrefix(&address, "ipv4:") || absl::ConsumePrefix(&address, "ipv6:")) {
    address = address.substr(0, address.rfind(':'));
  }
  constexpr size_t kLongestAddress = 64;
  return absl::StrReplaceAll(address.substr(0, kLongestAddress),
                             {{"%5B", ""}, {"%5D", ""}, {"[", ""}, {"]", ""}});
}

}  // namespace

bool Caller::HasSecret(absl::string_view expected) const {
  return !expected.empty() && secret.size() == expected.size() &&
         sodium_memcmp(secret.data(), expected.data(), expected.size()) == 0;
}

absl::string_view BearerToken(absl::string_view header) {
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return {};
  return absl::StripAsciiWhitespace(header.substr(kScheme.size()));
}

bool IsLocalAddress(absl::string_view address) {
  const std::string host = HostOf(address);
  return host == "::1" || absl::StartsWith(absl::StripPrefix(host, "::ffff:"), "127.") ||
         absl::StartsWith(host, "unix:");
}

std::string NetworkOf(absl::string_view address) {
  std::string host = HostOf(address);
  in6_addr parsed{};
  if (inet_pton(AF_INET6, host.c_str(), &parsed) != 1 || IN6_IS_ADDR_V4MAPPED(&parsed)) return host;
  return {reinterpret_cast<const char*>(parsed.s6_addr), 8};
}

std::string ForwardedNetwork(absl::string_view header) {
  return NetworkOf(absl::StripAsciiWhitespace(header.substr(header.rfind(',') + 1)));
}

}  // namespace yearworm
