#include "services/common/apps.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "services/common/caller.h"
#include "services/common/hash.h"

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

bool HasNameAndNewKey(const Parts& parts, const std::vector<EnvironmentKey>& earlier) {
  return parts.size() >= 2 && !parts[0].empty() && parts[1].size() >= kMinSecretLength &&
         std::none_of(earlier.begin(), earlier.end(),
                      [&](const EnvironmentKey& other) { return other.key == parts[1]; });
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

absl::StatusOr<std::vector<EnvironmentKey>> ParseAppKeys(absl::string_view secret_keys,
                                                         absl::string_view public_keys) {
  std::vector<EnvironmentKey> keys;
  for (const Parts& parts : Entries(secret_keys)) {
    EnvironmentKey app;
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
                                   [&](const EnvironmentKey& app) { return app.name == parts[0]; });
    if (!known || parts.size() != 2 || !HasNameAndNewKey(parts, keys)) {
      return BadEntry(keys.size() - secrets + 1, "YEARWORM_PUBLIC_APP_KEYS",
                      "NAME:KEY, for an app of YEARWORM_APP_KEYS and");
    }
    keys.push_back({.name = parts[0], .key = parts[1], .is_public = true});
  }
  return keys;
}

std::string HashAppKey(absl::string_view key) { return Hash("app key", key, 32); }

Apps::Apps(const std::vector<EnvironmentKey>& environment, StoredApps stored)
    : apps_(std::move(stored.apps)),
      has_environment_keys_(!environment.empty()),
      has_had_keys_(stored.has_had_keys) {
  for (const EnvironmentKey& key : environment) {
    AppLimits& limits = apps_[key.name].limits;
    limits.creates_per_minute = limits.creates_per_minute.value_or(key.creates_per_minute);
    limits.max_live_matches = limits.max_live_matches.value_or(key.max_live_matches);
    stored.keys[HashAppKey(key.key)] = {key.name, key.is_public};
  }
  for (auto& [hash, key] : stored.keys) {
    App& app = apps_[key.name];
    app.has_key = true;
    key.app = app;
    keys_by_hash_[hash] = std::make_shared<const AppKey>(std::move(key));
  }
}

std::shared_ptr<const AppKey> Apps::FindKey(absl::string_view secret) const {
  if (keys_by_hash_.empty() || secret.empty()) return nullptr;
  const auto found = keys_by_hash_.find(HashAppKey(secret));
  return found == keys_by_hash_.end() ? nullptr : found->second;
}

const App* Apps::Find(const std::string& name) const {
  const auto found = apps_.find(name);
  return found == apps_.end() ? nullptr : &found->second;
}

}  // namespace yearworm
