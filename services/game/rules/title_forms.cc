#include "services/game/rules/title_forms.h"

#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <initializer_list>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "services/common/text/song_names.h"
#include "services/game/rules/name_words.h"
#include "services/game/rules/number_words.h"

namespace yearworm::game::rules {
namespace {

using Forms = std::vector<std::string>;
using Pieces = std::vector<absl::string_view>;

// Every choice among a title's brackets is tried, so only the first few count.
constexpr size_t kMaxOptionalBrackets = 4;
constexpr size_t kMaxPieces = 6;
// From here on, a title is added only as it is.
constexpr size_t kMaxForms = 100;

void Add(std::string form, Forms& forms) {
  if (std::find(forms.begin(), forms.end(), form) == forms.end()) forms.push_back(std::move(form));
}

Pieces WordsIn(absl::string_view text) {
  return absl::StrSplit(text, absl::ByAnyChar(" ,.:()[]&+-/"), absl::SkipEmpty());
}

bool HasOnlyDigits(absl::string_view text) {
  return std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

// `text` cut at each of `marks` that is not in brackets.
Pieces SplitOutsideBrackets(absl::string_view text,
                            std::initializer_list<absl::string_view> marks) {
  const Pieces brackets = BracketedParts(text);
  auto bracket = brackets.begin();
  Pieces pieces;
  size_t begin = 0;
  for (size_t at = 0; at < text.size() && pieces.size() + 1 < kMaxPieces;) {
    const auto* mark = std::find_if(marks.begin(), marks.end(), [&](absl::string_view candidate) {
      return absl::StartsWith(text.substr(at), candidate);
    });
    if (bracket != brackets.end() && bracket->data() == text.data() + at) {
      at += (bracket++)->size();
    } else if (mark != marks.end()) {
      pieces.push_back(text.substr(begin, at - begin));
      begin = at += mark->size();
    } else {
      ++at;
    }
  }
  pieces.push_back(text.substr(begin));
  return pieces;
}

// "Night Ferry, Pt. 2" is also "Night Ferry" and "Night Ferry 2".
void AddWithAndWithoutPart(const std::string& form, Forms& forms) {
  Add(form, forms);
  const Pieces words = WordsIn(form);
  const auto part = std::find_if(words.rbegin(), words.rend(), [](absl::string_view word) {
    return MeansPart(absl::AsciiStrToLower(word));
  });
  if (part == words.rend() || part == words.rbegin() || part + 1 == words.rend()) return;
  if (!std::all_of(words.rbegin(), part, [](absl::string_view text) {
        const std::string word = FoldName(text);
        return HasOnlyDigits(word) || word == "and" || RomanNumeral(word) || NumberSpelledBy(word);
      })) {
    return;
  }
  const size_t offset = part->data() - form.data();
  Add(form.substr(0, offset), forms);
  Add(form.substr(0, offset) + form.substr(offset + part->size()), forms);
}

// A remix may be named without brackets: "Night Ferry Mix '98", "Night Ferry 2001 Remix".
void AddWithoutMix(const std::string& title, Forms& forms) {
  Pieces words = WordsIn(title);
  std::string mix;
  bool year = false;
  for (; words.size() > 1; words.pop_back()) {
    const std::string word = FoldName(words.back());
    if (mix.empty() && IsAnyOf(word, {"mix", "remix"})) {
      mix = word;
    } else if (!year && HasOnlyDigits(word) && (word.size() == 2 || word.size() == 4)) {
      year = true;
    } else {
      break;
    }
  }
  if (mix == "remix" || (year && !mix.empty()))
    Add(title.substr(0, words.back().end() - title.data()), forms);
}

// With or without each part in brackets, the version suffix and the part number.
void AddShorterForms(absl::string_view title, Forms& forms) {
  if (forms.size() >= kMaxForms || !HasWords(title)) return;
  Add(std::string(title), forms);
  const std::string base = WithoutVersionSuffix(title);
  const absl::string_view suffix = absl::ConsumePrefix(&title, base) ? title : "";
  Pieces brackets = OptionalBrackets(base);
  brackets.resize(std::min(brackets.size(), kMaxOptionalBrackets));
  AddWithAndWithoutPart(base, forms);
  AddWithoutMix(base, forms);
  for (unsigned dropped = 1; dropped < 1U << brackets.size(); ++dropped) {
    std::string form = base;
    std::string outside_brackets = base;
    for (size_t i = brackets.size(); i-- > 0;) {
      const size_t offset = brackets[i].data() - base.data();
      outside_brackets.erase(offset, brackets[i].size());
      if ((dropped >> i & 1) != 0) form.erase(offset, brackets[i].size());
    }
    if (!HasWords(outside_brackets)) return;
    if (!suffix.empty()) Add(absl::StrCat(form, suffix), forms);
    AddWithAndWithoutPart(form, forms);
  }
}

// Whether a piece of a title is a word that any album might have, and so names no song.
bool IsGeneric(absl::string_view piece) {
  return IsAnyOf(FoldName(piece), {"finale", "interlude", "intro", "maintheme", "maintitle",
                                   "medley", "outro", "overture", "prelude", "prologue", "theme"});
}

// Whether a later piece of a title is a remark, such as "TV Size", and not a second title.
bool IsRemark(absl::string_view piece) {
  const Pieces words = WordsIn(piece);
  if (words.empty() || IsGeneric(piece) || std::all_of(words.begin(), words.end(), HasOnlyDigits)) {
    return true;
  }
  return WithoutVersionSuffix(absl::StrCat("Title - ", piece)) == "Title" ||
         absl::StrContains(absl::AsciiStrToLower(piece), "theme from") ||
         (words.size() > 1 && MeansPart(FoldName(words[0])) && words.size() <= 3) ||
         IsAnyOf(FoldName(words.back()),
                 {"acapella", "bootleg", "cover", "cut",   "dub",    "ending",  "flip",   "karaoke",
                  "live",     "opening", "ost",   "radio", "remake", "reprise", "rework", "session",
                  "sessions", "single",  "size",  "take",  "theme",  "track",   "video",  "vip"});
}

// Whether a piece of a title is written in Latin letters, in others, or in both.
struct Scripts {
  bool latin = false;
  bool other = false;
};

Scripts ScriptsOf(absl::string_view text) {
  Scripts scripts;
  for (int offset = 0; offset < static_cast<int>(text.size());) {
    UChar32 c = 0;
    U8_NEXT_OR_FFFD(text.data(), offset, static_cast<int>(text.size()), c);
    UErrorCode error = U_ZERO_ERROR;
    const UScriptCode script = uscript_getScript(c, &error);
    if (script == USCRIPT_COMMON || script == USCRIPT_INHERITED) continue;
    (script == USCRIPT_LATIN ? scripts.latin : scripts.other) = true;
  }
  return scripts;
}

// A slash without spaces joins two titles only if they are long enough: "24/7" and "Love/Hate" are
// one title each.
Pieces HalvesOf(absl::string_view title) {
  Pieces halves = SplitOutsideBrackets(title, {" / ", " // ", "／"});
  if (halves.size() > 1) return halves;
  halves = SplitOutsideBrackets(title, {"/"});
  size_t words = 0;
  for (size_t i = 0; i < halves.size(); ++i) {
    const Pieces own = WordsIn(halves[i]);
    const auto is_short = [](absl::string_view word) {
      return word.size() < 2 || HasOnlyDigits(word);
    };
    if (own.empty() || (i + 1 < halves.size() && is_short(own.back())) ||
        (own.size() == 1 && halves[i].size() < 5) || (i > 0 && HasOnlyDigits(own.front()))) {
      return {title};
    }
    words += own.size();
  }
  return words >= 2 * halves.size() ? halves : Pieces{title};
}

void AddWithHalves(absl::string_view title, Forms& forms) {
  AddShorterForms(title, forms);
  if (absl::StartsWithIgnoreCase(title, "medley: ")) {
    title.remove_prefix(title.find(' ') + 1);
    AddShorterForms(title, forms);
  }
  const Pieces halves = HalvesOf(title);
  for (size_t i = 0; i < halves.size() && halves.size() > 1; ++i) {
    const std::string half = WithoutVersionSuffix(halves[i]);
    if (!(i == 0 ? IsGeneric(half) : IsRemark(half))) AddShorterForms(halves[i], forms);
  }
}

}  // namespace

void AddTitleForms(absl::string_view title, absl::string_view artist, Forms& forms) {
  Add(std::string(title), forms);
  if (forms.size() >= kMaxForms) return;
  AddShorterForms(title, forms);
  if (title.find_first_of("-/:") == absl::string_view::npos &&
      std::all_of(title.begin(), title.end(), absl::ascii_isascii)) {
    return;
  }
  const std::string base = WithoutVersionSuffix(title);
  const Pieces pieces = SplitOutsideBrackets(base, {" - ", " – ", " — "});
  if (pieces.size() == 1) return AddWithHalves(base, forms);

  // What stands before a dash is the title, unless it is the artist, a track number or the like.
  const absl::string_view first = pieces[0];
  const absl::string_view second = pieces[1];
  const bool is_label = IsGeneric(first) || FoldName(first) == FoldName(artist) ||
                        (first.size() <= 2 && HasOnlyDigits(first));
  if (!is_label || IsRemark(second)) AddWithHalves(first, forms);
  for (size_t i = 1; i + 1 < pieces.size(); ++i) {
    AddShorterForms(base.substr(0, pieces[i].end() - first.begin()), forms);
  }
  const Scripts before = ScriptsOf(first);
  const Scripts after = ScriptsOf(second);
  const bool translated = (before.other && after.latin && !after.other) ||
                          (before.latin && !before.other && after.other);
  if ((is_label || translated) && !IsRemark(second)) AddWithHalves(second, forms);
}

Subtitled SplitSubtitle(absl::string_view title) {
  const std::string base = WithoutVersionSuffix(title);
  const Pieces brackets = OptionalBrackets(base);
  if (brackets.empty() || brackets.back().end() != absl::string_view(base).end()) return {base, ""};
  const std::string before = base.substr(0, base.size() - brackets.back().size());
  if (!HasWords(before) || IsGeneric(before)) return {base, ""};
  return {before, IsRemark(brackets.back()) ? "" : std::string(brackets.back())};
}

std::vector<absl::string_view> OptionalBrackets(absl::string_view name) {
  Pieces brackets = BracketedParts(name);
  std::erase_if(brackets, [name](absl::string_view part) {
    if (part.front() != '(' || absl::StrContains(part, ' ')) return false;
    const bool after_letter = part.begin() != name.begin() && absl::ascii_isalnum(part.begin()[-1]);
    const bool before_letter = part.end() != name.end() && absl::ascii_isalnum(*part.end());
    // "Song(Reprise)" only lacks a space.
    return before_letter || (after_letter && (part.size() <= 4 || absl::ascii_islower(part[1])));
  });
  return brackets;
}

}  // namespace yearworm::game::rules
