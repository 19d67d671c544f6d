#include "services/game/rules/typed_text.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/uniset.h>
#include <unicode/unistr.h>
#include <unicode/uscript.h>
#include <unicode/uspoof.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_replace.h"
#include "api/refusal.h"
#include "services/game/rules/bounds.h"

namespace yearworm::game::rules {
namespace {

// Negative where the text is not UTF-8.
UChar32 NextCharacter(absl::string_view text, int& offset) {
  UChar32 c = 0;
  U8_NEXT(text.data(), offset, static_cast<int>(text.size()), c);
  return c;
}

absl::string_view Trimmed(absl::string_view text) {
  int begin = -1;
  int end = 0;
  for (int offset = 0; offset < static_cast<int>(text.size());) {
    const int start = offset;
    if (u_isUWhiteSpace(NextCharacter(text, offset))) continue;
    if (begin < 0) begin = start;
    end = offset;
  }
  return begin < 0 ? "" : text.substr(begin, end - begin);
}

bool ReordersText(UChar32 c) {
  return (c >= 0x202A && c <= 0x202E) || (c >= 0x2066 && c <= 0x2069);
}

absl::StatusOr<std::string> CleanGuessField(absl::string_view field) {
  if (!FitsIn(field, kMaxGuessCharacters)) {
    return Refusal(REASON_GUESS_TOO_LONG, "A title or an artist has at most {limit} characters.",
                   {{"limit", kMaxGuessCharacters}});
  }
  field = Trimmed(field);
  if (!IsPrintable(field)) {
    return Refusal(REASON_BAD_GUESS, "A guess cannot hold control characters.");
  }
  return std::string{field};
}

using Characters = std::vector<UChar32>;

// `form` is a function such as icu::Normalizer2::getNFCInstance.
icu::UnicodeString Normalized(const icu::UnicodeString& text,
                              const icu::Normalizer2* (*form)(UErrorCode&)) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* normalizer = form(error);
  return U_FAILURE(error) ? text : normalizer->normalize(text, error);
}

// Besides white space, the symbols that are drawn as an empty cell.
bool LooksLikeSpace(UChar32 c) {
  switch (c) {
    case 0x2800:   // Braille pattern blank
    case 0x303F:   // Ideographic half fill space
    case 0xFFFC:   // Object replacement character
    case 0x13441:  // Egyptian hieroglyph full blank
    case 0x13442:  // Egyptian hieroglyph half blank
    case 0x1D159:  // Musical symbol null notehead
      return true;
    default:
      return u_isUWhiteSpace(c);
  }
}

// Zero-width characters, Hangul fillers, variation selectors and their like.
bool IsInvisible(UChar32 c) {
  constexpr UChar32 kKhitanFiller = 0x16FE4;
  return u_hasBinaryProperty(c, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) ||
         u_charType(c) == U_FORMAT_CHAR || c == kKhitanFiller;
}

bool IsMark(UChar32 c) { return (U_GET_GC_MASK(c) & U_GC_M_MASK) != 0; }

// An accent drawn on top of the same accent, or a dot on top of the dot of an i.
bool HidesBehind(UChar32 c, UChar32 previous) {
  constexpr UChar32 kDotAbove = 0x307;
  return (c == previous && u_charType(c) == U_NON_SPACING_MARK) ||
         (c == kDotAbove && u_hasBinaryProperty(previous, UCHAR_SOFT_DOTTED));
}

Characters CharactersOf(const icu::UnicodeString& text) {
  Characters characters;
  for (int i = 0; i < text.length(); i = text.moveIndex32(i, 1)) {
    characters.push_back(text.char32At(i));
  }
  return characters;
}

std::string Utf8(const icu::UnicodeString& text) {
  std::string bytes;
  text.toUTF8String(bytes);
  absl::RemoveExtraAsciiWhitespace(&bytes);
  return bytes;
}

// The characters that show, with accents apart from their letters, and any blank as a space.
icu::UnicodeString Visible(absl::string_view name) {
  const auto text = icu::UnicodeString::fromUTF8(icu::StringPiece(name.data(), name.size()));
  icu::UnicodeString visible;
  UChar32 previous = ' ';
  for (const UChar32 c : CharactersOf(Normalized(text, icu::Normalizer2::getNFDInstance))) {
    if (IsInvisible(c) || HidesBehind(c, previous)) continue;
    previous = LooksLikeSpace(c) ? ' ' : c;
    visible.append(previous);
  }
  return visible;
}

icu::UnicodeString LookUpShape(UChar32 c) {
  // Only read from here on, which any number of threads may do.
  static const USpoofChecker* const checker = [] {
    UErrorCode error = U_ZERO_ERROR;
    return uspoof_open(&error);
  }();
  icu::UnicodeString character(c);
  // The table has two moons alike, which colour tells apart.
  if (u_hasBinaryProperty(c, UCHAR_EMOJI_PRESENTATION)) return character;
  icu::UnicodeString shape;
  UErrorCode error = U_ZERO_ERROR;
  uspoof_getSkeletonUnicodeString(checker, 0, character, shape, &error);
  if (U_FAILURE(error)) return character;
  // The table reads m as rn, but Amie is not Arnie.
  return shape == icu::UnicodeString(u"rn") ? icu::UnicodeString(u"m") : shape;
}

// The character or characters that stand for `c` and all its look-alikes.
icu::UnicodeString ShapeOf(UChar32 c) {
  // Normalising makes long runs of the same few characters, and ICU is slow to look one up.
  thread_local std::array<std::pair<UChar32, icu::UnicodeString>, 512> recent;
  auto& [character, shape] = recent[c % recent.size()];
  if (std::exchange(character, c) != c) shape = LookUpShape(c);
  return shape;
}

icu::UnicodeString Shapes(const icu::UnicodeString& text, bool keep_ascii) {
  icu::UnicodeString shapes;
  for (const UChar32 c : CharactersOf(Normalized(text, icu::Normalizer2::getNFDInstance))) {
    shapes.append(keep_ascii && c < 0x80 ? icu::UnicodeString(c) : ShapeOf(c));
  }
  return shapes;
}

// The table is made for addresses, and errs toward caution: it has Thai ด and ต alike, Hebrew ו and
// ן, and Chinese 土 and 士. Between two names in such a script, only the letters count. Latin and
// Cyrillic are left out, because they do have twins, such as I and l.
std::optional<int> ScriptOfPlainName(const icu::UnicodeString& name) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::UnicodeSet* everyday = uspoof_getRecommendedUnicodeSet(&error);
  if (U_FAILURE(error)) return std::nullopt;
  std::optional<int> only;
  for (const UChar32 c : CharactersOf(name)) {
    const UScriptCode script = uscript_getScript(c, &error);
    if (script == USCRIPT_COMMON || script == USCRIPT_INHERITED) continue;
    if (script == USCRIPT_LATIN || script == USCRIPT_CYRILLIC || !everyday->contains(c) ||
        only.value_or(script) != script) {
      return std::nullopt;
    }
    only = script;
  }
  return only;
}

