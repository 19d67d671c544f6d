// The credential of a match's viewers (V1). It is derived, so nothing is stored for it or for them.
#ifndef YEARWORM_SERVICES_GAME_MATCH_WATCH_CODE_H_
#define YEARWORM_SERVICES_GAME_MATCH_WATCH_CODE_H_

#include <string>

#include "absl/strings/string_view.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// The match's id, a full stop, and a secret. No access token has a full stop.
std::string WatchCode(absl::string_view id_key, const rules::State& state);

inline bool LooksLikeWatchCode(absl::string_view text) {
  return text.find('.') != absl::string_view::npos;
}

// Only the secret counts, so that a code opens the rematches that have inherited it.
bool IsWatchCode(absl::string_view text, absl::string_view id_key, const rules::State& state);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_WATCH_CODE_H_
