#include "services/common/credentials.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"

namespace yearworm {
namespace {

using Parts = std::vector<std::string>;

std::vector<Parts> Entries(absl::string_view text) {
  std::vector<Parts> entries;
  for (const absl::string_view entry :
       absl::StrSplit(text, absl::ByAnyChar(",\n"), absl::SkipWhitespace())) {
    entries.push_back(absl::StrSplit(absl::StripAsciiWhitespace(entry), ':'));
  }
  return entries;
}

bool HasNameAndNewKey(const Parts& parts, const std::vector<AppKey>& earlier) {
  return parts.size() >= 2 && !parts[0].empty() && parts[1].size() >= kMinSecretLength &&
         std::none_of(earlier.begin(), earlier.end(),
                      [&](const AppKey& other) { return other.key == parts[1]; });
}

bool ParseLimit(const Parts& parts, size_t index, int& limit) {
  return index >= parts.size() || parts[index].empty() ||
         (absl::SimpleAtoi(parts[index], &limit) && limit >= 0);
}

absl::Status BadEntry(size_t number, absl::string_view variable, absl::string_view form) {
  return absl::InvalidArgumentError(absl::StrCat("Entry ", number, " of ", variable, " is not ",
                                                 form, " with a key of its own, of at least ",
                                                 kMinSecretLength, " characters."));
}

}  // namespace

absl::StatusOr<std::vector<AppKey>> ParseAppKeys(absl::string_view secret_keys,
                                                 absl::string_view public_keys) {
  std::vector<AppKey> keys;
  for (const Parts& parts : Entries(secret_keys)) {
    AppKey app;
    if (!HasNameAndNewKey(parts, keys) || parts.size() > 4 ||
        !ParseLimit(parts, 2, app.creates_per_minute) ||
        !ParseLimit(parts, 3, app.max_live_matches)) {
      return BadEntry(keys.size() + 1, "YEARWORM_APP_KEYS",
                      "NAME:KEY[:CREATES_PER_MINUTE[:LIVE_MATCHES]]");
    }
    app.name = parts[0];
    app.key = parts[1];
    keys.push_back(std::move(app));
  }
  const size_t secrets = keys.size();
  for (const Parts& parts : Entries(public_keys)) {
    const bool known = std::any_of(keys.begin(), keys.end(),
                                   [&](const AppKey& app) { return app.name == parts[0]; });
    if (!known || parts.size() != 2 || !HasNameAndNewKey(parts, keys)) {
      return BadEntry(keys.size() - secrets + 1, "YEARWORM_PUBLIC_APP_KEYS",
                      "NAME:KEY, for an app of YEARWORM_APP_KEYS and");
    }
    keys.push_back({.name = parts[0], .key = parts[1], .is_public = true});
  }
  return keys;
}

void Credentials::Authenticate(Caller& caller) const {
  using enum Caller::Role;
  caller.role = kOther;
  caller.key = nullptr;
  for (const AppKey& app : app_keys) {
    if (caller.HasSecret(app.key)) caller.key = &app;
  }
  if (caller.from_outside) return;
  if (caller.HasSecret(admin_token)) {
    caller.role = caller.is_local || remote_admin ? kOperator : kOperatorWithoutTls;
  }
  if (caller.role != kOperator && caller.HasSecret(service_token)) caller.role = kService;
}

}  // namespace yearworm
