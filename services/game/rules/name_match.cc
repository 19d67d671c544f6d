#include "services/game/rules/name_match.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "services/common/text/song_names.h"
#include "services/common/text/typos.h"
#include "services/game/rules/credit.h"
#include "services/game/rules/name_words.h"
#include "services/game/rules/spoken_guess.h"
#include "services/game/rules/title_forms.h"

namespace yearworm::game::rules {
namespace {

using Spellings = std::vector<std::string>;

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
      if (!HasWords(name_key) || !IsTypoOf(name_key, key)) continue;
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

v1::Verdict Judge(const Spellings& forms, absl::string_view guess) {
  if (IsSpelledLike(forms, guess)) return v1::VERDICT_RIGHT;
  SpokenGuess spoken(guess);
  return JudgeAloud(forms, guess, spoken);
}

bool IsRightFor(const std::string& form, absl::string_view guess) {
  return !form.empty() && Judge({form}, guess) == v1::VERDICT_RIGHT;
}

// Whether the guess has the main artist and any of the others, in any order.
bool ListsArtists(const Credit& credit, SpokenGuess& spoken) {
  const unsigned main = (1U << std::min(credit.main_names, SpokenGuess::kMaxNames)) - 1;
  return credit.names.size() > 1 &&
         std::ranges::any_of(spoken.Lists(credit.names),
                             [main](unsigned named) { return (named & main) == main; });
}

// N9: the name of another song or artist is no slip of the finger.
v1::Verdict UnlessLookalike(v1::Verdict verdict, absl::string_view guess,
                            const google::protobuf::RepeatedPtrField<std::string>& lookalikes) {
  const bool is_other =
      verdict == v1::VERDICT_NEAR_MISS && std::ranges::count(lookalikes, FoldName(guess)) > 0;
  return is_other ? v1::VERDICT_WRONG : verdict;
}

}  // namespace

v1::Verdict JudgeTitle(const stored::Song& song, absl::string_view guess) {
  if (FoldName(guess).empty()) return v1::VERDICT_UNSPECIFIED;
  Spellings forms;
  AddTitleForms(song.title(), song.artist(), forms);
  for (const std::string& title : song.other_titles()) AddTitleForms(title, song.artist(), forms);
  v1::Verdict verdict = Judge(forms, guess);
  if (verdict == v1::VERDICT_RIGHT) return verdict;
  // Naming another recording of the song still names the song.
  const std::string base = WithoutVersionSuffix(guess);
  if (base != guess) verdict = Better(verdict, Judge(forms, base));
  // N8. A subtitle is added only to the whole title, so it never stands against the song's own.
  if (const Subtitled said = SplitSubtitle(base);
      !said.subtitle.empty() && IsRightFor(WithoutVersionSuffix(song.title()), said.title) &&
      std::ranges::count(song.lookalike_titles(), FoldName(base)) == 0) {
    return v1::VERDICT_RIGHT;
  }
  if (IsRightFor(SplitSubtitle(song.title()).subtitle, base))
    verdict = Better(verdict, v1::VERDICT_NEAR_MISS);
  return UnlessLookalike(verdict, base, song.lookalike_titles());
}

v1::Verdict JudgeArtist(const stored::Song& song, absl::string_view guess) {
  if (FoldName(guess).empty()) return v1::VERDICT_UNSPECIFIED;
  const Credit credit = CreditOf(song);
  if (IsSpelledLike(credit.forms, guess)) return v1::VERDICT_RIGHT;
  SpokenGuess spoken(guess);
  v1::Verdict verdict = JudgeAloud(credit.forms, guess, spoken);
  if (verdict == v1::VERDICT_RIGHT || ListsArtists(credit, spoken)) return v1::VERDICT_RIGHT;

  // N8. The guess is read as a credit too, whose main artist may be the song's.
  stored::Song as_song;
  as_song.set_artist(std::string(guess));
  const Credit said = CreditOf(as_song);
  for (size_t i = 1; i < said.forms.size(); ++i) {
    if (IsSpelledLike(credit.forms, said.forms[i])) return v1::VERDICT_RIGHT;
  }
  if (IsRightFor(credit.first_name, guess) ||
      (!said.first_name.empty() && IsSpelledLike(credit.forms, said.first_name))) {
    verdict = v1::VERDICT_NEAR_MISS;
  }
  return UnlessLookalike(verdict, guess, song.lookalike_artists());
}

}  // namespace yearworm::game::rules
