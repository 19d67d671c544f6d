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
  // Whether nothing in the file proves the encoding.
  bool guessed = false;
};

// `encoding` is empty to detect it. Refuses an unknown encoding, and bytes that are not text.
absl::StatusOr<DecodedText> DecodeText(absl::string_view bytes, const std::string& encoding);

// Undoes UTF-8's having been read in a code page and saved again, as in "BeyoncÃ©".
std::string WithoutDoubleEncoding(absl::string_view text);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_ENCODING_H_
