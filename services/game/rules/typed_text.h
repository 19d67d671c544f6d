// Checks on the text that people type: names, guesses and labels. All of it is UTF-8.
#ifndef YEARWORM_SERVICES_GAME_RULES_TYPED_TEXT_H_
#define YEARWORM_SERVICES_GAME_RULES_TYPED_TEXT_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "yearworm/game/v1/move.pb.h"

namespace yearworm::game::rules {

// Whether `text` has at most `limit` characters. Takes no longer for a huge text.
bool FitsIn(absl::string_view text, int limit);

// False for broken UTF-8, and for characters that would steer a terminal or reorder a line.
bool IsPrintable(absl::string_view text);

// The name without the space around it, or a refusal.
absl::StatusOr<std::string> CleanPlayerName(absl::string_view name);

// The same for two names that differ only in case, width or spacing (S5).
std::string PlayerNameKey(absl::string_view name);

// The guess without the space around its fields, both of which may be empty, or a refusal.
absl::StatusOr<v1::Guess> CleanGuess(const v1::Guess& guess);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_TYPED_TEXT_H_
