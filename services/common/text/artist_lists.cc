#include "services/common/text/artist_lists.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "services/common/text/is_one_of.h"
#include "services/common/text/song_names.h"

namespace yearworm {
namespace {

using Words = std::vector<std::string>;

bool IsArticle(absl::string_view word) {
  return IsOneOf(word, {"the", "a", "die", "der", "das", "de", "het", "le", "la", "les", "el",
                        "los", "las", "il", "os"});
}

bool MeansAnd(absl::string_view word) {
  // In capitals, one letter is an initial.
  return word == "y" || word == "e" || word == "i" ||
         IsOneOf(word, {"&", "+", "and", "und", "et", "en", "och", "og", "n'", "'n'"});
}

Words WordsOf(absl::string_view part) {
  return absl::StrSplit(absl::StrReplaceAll(WithoutGuests(part), {{"\u00A0", " "}}), ' ',
                        absl::SkipEmpty());
}

// Whether the words after a comma finish the name before it: "Jr.", "Inc.", or a lone article.
bool FinishesName(const Words& words) {
  if (words.empty()) return true;
  if (words.size() > 1 && !MeansAnd(words[1])) return false;
  return IsArticle(words[0]) || IsOneOf(absl::StripSuffix(words[0], "."),
                                        {"jr", "sr", "ii", "iii", "iv", "inc", "ltd", "co", "esq"});
}

// "Tyler, The Creator", unlike a singer and a band: "Roy Head, The Traits", "Zerb, The Knocks".
bool IsNameAndEpithet(const Words& name, const Words& next) {
  return name.size() == 1 && next.size() == 2 && IsOneOf(next[0], {"the"}) &&
         !absl::EndsWith(next[1], "s");
}

bool EndsEntry(const std::string& word) {
  return MeansAnd(word) || IsOneOf(word, {"with", "vs", "vs.", "x"}) || word[0] == '(';
}

// A band that lists its members, or three things, has short entries and an "and" before the last:
// "Emerson, Lake & Palmer". Artists who are listed so mostly have two words each. Returns how many
// of `parts` such a band takes up, or 0.
size_t PartsOfBand(const std::vector<absl::string_view>& parts) {
  // For each entry, whether it has several words.
  std::vector<bool> is_long;
  const auto add = [&](Words::const_iterator begin, Words::const_iterator end) {
    if (begin != end) is_long.push_back(end - begin > (IsArticle(*begin) ? 2 : 1));
  };
  for (size_t index = 0; index < parts.size(); ++index) {
    const Words words = WordsOf(parts[index]);
    const auto joint = std::find_if(words.begin(), words.end(), MeansAnd);
    add(words.begin(), joint);
    if (joint == words.end()) continue;
    if (index == 0) return 0;
    // "Fear, and Loathing in Las Vegas" has no list before its "and".
    if (index == 1 && joint == words.begin()) return 2;
    add(joint + 1, std::find_if(joint + 1, words.end(), EndsEntry));
    const auto long_entries = std::count(is_long.begin(), is_long.end(), true);
    // "Dave Dee, Dozy, Beaky, Mick & Tich" is a band; "Martin Garrix, Matisse & Sadko" is not.
    const bool is_band =
        long_entries == 0 || (long_entries == 1 && (!is_long[0] || is_long.size() > 4));
    return is_band ? index + 1 : 0;
  }
  return 0;
}

bool GroupsThousands(absl::string_view credit, size_t comma) {
  const absl::string_view after = credit.substr(comma + 1, 4);
  return comma > 0 && absl::ascii_isdigit(credit[comma - 1]) &&
         std::min(after.find_first_not_of("0123456789"), after.size()) == 3;
}

}  // namespace

std::vector<absl::string_view> SplitAtCommas(absl::string_view credit) {
  std::vector<absl::string_view> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < credit.size(); ++i) {
    if (credit[i] == '(' || credit[i] == '[') ++depth;
    if (credit[i] == ')' || credit[i] == ']') depth = std::max(depth - 1, 0);
    if (credit[i] != ',' || depth > 0 || (i > 0 && credit[i - 1] == '\\') ||
        GroupsThousands(credit, i)) {
      continue;
    }
    parts.push_back(credit.substr(start, i - start));
    start = i + 1;
  }
  parts.push_back(credit.substr(start));
  return parts;
}

absl::string_view FirstListedArtist(absl::string_view credit) {
  const std::vector<absl::string_view> parts = SplitAtCommas(credit);
  if (parts.size() == 1 || WordsOf(parts[0]).empty()) return credit;
  size_t taken = std::max<size_t>(PartsOfBand(parts), 1);
  if (taken == 1 && IsNameAndEpithet(WordsOf(parts[0]), WordsOf(parts[1]))) ++taken;
  while (taken < parts.size() && FinishesName(WordsOf(parts[taken]))) ++taken;
  return credit.substr(0, parts[taken - 1].data() + parts[taken - 1].size() - credit.data());
}

bool IsListOfPeople(absl::string_view credit) {
  const absl::string_view first = FirstListedArtist(credit);
  return first.size() < credit.size() && WordsOf(first).size() > 1 &&
         WithoutGuests(first) == first && std::ranges::none_of(WordsOf(first), EndsEntry) &&
         std::ranges::any_of(WordsOf(credit.substr(first.size())), MeansAnd);
}

std::string WithArticleInFront(absl::string_view name) {
  const size_t comma = name.rfind(", ");
  if (comma == absl::string_view::npos || comma == 0 || !IsArticle(name.substr(comma + 2))) {
    return std::string{name};
  }
  return absl::StrCat(name.substr(comma + 2), " ", name.substr(0, comma));
}

}  // namespace yearworm
