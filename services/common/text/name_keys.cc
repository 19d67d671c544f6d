// The folding half of song_names.h.
#include <unicode/normalizer2.h>
#include <unicode/translit.h>
#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <memory>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/ascii.h"
#include "services/common/text/song_names.h"

namespace yearworm {
namespace {

using Characters = std::u32string;

bool IsAscii(absl::string_view text) {
  return std::all_of(text.begin(), text.end(), [](char c) { return absl::ascii_isascii(c); });
}

// Marks that spell a syllable, such as Japanese voicing marks and Indic vowels, are not accents.
bool IsAccent(UChar32 c) {
  constexpr UChar32 kArabicTatweel = 0x0640;
  if (c == kArabicTatweel) return true;
  if (u_charType(c) != U_NON_SPACING_MARK) return false;
  const UBlockCode block = ublock_getCode(c);
  return block == UBLOCK_COMBINING_DIACRITICAL_MARKS || block == UBLOCK_HEBREW ||
         block == UBLOCK_ARABIC || block == UBLOCK_COMBINING_MARKS_FOR_SYMBOLS;
}

bool IsWordCharacter(char32_t c) {
  if (c < 0x80) return absl::ascii_isalnum(c);
  // Unicode counts the apostrophes of this block as letters.
  if (ublock_getCode(c) == UBLOCK_SPACING_MODIFIER_LETTERS) return false;
  return (U_GET_GC_MASK(c) & (U_GC_L_MASK | U_GC_N_MASK | U_GC_M_MASK)) != 0;
}

// The plain spellings of Latin letters that have no accent to take off, such as "ø" and "æ".
const absl::flat_hash_map<UChar32, Characters>& PlainLatinLetters() {
  static const auto* const letters = [] {
    auto* table = new absl::flat_hash_map<UChar32, Characters>;
    UErrorCode error = U_ZERO_ERROR;
    const std::unique_ptr<icu::Transliterator> to_ascii(
        icu::Transliterator::createInstance("Latin-ASCII", UTRANS_FORWARD, error));
    constexpr UChar32 kEndOfLatinBlocks = 0x02B0;
    for (UChar32 c = 0x80; to_ascii != nullptr && c < kEndOfLatinBlocks; ++c) {
      if (!u_islower(c) || uscript_getScript(c, &error) != USCRIPT_LATIN) continue;
      icu::UnicodeString plain(c);
      to_ascii->transliterate(plain);
      plain.foldCase();
      (*table)[c].assign(plain.getBuffer(), plain.getBuffer() + plain.length());
    }
    return table;
  }();
  return *letters;
}

// Undoes the reading of UTF-8 as Windows-1252, which turns "é" into "Ã©".
icu::UnicodeString WithoutMojibake(const icu::UnicodeString& text) {
  const bool suspect = text.indexOf(u'Ã') >= 0 || text.indexOf(u'Â') >= 0 ||
                       text.indexOf(icu::UnicodeString(u"â€")) >= 0;
  if (!suspect) return text;
  std::string bytes(text.length(), '\0');
  text.extract(0, text.length(), bytes.data(), bytes.size(), "windows-1252");
  icu::UnicodeString repaired = icu::UnicodeString::fromUTF8(bytes);
  constexpr char16_t kNotWindows1252 = 0x1A;
  constexpr char16_t kNotUtf8 = 0xFFFD;
  if (repaired.indexOf(kNotWindows1252) >= 0 || repaired.indexOf(kNotUtf8) >= 0) return text;
  return repaired;
}

// The name in lower case, without accents or compatibility forms.
Characters Plain(absl::string_view name) {
  Characters plain;
  plain.reserve(name.size());
  if (IsAscii(name)) {
    for (const char c : name) plain.push_back(absl::ascii_tolower(c));
    return plain;
  }
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* fold = icu::Normalizer2::getNFKCCasefoldInstance(error);
  const icu::Normalizer2* decompose = icu::Normalizer2::getNFDInstance(error);
  icu::UnicodeString text =
      WithoutMojibake(icu::UnicodeString::fromUTF8(icu::StringPiece(name.data(), name.size())));
  if (U_SUCCESS(error)) text = decompose->normalize(fold->normalize(text, error), error);
  for (int i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    const UChar32 c = text.char32At(i);
    if (IsAccent(c)) continue;
    if (c >= 0x80 && uscript_getScript(c, &error) == USCRIPT_LATIN) {
      const auto letter = PlainLatinLetters().find(c);
      if (letter != PlainLatinLetters().end()) {
        plain += letter->second;
        continue;
      }
    }
    plain.push_back(c);
  }
  return plain;
}

void Append(char32_t c, std::string& text) {
  char bytes[U8_MAX_LENGTH];
  int length = 0;
  U8_APPEND_UNSAFE(bytes, length, c);
  text.append(bytes, length);
}

// What a symbol says aloud: "&" as in "Hall & Oates", "!" as in "P!nk", "$" as in "Ke$ha".
absl::string_view Spoken(const Characters& name, size_t index) {
  const bool after_letter = index > 0 && u_isalpha(name[index - 1]);
  const bool before_letter = index + 1 < name.size() && u_isalpha(name[index + 1]);
  switch (name[index]) {
    case '&':
    case '+':
      return "and";
    case '!':
      return after_letter && before_letter ? "i" : "";
    case '$':
      return after_letter || before_letter ? "s" : "";
    default:
      return "";
  }
}

enum class Symbols { kSilent, kSpoken, kSpokenAndAsterisks };

struct Key {
  std::string text;
  bool has_article = false;

