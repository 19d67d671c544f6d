// Checks on the text that people type: names, guesses and labels. All of it is UTF-8.
#ifndef YEARWORM_SERVICES_GAME_RULES_TYPED_TEXT_H_
#define YEARWORM_SERVICES_GAME_RULES_TYPED_TEXT_H_

#include <optional>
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

// The same for two names that differ only in case, width or spacing (S5). Replaying a stored match
// finds its first player by this key, so it must never change.
std::string PlayerNameKey(absl::string_view name);

// What a name looks like on a screen, by Unicode's table of confusable characters. That table
// changes between releases of ICU, so use this to admit a name, and never to replay a match.
class NameLook {
 public:
  explicit NameLook(absl::string_view name);

  // Whether the name shows nothing, or only accents with no letter under them.
  bool IsBlank() const { return blank_; }

  size_t EstimateBytes() const {
    return sizeof(NameLook) + key_.size() + shapes_.size() + caseless_shapes_.size() +
           letters_.size();
  }
  // Whether a reader could take one name for the other. True whenever their keys are equal.
  bool Resembles(const NameLook& other) const;

 private:
  std::string key_;
  // The name with each character replaced by the one that stands for all its look-alikes: as it
  // was typed, and in small letters.
  std::string shapes_;
  std::string caseless_shapes_;
  // Set if the name is wholly in the everyday letters of a script whose readers tell apart letters
  // that the table does not: ICU's code for that script, and the letters.
  std::optional<int> script_;
  std::string letters_;
  bool blank_ = true;
};

// The guess without the space around its fields, both of which may be empty, or a refusal.
absl::StatusOr<v1::Guess> CleanGuess(const v1::Guess& guess);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_TYPED_TEXT_H_
