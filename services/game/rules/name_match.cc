#include "services/game/rules/name_match.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "services/common/text/song_names.h"
#include "services/game/rules/credit.h"
#include "services/game/rules/name_words.h"
#include "services/game/rules/spoken_guess.h"
#include "services/game/rules/title_forms.h"

namespace yearworm::game::rules {
namespace {

using Spellings = std::vector<std::string>;
// Each character of a key, as its bytes.
using Characters = std::vector<absl::string_view>;

// Real titles have few forms that are a slip away from one guess.
constexpr int kMaxCloserLooks = 8;

// A lone asterisk hides a vowel, and a run of them any letters.
bool FitsCensored(absl::string_view censored, absl::string_view key) {
  if (censored.size() != key.size()) return false;
  for (size_t i = 0; i < key.size(); ++i) {
    if (censored[i] == key[i]) continue;
    if (censored[i] != '*' || !absl::ascii_isalpha(key[i])) return false;
    const bool in_run = (i > 0 && censored[i - 1] == '*') || censored.substr(i + 1, 1) == "*";
    if (!in_run && !absl::StrContains("aeiou", key[i])) return false;
  }
  return true;
}

Characters CharactersOf(absl::string_view key) {
  Characters characters;
  characters.reserve(key.size());
  for (size_t begin = 0, end = 0; begin < key.size(); begin = end) {
    for (++end; end < key.size() && (key[end] & 0xC0) == 0x80;) ++end;
    characters.push_back(key.substr(begin, end - begin));
  }
  return characters;
}

// The fewest insertions, deletions, changes and swaps of neighbours that turn `a` into `b`.
int TypoDistance(const Characters& a, const Characters& b) {
  std::vector<int> before_previous(b.size() + 1);
  std::vector<int> previous(b.size() + 1);
  std::vector<int> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    before_previous.swap(previous);
    previous.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      const int change = a[i - 1] == b[j - 1] ? 0 : 1;
      row[j] = std::min({previous[j] + 1, row[j - 1] + 1, previous[j - 1] + change});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_previous[j - 2] + 1);
      }
    }
  }
  return row.back();
}

// `forgive_typos` makes a near miss right, so short names get no slack: one slip there
// is usually another song.
bool IsNearMiss(const std::string& name_key, const std::string& guess_key) {
  const Characters name = CharactersOf(name_key);
  const Characters guess = CharactersOf(guess_key);
  const int length = name.size();
  const int allowed = length >= 20 ? 3 : length >= 10 ? 2 : length >= 4 ? 1 : 0;
  if (std::abs(length - static_cast<int>(guess.size())) > allowed) return false;
  if (!HasWords(name_key)) return false;
  if (length == 4 && !std::is_permutation(name.begin(), name.end(), guess.begin(), guess.end())) {
    return false;
  }
  return TypoDistance(name, guess) <= allowed;
}

// N1 to N3: whether the guess is one of `forms`, but for case, accents and punctuation.
bool IsSpelledLike(const Spellings& forms, absl::string_view guess) {
  const Spellings guess_keys = NameKeys(guess);
  for (const std::string& form : forms) {
    const Spellings keys = NameKeys(form);
    const std::string censored = CensoredKey(form);
    for (const std::string& key : guess_keys) {
      if (std::find(keys.begin(), keys.end(), key) != keys.end()) return true;
      if (FitsCensored(censored, key)) return true;
    }
  }
  return false;
}

// N6 and N7, for a guess that is spelled like none of `forms`.
v1::Verdict JudgeAloud(const Spellings& forms, absl::string_view guess, SpokenGuess& spoken) {
  for (const std::string& form : forms) {
    if (spoken.Says(form)) return v1::VERDICT_RIGHT;
  }
  const Spellings guess_keys = NameKeys(guess);
  int closer_looks = 0;
  for (const std::string& form : forms) {
    const std::string name_key = FoldName(form);
    for (const std::string& key : guess_keys) {
      if (!IsNearMiss(name_key, key)) continue;
      if (!spoken.HasOtherNumberThan(form)) return v1::VERDICT_NEAR_MISS;
      if (++closer_looks == kMaxCloserLooks) return v1::VERDICT_WRONG;
    }
  }
  return v1::VERDICT_WRONG;
}

// The better of two verdicts.
v1::Verdict Better(v1::Verdict a, v1::Verdict b) {
  return a == v1::VERDICT_RIGHT || b == v1::VERDICT_WRONG ? a : b;
}

// Right for all the names of the credit. The main artist with only some of the others is a near
// miss.
v1::Verdict JudgeAsList(const Credit& credit, SpokenGuess& spoken) {
  v1::Verdict verdict = v1::VERDICT_WRONG;
  if (credit.names.size() < 2) return verdict;
  for (const unsigned named : spoken.Lists(credit.names)) {
    const unsigned main = (1U << credit.main_names) - 1;
    if (named == main || named == (1U << credit.names.size()) - 1) return v1::VERDICT_RIGHT;
    if ((named & main) == main) verdict = v1::VERDICT_NEAR_MISS;
  }
  return verdict;
}

}  // namespace

v1::Verdict JudgeTitle(const stored::Song& song, absl::string_view guess) {
  if (FoldName(guess).empty()) return v1::VERDICT_UNSPECIFIED;
  Spellings forms;
  AddTitleForms(song.title(), song.artist(), forms);
  for (const std::string& title : song.other_titles()) AddTitleForms(title, song.artist(), forms);
  if (IsSpelledLike(forms, guess)) return v1::VERDICT_RIGHT;
  SpokenGuess spoken(guess);
  const v1::Verdict verdict = JudgeAloud(forms, guess, spoken);
  // Naming another recording of the song still names the song.
  const std::string base = WithoutVersionSuffix(guess);
  if (base == guess) return verdict;
  if (IsSpelledLike(forms, base)) return v1::VERDICT_RIGHT;
  SpokenGuess spoken_base(base);
  return Better(verdict, JudgeAloud(forms, base, spoken_base));
}

v1::Verdict JudgeArtist(const stored::Song& song, absl::string_view guess) {
  if (FoldName(guess).empty()) return v1::VERDICT_UNSPECIFIED;
  const Credit credit = CreditOf(song);
  if (IsSpelledLike(credit.forms, guess)) return v1::VERDICT_RIGHT;
  SpokenGuess spoken(guess);
  const v1::Verdict verdict = JudgeAloud(credit.forms, guess, spoken);
  return Better(verdict, JudgeAsList(credit, spoken));
}

}  // namespace yearworm::game::rules