  std::string WithoutArticle() const { return has_article ? text.substr(3) : text; }
};

Key MakeKey(const Characters& name, Symbols symbols) {
  Key key;
  if (std::none_of(name.begin(), name.end(), IsWordCharacter)) {
    for (const char32_t c : name) {
      if (!u_isUWhiteSpace(c)) Append(c, key.text);
    }
    return key;
  }
  bool in_word = false;
  std::optional<size_t> first_word_size;
  for (size_t i = 0; i < name.size(); ++i) {
    const char32_t c = name[i];
    in_word =
        IsWordCharacter(c) || (in_word && c == '*' && symbols == Symbols::kSpokenAndAsterisks);
    if (in_word) {
      Append(c, key.text);
      continue;
    }
    if (!first_word_size && !key.text.empty()) first_word_size = key.text.size();
    if (symbols == Symbols::kSilent) continue;
    const absl::string_view word = Spoken(name, i);
    key.text.append(word.data(), word.size());
  }
  key.has_article = first_word_size == 3 && key.text.size() > 3 && key.text.starts_with("the");
  return key;
}

}  // namespace

std::string FoldName(absl::string_view name) {
  return MakeKey(Plain(name), Symbols::kSpoken).WithoutArticle();
}

std::vector<std::string> NameKeys(absl::string_view name) {
  const Characters plain = Plain(name);
  std::vector<std::string> keys;
  const auto add = [&keys](std::string key) {
    if (key.empty() || std::find(keys.begin(), keys.end(), key) != keys.end()) return;
    keys.push_back(std::move(key));
  };
  for (const Symbols symbols : {Symbols::kSpoken, Symbols::kSilent}) {
    const Key key = MakeKey(plain, symbols);
    add(key.WithoutArticle());
    add(key.text);
    if (plain.find_first_of(U"&+!$") == Characters::npos) break;
  }
  return keys;
}

std::string CensoredKey(absl::string_view name) {
  if (name.find('*') == absl::string_view::npos) return "";
  const Characters plain = Plain(name);
  std::string key = MakeKey(plain, Symbols::kSpokenAndAsterisks).WithoutArticle();
  return key == MakeKey(plain, Symbols::kSpoken).WithoutArticle() ? "" : key;
}

}  // namespace yearworm
