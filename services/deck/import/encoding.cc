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

constexpr absl::string_view kByteOrderMark = "\uFEFF";

bool IsKnownEncoding(const std::string& name) {
  UErrorCode error = U_ZERO_ERROR;
  // ICU would look for any other name as a file.
  return IsAscii(name) && !absl::StrContains(name, '\0') &&
         ucnv_countAliases(name.c_str(), &error) > 0 &&
         icu::LocalUConverterPointer(ucnv_open(name.c_str(), &error)).isValid();
}

std::string GuessEncoding(absl::string_view bytes) {
  UErrorCode error = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&error));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<int32_t>(bytes.size()), &error);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &error);
  return match == nullptr ? "UTF-8" : ucsdet_getName(match, &error);
}

bool IsText(absl::string_view start) {
  const size_t controls = std::count_if(start.begin(), start.end(), [](char c) {
    return absl::ascii_iscntrl(c) && !absl::ascii_isspace(c);
  });
  return controls <= 8 + start.size() / 20;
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
  icu::UnicodeString(bytes.data(), static_cast<int32_t>(bytes.size()), decoded.encoding.c_str())
      .toUTF8String(text);

  // Old programs end a file with Ctrl-Z, or pad it with zeros.
  text.erase(text.find_last_not_of(std::string("\0\x1A", 2)) + 1);
  if (!IsText(absl::string_view(text).substr(0, 4096))) {
    return UnreadableFile(absl::StrCat(
        "The file is not text in ", decoded.encoding,
        ". Save the list as CSV, xlsx or JSON, or name its encoding with --encoding."));
  }
  if (absl::StartsWith(text, kByteOrderMark)) text.erase(0, kByteOrderMark.size());
  return decoded;
}

}  // namespace yearworm::deck
