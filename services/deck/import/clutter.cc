#include "services/deck/import/clutter.h"

#include <unicode/unistr.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "services/common/text/artist_lists.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

using Spelling = std::pair<absl::string_view, absl::string_view>;

constexpr size_t kNowhere = absl::string_view::npos;
constexpr size_t kMaxEntityBytes = 12;
constexpr size_t kMaxTagBytes = 500;

constexpr Spelling kEntities[] = {
    {"amp", "&"},    {"quot", "\""},  {"apos", "'"},   {"lt", "<"},     {"gt", ">"},
    {"nbsp", " "},   {"lsquo", "‘"},  {"rsquo", "’"},  {"ldquo", "“"},  {"rdquo", "”"},
    {"bdquo", "„"},  {"laquo", "«"},  {"raquo", "»"},  {"ndash", "–"},  {"mdash", "—"},
    {"hellip", "…"}, {"middot", "·"}, {"bull", "•"},   {"iexcl", "¡"},  {"iquest", "¿"},
    {"acute", "´"},  {"deg", "°"},    {"times", "×"},  {"frac12", "½"}, {"sup2", "²"},
    {"copy", "©"},   {"reg", "®"},    {"trade", "™"},  {"euro", "€"},   {"pound", "£"},
    {"hearts", "♥"}, {"szlig", "ß"},  {"aelig", "æ"},  {"AElig", "Æ"},  {"oelig", "œ"},
    {"OElig", "Œ"},  {"oslash", "ø"}, {"Oslash", "Ø"}, {"eth", "ð"},    {"ETH", "Ð"},
    {"thorn", "þ"},  {"THORN", "Þ"},  {"lstrok", "ł"}, {"Lstrok", "Ł"}};

// The entity of an accented letter is the letter and then one of these, as in "&eacute;".
constexpr Spelling kAccents[] = {{"grave", "\u0300"}, {"acute", "\u0301"}, {"circ", "\u0302"},
                                 {"tilde", "\u0303"}, {"uml", "\u0308"},   {"ring", "\u030A"},
                                 {"caron", "\u030C"}, {"cedil", "\u0327"}, {"ogon", "\u0328"}};

// `name` is what stands between "&" and ";".
std::optional<std::string> EntityText(absl::string_view name) {
  if (absl::ConsumePrefix(&name, "#")) {
    const bool hex = absl::ConsumePrefix(&name, "x") || absl::ConsumePrefix(&name, "X");
    int code = 0;
    if (!(hex ? absl::SimpleHexAtoi(name, &code) : absl::SimpleAtoi(name, &code))) return {};
    std::string character;
    icu::UnicodeString(static_cast<UChar32>(code)).toUTF8String(character);
    return character;
  }
  for (const auto& [entity, text] : kEntities) {
    if (name == entity) return std::string{text};
  }
  for (const auto& [accent, mark] : kAccents) {
    if (!name.empty() && name.substr(1) == accent) return absl::StrCat(name.substr(0, 1), mark);
  }
  return {};
}

// `tag` is what stands between "<" and ">".
std::optional<std::string> TagText(absl::string_view tag) {
  tag = absl::StripPrefix(tag, "/");
  const std::string name = absl::AsciiStrToLower(tag.substr(0, tag.find_first_of(" /")));
  if (name == "br") return " ";
  // Words follow a tag's name only as attributes, unlike in "<I Love You>".
  if (absl::StrContains(tag, ' ') && !absl::StrContains(tag, '=')) return {};
  for (const char* known : {"a", "b", "i", "u", "p", "em", "strong", "small", "span", "div", "font",
                            "sup", "sub", "td", "li", "cite", "mark", "img"}) {
    if (name == known) return "";
  }
  return {};
}

// If `text` starts with markup, takes it off and returns what it stands for.
std::optional<std::string> TakeMarkup(absl::string_view& text) {
  std::optional<std::string> meaning;
  size_t end = kNowhere;
  if (text[0] == '&') {
    end = text.substr(0, kMaxEntityBytes).find(';');
    if (end != kNowhere) meaning = EntityText(text.substr(1, end - 1));
  } else if (text[0] == '<') {
    end = text.substr(0, kMaxTagBytes).find('>');
    if (end != kNowhere) meaning = TagText(text.substr(1, end - 1));
  } else if (absl::StartsWith(text, "\x1B[")) {
    end = text.find_first_not_of("0123456789;", 2);
    if (end != kNowhere && text[end] == 'm') meaning = "";
  }
  if (meaning) text.remove_prefix(end + 1);
  return meaning;
}

