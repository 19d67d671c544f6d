// Turns a text file's bytes into UTF-8. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_ENCODING_H_
#define YEARWORM_SERVICES_DECK_IMPORT_ENCODING_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace yearworm::deck {

struct DecodedText {
  // Valid UTF-8 without a byte order mark.
  std::string text;
  std::string encoding;
  // Whether the encoding is ICU's guess.
  bool guessed = false;
};

// Without an `encoding`, bytes that are not UTF-8 are read as ICU guesses. Refuses an unknown
// encoding, and bytes that are not text.
absl::StatusOr<DecodedText> DecodeText(absl::string_view bytes, const std::string& encoding);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_ENCODING_H_
