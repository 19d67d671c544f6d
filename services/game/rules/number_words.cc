#include "services/game/rules/number_words.h"

#include <unicode/rbnf.h>

#include <memory>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "services/common/text/song_names.h"

namespace yearworm::game::rules {
namespace {

constexpr size_t kMaxDigits = 9;

// The names of ICU's sets of rules.
constexpr char kPlain[] = "%spellout-numbering";
constexpr char kWithAnd[] = "%spellout-numbering-verbose";
constexpr char kYear[] = "%spellout-numbering-year";
constexpr char kMasculine[] = "%spellout-cardinal-masculine";
constexpr char kFeminine[] = "%spellout-cardinal-feminine";
constexpr char kOrdinal[] = "%spellout-ordinal";

class Language {
 public:
  Language(const char* code, std::vector<const char*> styles) : styles_(std::move(styles)) {
    UErrorCode error = U_ZERO_ERROR;
    format_ = std::make_unique<icu::RuleBasedNumberFormat>(icu::URBNF_SPELLOUT, code, error);
  }

  const std::vector<const char*>& styles() const { return styles_; }

  std::string Spell(int number, const char* style = kPlain) const {
    icu::UnicodeString words;
    icu::FieldPosition unused;
    UErrorCode error = U_ZERO_ERROR;
    format_->format(number, style, words, unused, error);
    std::string text;
    // ICU marks where a long word may break.
    return words.findAndReplace(u"\u00AD", u"").toUTF8String(text);
  }

 private:
  std::vector<const char*> styles_;
  std::unique_ptr<const icu::RuleBasedNumberFormat> format_;
};

// English comes first. The Scandinavian languages are left out: their 4 is "fire", and their 6
// "sex".
const std::vector<Language>& Languages() {
  static const auto* const languages = [] {
    auto* all = new std::vector<Language>;
    all->push_back({"en", {kPlain, kWithAnd, kYear}});
    all->push_back({"de", {kPlain, kYear, kMasculine, kFeminine}});
    for (const char* code : {"es", "fr", "it", "pt"}) all->push_back({code, {kPlain, kFeminine}});
    for (const char* code : {"fi", "nl", "pl", "ru"}) all->push_back({code, {kPlain}});
    return all;
  }();
  return *languages;
}

std::optional<int> ValueOf(absl::string_view digits) {
  int number = 0;
  if (digits.size() > kMaxDigits || !absl::SimpleAtoi(digits, &number)) return std::nullopt;
  return number;
}

// "nine one one", "five oh five" and "one eighty-two".
void AddEnglishDigits(absl::string_view digits, std::vector<std::string>& spellings) {
  const Language& english = Languages().front();
  std::string each;
  for (const char digit : digits) absl::StrAppend(&each, english.Spell(digit - '0'), " ");
  spellings.push_back(absl::StrReplaceAll(each, {{"zero", "oh"}}));
  spellings.push_back(each);
  if (digits.size() == 3 && digits[1] != '0') {
    spellings.push_back(english.Spell(digits[0] - '0') + english.Spell(*ValueOf(digits.substr(1))));
  }
}

}  // namespace

std::vector<std::string> SpellNumber(absl::string_view digits) {
  std::vector<std::string> spellings;
  const std::optional<int> number = ValueOf(digits);
  if (!number) return spellings;
  for (const Language& language : Languages()) {
    for (const char* style : language.styles()) {
      const std::string words = language.Spell(*number, style);
      if (words.empty() || (!spellings.empty() && words == spellings.back())) continue;
      // People say "a thousand" and "tausend" where ICU counts one of them.
      absl::string_view rest = words;
      if (absl::ConsumePrefix(&rest, "one ")) spellings.push_back(absl::StrCat("a ", rest));
      if (absl::StartsWith(rest, "einhundert") || absl::StartsWith(rest, "eintausend")) {
        rest.remove_prefix(3);
      }
      if (rest != words) spellings.emplace_back(rest);
      spellings.push_back(words);
    }
  }
  if (digits.size() >= 3) AddEnglishDigits(digits, spellings);
  return spellings;
}

std::vector<std::string> SpellOrdinal(absl::string_view digits) {
  const std::optional<int> number = ValueOf(digits);
  if (!number) return {};
  return {Languages().front().Spell(*number, kOrdinal)};
}

std::optional<int> NumberSpelledBy(absl::string_view word) {
  static const auto* const numbers = [] {
    auto* table = new absl::flat_hash_map<std::string, int>;
    for (int number = 0; number <= 100; ++number) {
      for (const Language& language : Languages()) {
        table->emplace(FoldName(language.Spell(number)), number);
      }
      table->emplace(FoldName(Languages().front().Spell(number, kOrdinal)), number);
    }
    return table;
  }();
  const auto found = numbers->find(word);
  return found == numbers->end() ? std::nullopt : std::optional(found->second);
}

std::optional<int> RomanNumeral(absl::string_view word) {
  if (word.empty()) return std::nullopt;
  int number = 0;
  while (number < 30 && absl::ConsumePrefix(&word, "x")) number += 10;
  for (const absl::string_view units :
       {"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}) {
    if (word == units) return number;
    ++number;
  }
  return std::nullopt;
}

}  // namespace yearworm::game::rules
