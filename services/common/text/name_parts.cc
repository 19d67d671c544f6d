// The half of song_names.h that finds suffixes, brackets and guests.
#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "services/common/text/is_one_of.h"
#include "services/common/text/song_names.h"

namespace yearworm {
namespace {

constexpr size_t kNowhere = absl::string_view::npos;

constexpr std::pair<absl::string_view, absl::string_view> kBrackets[] = {
    {"(", ")"}, {"[", "]"}, {"{", "}"}, {"（", "）"}, {"［", "］"}, {"【", "】"}};

bool IsNumber(absl::string_view word) {
  return !word.empty() && word.find_first_not_of("0123456789") == kNowhere;
}

std::string WithPlainSpaces(absl::string_view text) {
  return absl::StrReplaceAll(text, {{"\u00A0", " "}, {"\u3000", " "}});
}

std::vector<std::string> FoldedWords(absl::string_view text) {
  std::vector<std::string> words;
  for (const absl::string_view word :
       absl::StrSplit(text, absl::ByAnyChar(" /,;."), absl::SkipEmpty())) {
    words.push_back(FoldName(word));
  }
  return words;
}

bool MarksVersion(absl::string_view word) {
  return absl::StrContains(word, "remaster") || absl::StartsWith(word, "remix") ||
         absl::StartsWith(word, "rerecord") || absl::EndsWith(word, "version") ||
         IsOneOf(word, {"acoustic", "demo", "edit", "edition", "explicit", "instrumental", "mix",
                        "mono", "recording", "rmx", "soundtrack", "stereo", "unplugged", "ver",
                        "versao", "versie", "versione"});
}

// Whether `part`, which stands in brackets or after a dash, tells of the recording and not the
// song.
bool DescribesVersion(absl::string_view part, bool bracketed) {
  const std::vector<std::string> words = FoldedWords(part);
  if (words.empty()) return false;
  if (std::any_of(words.begin(), words.end(), MarksVersion)) return true;
  const std::string whole = FoldName(part);
  if (IsOneOf(whole, {"aovivo", "bonustrack", "clean", "deluxe", "endirecto", "envivo", "extended",
                      "live", "lyrics", "lyricvideo", "officialaudio", "officialmusicvideo",
                      "officialvideo", "original", "single", "slowed", "spedup"})) {
    return true;
  }
  if (words.size() == 1) return !bracketed && whole.size() == 4 && IsNumber(whole);
  const std::string& first = words[0];
  const std::string& second = words[1];
  if (first == "live") return IsNumber(second) || IsOneOf(second, {"@", "at", "from", "in", "on"});
  if (first == "recorded") return IsOneOf(second, {"at", "in", "live"});
  if (first == "take") return IsNumber(second);
  if (first == "from") {
    // "(From the Shell)" belongs to its title, but a source is quoted or called a film.
    return !bracketed || absl::StrContains(part, "\"") || absl::StrContains(part, "“") ||
           absl::StrContains(whole, "motionpicture") || absl::StrContains(whole, "thefilm");
  }
  if (first == "with") {
    // Streaming services write a guest's "with" in lower case, unlike "(With You)".
    return absl::StrContains(part, "with ") &&
           !IsOneOf(second, {"a", "her", "him", "me", "my", "u", "you", "your"});
  }
  return IsOneOf(first, {"feat", "featuring", "ft", "prod"});
}

bool IntroducesGuests(absl::string_view before, absl::string_view from_word) {
  for (const absl::string_view marker : {"feat.", "ft.", "featuring ", "f/"}) {
    if (absl::StartsWithIgnoreCase(from_word, marker)) return from_word.size() > marker.size();
  }
  // Without its dot the word may be part of a name, as in "Little Feat & Friends" or "50 Ft Wave".
  const std::pair<absl::string_view, absl::string_view> split =
      absl::StrSplit(from_word, absl::MaxSplits(' ', 1));
  const absl::string_view next_word = split.second.substr(0, split.second.find(' '));
  return IsOneOf(split.first, {"feat", "ft"}) && !IsNumber(before) &&
         !IsOneOf(next_word,
                  {"", "&", "+", "and", "feat", "feat.", "featuring", "ft", "ft.", "with"});
}

// `text` up to the word that introduces its guests. Words in brackets don't count.
absl::string_view BeforeGuests(absl::string_view text) {
  const std::vector<absl::string_view> brackets = BracketedParts(text);
  for (size_t space = text.find(' '); space != kNowhere; space = text.find(' ', space + 1)) {
    const char* position = text.data() + space;
    if (std::any_of(brackets.begin(), brackets.end(), [position](absl::string_view part) {
          return part.begin() < position && position < part.end();
        })) {
      continue;
    }
    const absl::string_view before = text.substr(0, text.find_last_not_of(" ,-", space) + 1);
    if (!before.empty() && IntroducesGuests(before, text.substr(space + 1))) return before;
  }
  return text;
}

// `title` without its last version suffix, or all of it if it ends in none.
absl::string_view WithoutLastSuffix(absl::string_view title) {
  const std::vector<absl::string_view> brackets = BracketedParts(title);
  if (!brackets.empty() && brackets.back().end() == title.end()) {
    const absl::string_view before = title.substr(0, title.size() - brackets.back().size());
    if (DescribesVersion(brackets.back(), /*bracketed=*/true)) {
      return before.substr(0, before.find_last_not_of(" -") + 1);
    }
  }
  for (const absl::string_view dash : {" - ", " – ", " — "}) {
    const size_t at = title.rfind(dash);
    if (at == kNowhere) continue;
    const bool in_brackets = !brackets.empty() && brackets.back().begin() < title.data() + at &&
                             title.data() + at < brackets.back().end();
    if (!in_brackets && DescribesVersion(title.substr(at + dash.size()), /*bracketed=*/false)) {
      return absl::StripTrailingAsciiWhitespace(title.substr(0, at));
    }
  }
  return BeforeGuests(title);
}

}  // namespace

std::vector<absl::string_view> BracketedParts(absl::string_view name) {
  std::vector<absl::string_view> parts;
  size_t start = 0;
  int depth = 0;
  for (size_t i = 0; i < name.size(); ++i) {
    if (absl::ascii_isalnum(name[i]) || name[i] == ' ') continue;
    for (const auto& [open, close] : kBrackets) {
      if (absl::StartsWith(name.substr(i), open)) {
        if (depth++ == 0) start = i;
      } else if (depth > 0 && absl::StartsWith(name.substr(i), close) && --depth == 0) {
        parts.push_back(name.substr(start, i + close.size() - start));
      }
    }
  }
  return parts;
}

std::string WithoutVersionSuffix(absl::string_view title) {
  const std::string spaced = WithPlainSpaces(title);
  absl::string_view rest = absl::StripAsciiWhitespace(spaced);
  while (true) {
    const absl::string_view shorter = WithoutLastSuffix(rest);
    if (shorter.empty() || shorter.size() == rest.size()) return std::string{rest};
    rest = shorter;
  }
}

std::string CoreTitleKey(absl::string_view title) {
  const std::string base = WithoutVersionSuffix(title);
  std::string core = base;
  const std::vector<absl::string_view> brackets = BracketedParts(base);
  for (auto part = brackets.rbegin(); part != brackets.rend(); ++part) {
    core.erase(part->data() - base.data(), part->size());
  }
  const std::string key = FoldName(core.substr(0, core.find(" - ")));
  return key.empty() ? FoldName(base) : key;
}

std::string WithoutGuests(absl::string_view credit) {
  const std::string spaced = WithPlainSpaces(credit);
  absl::string_view main = BeforeGuests(absl::StripAsciiWhitespace(spaced));
  for (const absl::string_view part : BracketedParts(main)) {
    const std::vector<std::string> words = FoldedWords(part);
    if (part.data() != main.data() && words.size() > 1 &&
        IsOneOf(words[0], {"feat", "featuring", "ft", "with"})) {
      main = main.substr(0, part.data() - main.data());
      break;
    }
  }
  // Some exports list artists with semicolons, which no band has in its name.
  if (const size_t semicolon = main.find(';'); semicolon != 0) main = main.substr(0, semicolon);
  return std::string(absl::StripTrailingAsciiWhitespace(main));
}

}  // namespace yearworm
