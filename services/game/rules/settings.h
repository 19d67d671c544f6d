// The modes, the defaults and the limits of a match's settings.
#ifndef YEARWORM_SERVICES_GAME_RULES_SETTINGS_H_
#define YEARWORM_SERVICES_GAME_RULES_SETTINGS_H_

#include "absl/status/statusor.h"
#include "google/protobuf/field_mask.pb.h"
#include "services/game/rules/bounds.h"
#include "yearworm/game/v1/settings.pb.h"

namespace yearworm::game::rules {

// `settings` as the match keeps them, or a refusal that names the setting at fault.
absl::StatusOr<v1::Settings> CleanSettings(const v1::Settings& settings);

// `chosen` with the fields of `changes` that `mask` names, or without a mask those that are set.
// `mask` may be null.
absl::StatusOr<v1::Settings> ChangeSettings(const v1::Settings& chosen, const v1::Settings& changes,
                                            const google::protobuf::FieldMask* mask);

// Fills in the mode's values and the defaults, all but the first player.
v1::Settings WithDefaults(const v1::Settings& chosen, bool one_screen);

// `one_screen` says that a single access token holds every seat (C7).
int DefaultChallengeWindowSeconds(bool one_screen);

inline int MaxSeats(const v1::Settings& settings) {
  return settings.together() ? kMaxTogetherPlayers : kMaxPlayers;
}

// Whether both settings deal the same songs in the same order.
bool SameSongs(const v1::Settings& a, const v1::Settings& b);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_SETTINGS_H_
