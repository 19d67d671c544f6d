#include "services/game/rules/name_words.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "services/common/text/song_names.h"
#include "services/game/rules/number_words.h"

namespace yearworm::game::rules {
namespace {

constexpr std::pair<absl::string_view, absl::string_view> kAbbreviations[] = {
    {"dr", "doctor"},  {"dr", "doktor"},  {"jr", "junior"},  {"mr", "mister"},
    {"mrs", "missus"}, {"mrs", "misses"}, {"ms", "miss"},    {"mt", "mount"},
    {"pt", "part"},    {"pts", "parts"},  {"sr", "senior"},  {"st", "saint"},
    {"st", "sankt"},   {"st", "street"},  {"vol", "volume"}, {"vs", "versus"}};

// As in "Nothing Compares 2 U". A name that is only such a word means just that.
constexpr std::pair<absl::string_view, absl::string_view> kStandIns[] = {
    {"2", "to"},          {"2", "too"}, {"4", "for"},
    {"gonna", "goingto"}, {"u", "you"}, {"wanna", "wantto"}};

// A word in lower case, with its accents, and the punctuation up to the next one.
struct Token {
  std::string text;
  std::string gap;
};

// In lower case and ordinary widths, with one kind of apostrophe.
std::string Lowered(absl::string_view name) {
  if (std::all_of(name.begin(), name.end(), absl::ascii_isascii)) {
    return absl::StrReplaceAll(absl::AsciiStrToLower(name), {{"`", "'"}});
  }
  const std::string plain =
      absl::StrReplaceAll(name, {{"’", "'"}, {"‘", "'"}, {"´", "'"}, {"ʼ", "'"}, {"`", "'"}});
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* fold = icu::Normalizer2::getNFKCCasefoldInstance(error);
  std::string lowered;
  icu::StringByteSink<std::string> sink(&lowered);
  if (U_SUCCESS(error)) fold->normalizeUTF8(0, plain, sink, nullptr, error);
  return lowered;
}

bool IsDigits(absl::string_view text) {
  return !text.empty() && std::all_of(text.begin(), text.end(), absl::ascii_isdigit);
}

enum class Kind { kGap, kLetter, kDigit, kSign };

Kind KindOf(UChar32 c, Kind previous) {
  if (c >= '0' && c <= '9') return Kind::kDigit;
  if (c == '&' || c == '+' || c == '#') return Kind::kSign;
  // They may stand for letters, as in "P!nk" and "A$AP".
  if (c == '$' || (c == '!' && previous == Kind::kLetter)) return Kind::kLetter;
  const bool letter = c >= 0 && (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK)) != 0;
  return letter ? Kind::kLetter : Kind::kGap;
}

// Digits are a word of their own, even in "U2", and so is each of "&", "+" and "#".
std::vector<Token> TokensOf(absl::string_view name) {
  const std::string text = Lowered(name);
  std::vector<Token> tokens;
  Kind previous = Kind::kGap;
  for (int end = 0; end < static_cast<int>(text.size());) {
    const int begin = end;
    UChar32 c = 0;
    U8_NEXT(text.data(), end, static_cast<int>(text.size()), c);
    const Kind kind = KindOf(c, previous);
    if (kind != Kind::kGap && (kind != previous || kind == Kind::kSign)) tokens.emplace_back();
    previous = kind;
    if (tokens.empty()) continue;
    (kind == Kind::kGap ? tokens.back().gap : tokens.back().text).append(text, begin, end - begin);
  }
  return tokens;
}

// Makes one token of "10,000", and one of "5th".
std::vector<Token> WithWholeNumbers(std::vector<Token> tokens) {
  std::vector<Token> whole;
  for (Token& token : tokens) {
    const bool continues =
        !whole.empty() && IsDigits(whole.back().text) &&
        (IsDigits(token.text)
             ? token.text.size() == 3 && IsAnyOf(whole.back().gap, {",", ".", "'"})
             : whole.back().gap.empty() && IsAnyOf(token.text, {"st", "nd", "rd", "th"}));
    if (continues) {
      whole.back().text += token.text;
      whole.back().gap = std::move(token.gap);
    } else {
      whole.push_back(std::move(token));
    }
  }
  return whole;
}

// Not the E of "R.E.M.", which is an initial.
bool StandsBetweenWords(const std::vector<Token>& tokens, size_t index) {
  return index > 0 && index + 1 < tokens.size() && !tokens[index - 1].gap.empty() &&
         tokens[index - 1].gap != "." && !absl::StartsWith(tokens[index].gap, ".");
}

void ReadNumber(const std::vector<Token>& tokens, size_t index, Word& word) {
  if (absl::ascii_isdigit(word.text.front())) {
    word.digits = word.text.substr(0, word.text.find_first_not_of("0123456789"));
    word.ordinal = word.digits != word.text;
    return;
  }
  // A lone I, V or X is usually a word or a letter.
  if (index == 0 || (word.text.size() == 1 && !MeansPart(tokens[index - 1].text))) return;
  if (const std::optional<int> number = RomanNumeral(word.text)) {
    word.digits = absl::StrCat(*number);
    word.readings.push_back(word.digits);
  }
}

Word WordAt(const std::vector<Token>& tokens, size_t index) {
  const Token& token = tokens[index];
  if (IsAnyOf(token.text, {"&", "+"})) return {.text = "and", .readings = {"and", ""}};
  if (token.text == "#") return {.text = "number", .readings = {"number", "nummer", ""}};
  Word word{.readings = NameKeys(token.text)};
  if (word.readings.empty()) return {.readings = {""}};
  word.text = word.readings.front();
  std::vector<std::string>& readings = word.readings;

  if (!std::all_of(token.text.begin(), token.text.end(), absl::ascii_isascii)) {
    readings.push_back(FoldName(absl::StrReplaceAll(
        token.text, {{"ä", "ae"}, {"ö", "oe"}, {"ü", "ue"}, {"ø", "oe"}, {"å", "aa"}})));
  }
  for (const auto& [abbreviation, full] : kAbbreviations) {
    if (word.text == abbreviation) readings.emplace_back(full);
  }
  for (const auto& [stand_in, full] : kStandIns) {
    // "U2" is not "You Too".
    const bool spaced = !token.gap.empty() || (index > 0 && !tokens[index - 1].gap.empty());
    if (word.text == stand_in && tokens.size() > 1 && (spaced || tokens.size() > 2))
      readings.emplace_back(full);
  }
  const bool last = index + 1 == tokens.size();
  if (!last && IsDigits(tokens[index + 1].text) &&
      (IsAnyOf(word.text, {"no", "nr"}) ||
       (word.text == "n" && absl::StartsWith(token.gap, "°")))) {
    readings.insert(readings.end(), {"no", "number", "nummer", "numero"});
  }
  // An apostrophe that ends a word stands for its last letter.
  if (absl::StartsWith(token.gap, "'") && (last || token.gap.size() > 1)) {
    if (word.text.size() > 3 && word.text.ends_with("in")) readings.push_back(word.text + "g");
    if (word.text == "o") readings.emplace_back("of");
  }
  if (MeansAnd(word.text) && StandsBetweenWords(tokens, index)) readings.emplace_back("and");
  ReadNumber(tokens, index, word);
  return word;
}

// Whether the word after "Die" shows it to be the English verb.
bool FollowsEnglishDie(absl::string_view word) {
  return IsAnyOf(word, {"a",    "again", "alone", "another", "by",      "first", "for",
                        "from", "happy", "hard",  "in",      "like",    "my",    "of",
                        "on",   "to",    "today", "tonight", "trying",  "with",  "without",
                        "you",  "young", "slow",  "free",    "together"});
}

Article ArticleOf(const std::vector<Token>& tokens, const std::vector<Word>& words) {
  if (words.size() < 2) return Article::kNone;
  const std::string& first = tokens[0].text;
  const std::string& second = words[1].text;
  if (first == "l" && tokens[0].gap == "'") return Article::kDefinite;
  if (!absl::StartsWith(tokens[0].gap, " ")) return Article::kNone;
  if (first == "the") return Article::kDefinite;
  // Without its first word, "La La La" is another song, and so is "A B C".
  if (IsDefiniteArticle(second) || (second.size() < 3 && words[1].digits.empty()) ||
      tokens[1].text == "&" || (first == "die" && FollowsEnglishDie(second))) {
    return Article::kNone;
  }
  if (IsDefiniteArticle(first)) return Article::kDefinite;
  return IsAnyOf(first, {"a", "an", "een", "ein", "eine", "um", "uma", "un", "una", "une"})
             ? Article::kIndefinite
             : Article::kNone;
}

}  // namespace

Words WordsOf(absl::string_view name) {
  const std::vector<Token> tokens = WithWholeNumbers(TokensOf(name));
  Words result;
  result.words.reserve(tokens.size());
  for (size_t index = 0; index < tokens.size(); ++index) {
    result.words.push_back(WordAt(tokens, index));
  }
  result.article = ArticleOf(tokens, result.words);
  return result;
}

bool MeansAnd(absl::string_view word) {
  return IsAnyOf(word, {"and", "e", "en", "et", "i", "ja", "n", "och", "og", "und", "y", "и"});
}

bool MeansPart(absl::string_view word) {
  return IsAnyOf(word, {"deel", "part", "parte", "partie", "parts", "pt", "pts", "teil"});
}

bool IsDefiniteArticle(absl::string_view word) {
  return IsAnyOf(word, {"das", "de", "der", "die", "el", "gli", "het", "il", "la", "las", "le",
                        "les", "los", "os", "the"});
}

bool HasWords(absl::string_view text) {
  return std::any_of(text.begin(), text.end(),
                     [](char c) { return absl::ascii_isalnum(c) || !absl::ascii_isascii(c); });
}

}  // namespace yearworm::game::rules
