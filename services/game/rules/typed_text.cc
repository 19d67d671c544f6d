#include "services/game/rules/typed_text.h"

#include <unicode/bytestream.h>
#include <unicode/normalizer2.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/game/rules/bounds.h"

namespace yearworm::game::rules {
namespace {

constexpr absl::StatusCode kInvalid = absl::StatusCode::kInvalidArgument;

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
    return Refusal(
        kInvalid, "GUESS_TOO_LONG",
        absl::StrCat("A title or an artist has at most ", kMaxGuessCharacters, " characters."));
  }
  field = Trimmed(field);
  if (!IsPrintable(field)) {
    return Refusal(kInvalid, "BAD_GUESS", "A guess cannot hold control characters.");
  }
  return std::string{field};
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
    return Refusal(kInvalid, "NAME_TOO_LONG",
                   absl::StrCat("A name has at most ", kMaxNameCharacters, " characters."));
  }
  if (!IsPrintable(name)) {
    return Refusal(kInvalid, "BAD_NAME", "A name cannot hold control characters.");
  }
  if (PlayerNameKey(name).empty()) return Refusal(kInvalid, "BAD_NAME", "A name cannot be blank.");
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

absl::StatusOr<v1::Guess> CleanGuess(const v1::Guess& guess) {
  v1::Guess clean;
  ASSIGN_OR_RETURN(*clean.mutable_title(), CleanGuessField(guess.title()));
  ASSIGN_OR_RETURN(*clean.mutable_artist(), CleanGuessField(guess.artist()));
  return clean;
}

}  // namespace yearworm::game::rules
