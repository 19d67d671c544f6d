// A title or an artist as words, each with the other ways to write it (N7). Pure and thread-safe.
#ifndef YEARWORM_SERVICES_GAME_RULES_NAME_WORDS_H_
#define YEARWORM_SERVICES_GAME_RULES_NAME_WORDS_H_

#include <algorithm>
#include <initializer_list>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"

namespace yearworm::game::rules {

struct Word {
  // Folded, as by FoldName().
  std::string text;
  // Every folded way to write it, `text` included, but for its number in words. An empty reading
  // means that the word may be left out.
  std::vector<std::string> readings;
  // The number that it gives in digits or as a Roman numeral. Empty if it gives none.
  std::string digits;
  // Whether that number is an English ordinal: "5th".
  bool ordinal = false;
};

enum class Article { kNone, kDefinite, kIndefinite };

struct Words {
  std::vector<Word> words;
  // What the first word is.
  Article article = Article::kNone;
};

Words WordsOf(absl::string_view name);

// Whether a folded word means "and", or "part", in one of the main European languages.
bool MeansAnd(absl::string_view word);
bool MeansPart(absl::string_view word);

// Whether a folded word is a definite article in one of them.
bool IsDefiniteArticle(absl::string_view word);

// Whether `text` has a letter, a digit, or any character beyond ASCII.
bool HasWords(absl::string_view text);

inline bool IsAnyOf(absl::string_view word, std::initializer_list<absl::string_view> choices) {
  return std::find(choices.begin(), choices.end(), word) != choices.end();
}

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_NAME_WORDS_H_
