#include "client/text/safe_text.h"

#include <unicode/utf8.h>

#include "absl/strings/str_format.h"

namespace yearworm::client {
namespace {

// Calls `visit` with each character and its bytes. A sequence that is not UTF-8 is negative.
template <typename Visit>
void ForEachCharacter(absl::string_view text, Visit visit) {
  const auto* bytes = reinterpret_cast<const uint8_t*>(text.data());
  for (size_t next = 0; next < text.size();) {
    const size_t start = next;
    UChar32 character = 0;
    U8_NEXT(bytes, next, text.size(), character);  // NOLINT: ICU's macro.
    visit(character, text.substr(start, next - start));
  }
}

bool ActsOnTerminal(UChar32 c) {
  const bool control = c < 0x20 || (c >= 0x7f && c <= 0x9f);
  const bool separator = c == 0x2028 || c == 0x2029;
  const bool bidirectional = c == 0x61c || c == 0x200e || c == 0x200f ||
                             (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return control || separator || bidirectional;
}

std::string SpellOut(absl::string_view text, bool keep_newlines) {
  std::string safe;
  ForEachCharacter(text, [&](UChar32 character, absl::string_view bytes) {
    if (!ActsOnTerminal(character) || (keep_newlines && character == '\n')) {
      safe.append(bytes.data(), bytes.size());
    } else if (character >= 0x80) {
      absl::StrAppendFormat(&safe, "\\u%04x", character);
    } else {
      for (const char byte : bytes) {
        absl::StrAppendFormat(&safe, "\\x%02x", static_cast<uint8_t>(byte));
      }
    }
  });
  return safe;
}

}  // namespace

std::string SafeText(absl::string_view text) { return SpellOut(text, /*keep_newlines=*/false); }

std::string SafeLines(absl::string_view text) { return SpellOut(text, /*keep_newlines=*/true); }

std::string SafeJson(absl::string_view json) {
  std::string safe;
  ForEachCharacter(json, [&](UChar32 character, absl::string_view bytes) {
    if (ActsOnTerminal(character)) {
      absl::StrAppendFormat(&safe, "\\u%04x", character < 0 ? 0xfffd : character);
    } else {
      safe.append(bytes.data(), bytes.size());
    }
  });
  return safe;
}

bool IsUtf8(absl::string_view text) {
  bool valid = true;
  ForEachCharacter(text, [&](UChar32 character, absl::string_view) { valid &= character >= 0; });
  return valid;
}

}  // namespace yearworm::client
