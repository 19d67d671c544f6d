#include "services/deck/import/encoding.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "services/deck/import/refusals.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {
namespace {

constexpr char kWestern[] = "windows-1252";

bool IsKnownEncoding(const std::string& name) {
  UErrorCode error = U_ZERO_ERROR;
  // ICU would look for any other name as a file.
  return IsAscii(name) && !absl::StrContains(name, '\0') &&
         ucnv_countAliases(name.c_str(), &error) > 0 &&
         icu::LocalUConverterPointer(ucnv_open(name.c_str(), &error)).isValid();
}

icu::UnicodeString Decode(absl::string_view bytes, const char* encoding) {
  return {bytes.data(), static_cast<int32_t>(bytes.size()), encoding};
}

std::string GuessEncoding(absl::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&error));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int32_t>(bytes.size()), &error);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &error);
  return match == nullptr ? kWestern : ucsdet_getName(match, &error);
}

bool IsText(absl::string_view start) {
  const size_t controls = std::count_if(start.begin(), start.end(), [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
  return controls <= 8 + start.size() / 20;
}

// Latin-1 has control characters where Windows-1252 has "š" and curly quotes.
icu::UnicodeString WithControlsAsLetters(icu::UnicodeString text) {
  for (int32_t i = 0; i < text.length(); ++i) {
    const char byte = static_cast<char>(text[i]);
    if (text[i] >= 0x80 && text[i] < 0xA0) text.setCharAt(i, Decode({&byte, 1}, kWestern)[0]);
  }
  return text;
}

// "Spaß…" and "CAFÉ’S" are UTF-8 by chance, of characters that no song's name has.
bool IsUnlikely(char16_t c) {
  return (c >= 0x220 && c < 0x2B0 && c != u'ə') || (c >= 0x4C0 && c < 0x5D0) ||
         (c >= 0x700 && c < 0x900);
}

}  // namespace

absl::StatusOr<DecodedText> DecodeText(absl::string_view bytes, const std::string& encoding) {
  if (!encoding.empty() && !IsKnownEncoding(encoding)) {
    return BadImportOption(absl::StrCat("The encoding ", Quoted(encoding),
                                        " is unknown. Give --encoding a name like windows-1251."));
  }
  DecodedText decoded = {.encoding = encoding.empty() ? "UTF-8" : encoding};
  if (encoding.empty() && !(IsUtf8(bytes) && IsText(bytes.substr(0, 4096)))) {
    decoded.encoding = GuessEncoding(bytes);
    decoded.guessed = true;
  }
  std::string& text = decoded.text;
  Decode(bytes, decoded.encoding.c_str()).toUTF8String(text);

  // Old programs end a file with Ctrl-Z, or pad it with zeros.
  text.erase(text.find_last_not_of(std::string("\0\x1A", 2)) + 1);
  if (!IsText(absl::string_view(text).substr(0, 4096))) {
    return UnreadableFile(absl::StrCat(
        "The file is not text in ", decoded.encoding,
        ". Save the list as CSV, xlsx or JSON, or name its encoding with --encoding."));
  }
  for (const absl::string_view mark : {"\uFEFF", "ï»¿", "\uFEFF"}) {
    if (absl::StartsWith(text, mark)) text.erase(0, mark.size());
  }
  return decoded;
}

std::string Mended(absl::string_view text) {
  if (IsAscii(text)) return std::string{text};
  icu::UnicodeString mended = WithControlsAsLetters(icu::UnicodeString::fromUTF8(text));
  // What a Mac makes of the bytes that begin Latin letters and curly quotes.
  const char* misread_as = ContainsAny(text, {"√", "‚Ä"}) ? "macintosh" : kWestern;
  // A name may have been through it twice.
  for (int round = 0; round < 2; ++round) {
    std::string bytes(mended.length(), '\0');
    mended.extract(0, mended.length(), bytes.data(), bytes.size(), misread_as);
    const icu::UnicodeString meant = icu::UnicodeString::fromUTF8(bytes);
    if (!IsUtf8(bytes) || Decode(bytes, misread_as) != mended ||
        std::any_of(meant.getBuffer(), meant.getBuffer() + meant.length(), IsUnlikely)) {
      break;
    }
    mended = WithControlsAsLetters(meant);
  }
  std::string result;
  mended.toUTF8String(result);
  return result;
}

}  // namespace yearworm::deck
