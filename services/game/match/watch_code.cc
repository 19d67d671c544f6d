#include "services/game/match/watch_code.h"

#include <sodium.h>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {
namespace {

std::string WatchSecret(absl::string_view id_key, const rules::State& state) {
  constexpr size_t kSecretBytes = 12;
  const std::string key = absl::StrCat("watch code ", id_key);
  return absl::BytesToHexString(MixWithKey(key, rules::WatchSeed(state)).substr(0, kSecretBytes));
}

}  // namespace

std::string WatchCode(absl::string_view id_key, const rules::State& state) {
  return absl::StrCat(state.match_id, ".", WatchSecret(id_key, state));
}

bool IsWatchCode(absl::string_view text, absl::string_view id_key, const rules::State& state) {
  if (!LooksLikeWatchCode(text) || rules::Version(state) == 0 || id_key.empty()) return false;
  const absl::string_view given = text.substr(text.find('.') + 1);
  const std::string secret = WatchSecret(id_key, state);
  return given.size() == secret.size() &&
         sodium_memcmp(given.data(), secret.data(), secret.size()) == 0;
}

}  // namespace yearworm::game