// `name` with its letters as they are, and the shapes of its digits and punctuation.
std::string LettersOfPlainName(const icu::UnicodeString& name) {
  icu::UnicodeString letters;
  for (const UChar32 c : CharactersOf(name)) {
    letters.append(u_isalpha(c) || IsMark(c) ? icu::UnicodeString(c) : ShapeOf(c));
  }
  // Persian and Urdu have their own kaf, yeh and heh, which inside a word look like the Arabic.
  return absl::StrReplaceAll(Utf8(letters), {{"\u06A9", "\u0643"},
                                             {"\u06CC", "\u064A"},
                                             {"\u0649", "\u064A"},
                                             {"\u06C1", "\u0647"},
                                             {"\u06BE", "\u0647"},
                                             {"\u06D5", "\u0647"}});
}

}  // namespace

bool FitsIn(absl::string_view text, int limit) {
  if (text.size() > static_cast<size_t>(limit) * U8_MAX_LENGTH) return false;
  return std::count_if(text.begin(), text.end(), [](char c) { return !U8_IS_TRAIL(c); }) <= limit;
}

bool IsPrintable(absl::string_view text) {
  for (int offset = 0; offset < static_cast<int>(text.size());) {
    const UChar32 c = NextCharacter(text, offset);
    if (c < 0 || ReordersText(c)) return false;
    if ((U_GET_GC_MASK(c) & (U_GC_CC_MASK | U_GC_ZL_MASK | U_GC_ZP_MASK)) != 0) return false;
  }
  return true;
}

