#ifndef YEARWORM_SERVICES_COMMON_TEXT_IS_ONE_OF_H_
#define YEARWORM_SERVICES_COMMON_TEXT_IS_ONE_OF_H_

#include <algorithm>
#include <initializer_list>

#include "absl/strings/match.h"

namespace yearworm {

// Ignores the case of ASCII letters.
inline bool IsOneOf(absl::string_view word, std::initializer_list<absl::string_view> choices) {
  return std::ranges::any_of(
      choices, [word](absl::string_view choice) { return absl::EqualsIgnoreCase(word, choice); });
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_TEXT_IS_ONE_OF_H_
