// A number of things, in words.
#ifndef YEARWORM_CLIENT_TEXT_COUNT_H_
#define YEARWORM_CLIENT_TEXT_COUNT_H_

#include <string>

#include "absl/strings/str_cat.h"

namespace yearworm::client {

// Such as "1 card" or "2 cards".
inline std::string Count(int count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_TEXT_COUNT_H_
