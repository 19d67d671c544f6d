// Makes other people's text harmless to a terminal.
#ifndef YEARWORM_CLIENT_TEXT_SAFE_TEXT_H_
#define YEARWORM_CLIENT_TEXT_SAFE_TEXT_H_

#include <string>

#include "absl/strings/string_view.h"

namespace yearworm::client {

// Valid UTF-8 on one line. Control characters, line separators, bidirectional controls and stray
// bytes are spelled out, as in \x1b or \u202e. Applying it twice changes nothing more.
std::string SafeText(absl::string_view text);

// The same, but keeps newlines.
std::string SafeLines(absl::string_view text);

// The inside of a JSON string in which the same characters are escaped, given valid JSON or a piece
// of it. Stray bytes become U+FFFD.
std::string SafeJson(absl::string_view json);

bool IsUtf8(absl::string_view text);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_TEXT_SAFE_TEXT_H_