absl::StatusOr<std::string> CleanPlayerName(absl::string_view name) {
  if (FitsIn(name, kMaxGuessCharacters)) name = Trimmed(name);
  if (!FitsIn(name, kMaxNameCharacters)) {
    return Refusal(REASON_NAME_TOO_LONG, "A name has at most {limit} characters.",
                   {{"limit", kMaxNameCharacters}});
  }
  if (!IsPrintable(name)) {
    return Refusal(REASON_BAD_NAME, "A name cannot hold control characters.");
  }
  if (PlayerNameKey(name).empty()) return Refusal(REASON_BAD_NAME, "A name cannot be blank.");
  return std::string{name};
}

std::string PlayerNameKey(absl::string_view name) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* fold = icu::Normalizer2::getNFKCCasefoldInstance(error);
  if (U_FAILURE(error)) return absl::AsciiStrToLower(name);
  std::string key;
  icu::StringByteSink<std::string> sink(&key);
  fold->normalizeUTF8(0, icu::StringPiece(name.data(), name.size()), sink, nullptr, error);
  absl::RemoveExtraAsciiWhitespace(&key);
  return key;
}

NameLook::NameLook(absl::string_view name) : key_(PlayerNameKey(name)) {
  // Only ligatures of whole phrases unfold to so much. No ordinary name looks like such a one.
  constexpr size_t kLongestComparedKey = 256;
  if (key_.size() > kLongestComparedKey) {
    shapes_ = caseless_shapes_ = key_;
    blank_ = false;
    return;
  }
  const icu::UnicodeString visible = Visible(name);
  // Undoing width and style can turn a character into one that has look-alikes, and the reverse.
  const icu::UnicodeString shapes = Shapes(visible, /*keep_ascii=*/false);
  shapes_ = Utf8(Shapes(Normalized(shapes, icu::Normalizer2::getNFKCInstance),
                        /*keep_ascii=*/false));
  // ASCII is kept, or the 1 of "Team 1" would be taken for the small L of "Team L".
  const icu::UnicodeString caseless =
      Normalized(visible, icu::Normalizer2::getNFKCCasefoldInstance);
  caseless_shapes_ = Utf8(Shapes(caseless, /*keep_ascii=*/true));
  script_ = ScriptOfPlainName(caseless);
  if (script_) letters_ = LettersOfPlainName(caseless);
  for (const UChar32 c : CharactersOf(visible)) blank_ &= c == ' ' || IsMark(c);
}

bool NameLook::Resembles(const NameLook& other) const {
  if (key_ == other.key_) return true;
  if (script_ && script_ == other.script_) return letters_ == other.letters_;
  return shapes_ == other.shapes_ || caseless_shapes_ == other.caseless_shapes_;
}

absl::StatusOr<v1::Guess> CleanGuess(const v1::Guess& guess) {
  v1::Guess clean;
  ASSIGN_OR_RETURN(*clean.mutable_title(), CleanGuessField(guess.title()));
  ASSIGN_OR_RETURN(*clean.mutable_artist(), CleanGuessField(guess.artist()));
  return clean;
}

}  // namespace yearworm::game::rules
