// Whether a guess says the same as a name, however each word of the two is written (N7).
#ifndef YEARWORM_SERVICES_GAME_RULES_SPOKEN_GUESS_H_
#define YEARWORM_SERVICES_GAME_RULES_SPOKEN_GUESS_H_

#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "services/game/rules/name_words.h"

namespace yearworm::game::rules {

// One guess, to compare with the forms of one song's name. All its comparisons together have a
// fixed allowance of work, which no real name comes near. Past that, nothing matches.
class SpokenGuess {
 public:
  explicit SpokenGuess(absl::string_view guess);

  bool Says(absl::string_view name);

  // The sets of `names` that the guess lists, in any order and with any joining words, and with
  // nothing else. In each set, bit N stands for names[N].
  static constexpr size_t kMaxNames = 10;
  std::vector<unsigned> Lists(const std::vector<std::string>& names);

  // Whether the guess has another number than `name` has: "Part Two" for "Part One".
  bool HasOtherNumberThan(absl::string_view name) const;

 private:
  // The words of a song's name, with all their readings.
  Words Read(absl::string_view name);
  void AddNumbersInWords(Words& name);

  // Where in the guess `name` can end, if it begins at the word `start`. Either may lack the
  // other's article.
  std::vector<size_t> Ends(const Words& name, size_t start);
  void AddEnds(const Words& name, size_t first, size_t start, std::vector<size_t>& ends);

  // Folded, by the number as it is written.
  absl::flat_hash_map<std::string, std::vector<std::string>> spellings_;
  int allowance_;
  Words guess_;
};

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_SPOKEN_GUESS_H_
