#include "services/common/caller.h"

#include <arpa/inet.h>
#include <sodium.h>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "services/common/apps.h"

namespace yearworm {
namespace {

constexpr size_t kLongestAddress = 64;

std::string HostOf(absl::string_view address) {
  if (absl::ConsumePrefix(&address, "ipv4:") || absl::ConsumePrefix(&address, "ipv6:")) {
    address = address.substr(0, address.rfind(':'));
  }
  return absl::StrReplaceAll(address.substr(0, kLongestAddress),
                             {{"%5B", ""}, {"%5D", ""}, {"[", ""}, {"]", ""}});
}

absl::string_view BearerToken(absl::string_view header) {
  constexpr absl::string_view kScheme = "Bearer ";
  if (!absl::StartsWithIgnoreCase(header, kScheme)) return {};
  return absl::StripAsciiWhitespace(header.substr(kScheme.size()));
}

// The last address of the list is the one that the operator's proxy wrote. A caller can forge the
// others.
std::string ForwardedNetwork(absl::string_view list) {
  return NetworkOf(absl::StripAsciiWhitespace(list.substr(list.rfind(',') + 1)));
}

}  // namespace

bool Caller::HasSecret(absl::string_view expected) const {
  return !expected.empty() && secret.size() == expected.size() &&
         sodium_memcmp(secret.data(), expected.data(), expected.size()) == 0;
}

const std::string* Caller::app() const {
  return key != nullptr && !key->is_public ? &key->name : nullptr;
}

Caller CallerOf(absl::string_view peer,
                absl::FunctionRef<absl::string_view(absl::string_view)> header,
                absl::string_view address_header) {
  const absl::string_view address = address_header.empty() ? "" : header(address_header);
  const absl::string_view forwarded = header("x-forwarded-for");
  return {.secret = std::string{BearerToken(header("authorization"))},
          .network = address.empty() ? NetworkOf(peer) : ForwardedNetwork(address),
          .is_local = IsLocalAddress(peer) && address.empty() && forwarded.empty(),
          .from_outside = !header(kFromOutsideHeader).empty(),
          .client = forwarded.empty() ? std::string{peer} : ForwardedNetwork(forwarded),
          .on_behalf_of = std::string{header(kOnBehalfHeader).substr(0, kLongestAddress)}};
}

std::string AccountOf(const Caller& caller) {
  if (caller.app() != nullptr) return "the app named " + *caller.app();
  const bool trusted =
      caller.role == Caller::Role::kService || caller.role == Caller::Role::kOperator;
  return trusted && !caller.on_behalf_of.empty() ? "on behalf of " + caller.on_behalf_of
                                                 : caller.network;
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

}  // namespace yearworm
