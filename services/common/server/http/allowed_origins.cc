#include "services/common/server/http/allowed_origins.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace yearworm::http {
namespace {

// What follows the scheme. Empty if there is no scheme.
absl::string_view HostAndPort(absl::string_view origin) {
  const size_t end = origin.find("://");
  return end == 0 || end == absl::string_view::npos ? "" : origin.substr(end + 3);
}

bool Matches(absl::string_view entry, absl::string_view origin) {
  if (entry == "*" || entry == origin) return true;
  if (!absl::ConsumeSuffix(&entry, ":*") || !absl::ConsumePrefix(&origin, entry)) return false;
  return origin.empty() || (absl::ConsumePrefix(&origin, ":") &&
                            std::all_of(origin.begin(), origin.end(), absl::ascii_isdigit));
}

}  // namespace

absl::StatusOr<AllowedOrigins> AllowedOrigins::Parse(absl::string_view list) {
  AllowedOrigins origins;
  for (const absl::string_view typed : absl::StrSplit(list, ',', absl::SkipWhitespace())) {
    const std::string lower = absl::AsciiStrToLower(absl::StripAsciiWhitespace(typed));
    absl::string_view entry = absl::StripSuffix(lower, "/");
    // A browser leaves the usual port out.
    entry = absl::StripSuffix(entry, absl::StartsWith(entry, "https:") ? ":443" : ":80");
    const absl::string_view host = absl::StripSuffix(HostAndPort(entry), ":*");
    if (entry != "*" && (host.empty() || host.find_first_of("/*? ") != absl::string_view::npos)) {
      return absl::InvalidArgumentError(
          absl::StrCat("--allowed-origins has \"", typed, "\". Each entry must be like ",
                       "https://example.com or http://localhost:*, or be *."));
    }
    origins.entries_.emplace_back(entry);
  }
  return origins;
}

bool AllowedOrigins::Allows(absl::string_view origin, absl::string_view host) const {
  if (!host.empty() && absl::EqualsIgnoreCase(HostAndPort(origin), host)) return true;
  return std::any_of(entries_.begin(), entries_.end(),
                     [&](const std::string& entry) { return Matches(entry, origin); });
}

}  // namespace yearworm::http
