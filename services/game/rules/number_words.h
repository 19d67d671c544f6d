// Numbers in words, as ICU spells them in the main European languages. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_GAME_RULES_NUMBER_WORDS_H_
#define YEARWORM_SERVICES_GAME_RULES_NUMBER_WORDS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::game::rules {

// The ways to say `digits` aloud, in lower case: "nineteen ninety-nine", "fünf", "nine one one".
// None for more than nine digits.
std::vector<std::string> SpellNumber(absl::string_view digits);

// The same for the digits of "5th", in English.
std::vector<std::string> SpellOrdinal(absl::string_view digits);

// The number up to 100 that a word spells. The word is folded, as by FoldName().
std::optional<int> NumberSpelledBy(absl::string_view word);

// The value of a Roman numeral in lower case, from "i" to "xxxix".
std::optional<int> RomanNumeral(absl::string_view word);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_NUMBER_WORDS_H_