// "[12]" and "[a]" are footnotes only where they touch the name, unlike in "Symphony [2]".
absl::string_view WithoutFootnotes(absl::string_view name) {
  while (absl::EndsWith(name, "]")) {
    const size_t open = name.rfind('[');
    if (open == kNowhere || open == 0) break;
    const absl::string_view mark = name.substr(open + 1, name.size() - open - 2);
    const absl::string_view before = absl::StripTrailingAsciiWhitespace(name.substr(0, open));
    const bool is_short = mark.size() == 1 || (IsDigits(mark) && mark.size() <= 3);
    const bool touches = before.size() == open || absl::EndsWith(before, "\"");
    if (!(is_short && touches) && !absl::StartsWith(mark, "note ") &&
        !absl::StartsWith(mark, "nb ") && mark != "citation needed") {
      break;
    }
    name = before;
  }
  return name;
}

}  // namespace

std::string WithoutMarkup(absl::string_view text) {
  std::string plain(text);
  // A page may have been escaped twice, as in "&amp;eacute;".
  for (int round = 0; round < 2 && plain.find_first_of("&<\x1B") != kNowhere; ++round) {
    const std::string marked = std::exchange(plain, {});
    for (absl::string_view rest = marked; !rest.empty();) {
      if (const std::optional<std::string> meaning = TakeMarkup(rest)) {
        plain += *meaning;
      } else {
        plain += rest[0];
        rest.remove_prefix(1);
      }
    }
  }
  // A name that is nothing but a tag is meant as it stands.
  return absl::StripAsciiWhitespace(plain).empty() ? std::string(text) : plain;
}

std::string PlainTitle(absl::string_view title) {
  if (title.find_first_of("\"[") == kNowhere) return std::string{title};
  absl::string_view plain = WithoutFootnotes(title);
  // A dagger marks a year's best seller.
  for (const absl::string_view mark : {" †", " ‡", "†", "‡"}) absl::ConsumeSuffix(&plain, mark);
  // Quotes alone may be the title's own, as those of Bowie's "Heroes" are.
  const bool from_table =
      (plain != title && absl::StartsWith(plain, "\"") && plain.back() == '"') ||
      ContainsAny(plain, {"\" / \"", "\"/\"", "\" b/w \""}) ||
      (absl::StartsWith(plain, "\"") &&
       ContainsAny(plain, {"\" (with ", "\" (featuring ", "] / \""}));
  if (!from_table) return std::string{plain};
  std::string sides;
  const std::string bare =
      absl::StrReplaceAll(plain, {{"\"/\"", " / "}, {"\" b/w \"", " / "}, {"\"", ""}});
  for (absl::string_view rest = bare; !rest.empty();) {
    const size_t end = std::min(rest.find(" / "), rest.size());
    absl::StrAppend(&sides, sides.empty() ? "" : " / ", WithoutFootnotes(rest.substr(0, end)));
    rest.remove_prefix(std::min(end + 3, rest.size()));
  }
  return sides;
}

std::string PlainArtist(absl::string_view artist) {
  return WithArticleInFront(absl::StripSuffix(WithoutFootnotes(artist), " - Topic"));
}

bool IsDamaged(absl::string_view name) {
  if (ContainsAny(name, {"\uFFFD", "â€", "ï¿½", "‚Ä"}) ||
      (absl::StrContains(name, "??") && name.find_first_not_of("? ") == absl::string_view::npos)) {
    return true;
  }
  const auto at = [&](size_t i) { return i < name.size() ? static_cast<uint8_t>(name[i]) : 0; };
  for (size_t i = 0; i + 1 < name.size(); ++i) {
    const absl::string_view rest = name.substr(i);
    const bool after_small_letter = i > 0 && absl::ascii_islower(at(i - 1));
    // U+0080 to U+009F, which Latin-1 has where Windows-1252 has "š" and curly quotes.
    if (at(i) == 0xC2 && at(i + 1) < 0xA0) return true;
    if (at(i) == '?' && i > 0 && absl::ascii_isalpha(at(i - 1)) && absl::ascii_islower(at(i + 1))) {
      return true;
    }
    // No Western word has four such letters in a row.
    if (std::ranges::all_of(std::array{0, 2, 4, 6},
                            [&](int step) { return (at(i + step) | 1) == 0xC3; }))
      return true;
    // What UTF-8's accented letters begin with, when Windows or a Mac misreads them.
    if (absl::StartsWith(rest, "√") && at(i + 3) >= 0x80) return true;
    if (ContainsAny(rest.substr(0, 2), {"Ã", "Â"}) &&
        (after_small_letter || (i == 0 && at(2) >= 0x80)))
      return true;
    if (ContainsAny(rest.substr(0, 2), {"Ã", "Ä", "Å", "Ð"}) &&
        (at(i + 2) == 0xC2 || at(i + 2) == 0xC5))
      return true;
  }
  return false;
}

}  // namespace yearworm::deck
