#include "services/game/rules/name_match.h"

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "services/common/text/song_names.h"

namespace yearworm::game::rules {
namespace {

using Names = std::vector<std::string>;
// Each character of a key, as its bytes.
using Characters = std::vector<absl::string_view>;

// Every choice among a title's brackets is tried, so only the first few count.
constexpr size_t kMaxOptionalBrackets = 4;

bool HasWords(absl::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); });
}

// N4: with or without each part in brackets, and with or without the suffix.
void AddTitleForms(absl::string_view title, Names& forms) {
  forms.emplace_back(title);
  const std::string base = WithoutVersionSuffix(title);
  const absl::string_view suffix = absl::ConsumePrefix(&title, base) ? title : "";
  std::vector<absl::string_view> brackets = BracketedParts(base);
  brackets.resize(std::min(brackets.size(), kMaxOptionalBrackets));
  if (base != forms.back()) forms.push_back(base);
  for (unsigned dropped = 1; dropped < 1U << brackets.size(); ++dropped) {
    std::string form = base;
    std::string outside_brackets = base;
    for (size_t i = brackets.size(); i-- > 0;) {
      const size_t offset = brackets[i].data() - base.data();
      outside_brackets.erase(offset, brackets[i].size());
      if ((dropped >> i & 1) != 0) form.erase(offset, brackets[i].size());
    }
    if (!HasWords(outside_brackets)) return;
    if (!suffix.empty()) forms.push_back(absl::StrCat(form, suffix));
    forms.push_back(std::move(form));
  }
}

// The names after the main artist in a credit, without the word or sign that joins them to it.
absl::string_view GuestsOf(absl::string_view credit, absl::string_view main) {
  if (!absl::ConsumePrefix(&credit, main)) return "";
  credit.remove_prefix(std::min(credit.size(), credit.find_first_not_of(" ,;&([")));
  for (const absl::string_view joint :
       {"featuring ", "feat.", "feat ", "ft.", "ft ", "with ", "and "}) {
    if (absl::StartsWithIgnoreCase(credit, joint)) return credit.substr(joint.size());
  }
  return credit;
}

// N2: the full credit, however its guests are joined on, or the main artist alone.
void AddArtistForms(const std::string& credit, const std::string& main, Names& forms) {
  forms.push_back(credit);
  if (main != credit) forms.push_back(main);
  if (const absl::string_view guests = GuestsOf(credit, main); HasWords(guests)) {
    for (const absl::string_view joint : {" & ", " ft ", " feat ", " featuring ", " with "}) {
      forms.push_back(absl::StrCat(main, joint, guests));
    }
  }
  // A closing bracket explains the name before it, as a band's initials do.
  const std::vector<absl::string_view> brackets = BracketedParts(main);
  if (!brackets.empty() && absl::EndsWith(main, brackets.back())) {
    std::string before = main.substr(0, main.size() - brackets.back().size());
    if (HasWords(before)) forms.push_back(std::move(before));
  }
}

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

std::string DigitsOf(std::string key) {
  std::erase_if(key, [](char c) { return !absl::ascii_isdigit(c); });
  return key;
}

// `forgive_typos` makes a near miss right, so short names and numbers get no slack: one slip there
// is usually another song.
bool IsNearMiss(const std::string& name_key, const std::string& guess_key) {
  const Characters name = CharactersOf(name_key);
  const Characters guess = CharactersOf(guess_key);
  const int length = name.size();
  const int allowed = length >= 20 ? 3 : length >= 10 ? 2 : length >= 4 ? 1 : 0;
  if (std::abs(length - static_cast<int>(guess.size())) > allowed) return false;
  if (!HasWords(name_key) || DigitsOf(name_key) != DigitsOf(guess_key)) return false;
  if (length == 4 && !std::is_permutation(name.begin(), name.end(), guess.begin(), guess.end())) {
    return false;
  }
  return TypoDistance(name, guess) <= allowed;
}

v1::Verdict Judge(const Names& forms, const Names& guess_keys) {
  if (guess_keys.empty()) return v1::VERDICT_UNSPECIFIED;
  bool near_miss = false;
  for (const std::string& form : forms) {
    const Names keys = NameKeys(form);
    const std::string censored = CensoredKey(form);
    for (const std::string& guess : guess_keys) {
      if (std::find(keys.begin(), keys.end(), guess) != keys.end()) return v1::VERDICT_RIGHT;
      if (FitsCensored(censored, guess)) return v1::VERDICT_RIGHT;
      near_miss = near_miss || (!keys.empty() && IsNearMiss(keys.front(), guess));
    }
  }
  return near_miss ? v1::VERDICT_NEAR_MISS : v1::VERDICT_WRONG;
}

}  // namespace

v1::Verdict JudgeTitle(const stored::Song& song, absl::string_view guess) {
  Names forms;
  AddTitleForms(song.title(), forms);
  for (const std::string& title : song.other_titles()) AddTitleForms(title, forms);
  Names keys = NameKeys(guess);
  // Naming another recording of the song still names the song.
  if (const std::string base = WithoutVersionSuffix(guess); base != guess) {
    for (std::string& key : NameKeys(base)) keys.push_back(std::move(key));
  }
  return Judge(forms, keys);
}

v1::Verdict JudgeArtist(const stored::Song& song, absl::string_view guess) {
  Names forms;
  const std::string before_guests = WithoutGuests(song.artist());
  AddArtistForms(song.artist(), before_guests, forms);
  if (!song.main_artist().empty() && song.main_artist() != before_guests) {
    AddArtistForms(song.artist(), song.main_artist(), forms);
  }
  forms.insert(forms.end(), song.other_artists().begin(), song.other_artists().end());
  return Judge(forms, NameKeys(guess));
}

}  // namespace yearworm::game::rules
