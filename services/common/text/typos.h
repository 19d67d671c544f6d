// When one name may be a slip of the finger for another. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_TEXT_TYPOS_H_
#define YEARWORM_SERVICES_COMMON_TEXT_TYPOS_H_

#include "absl/strings/string_view.h"

namespace yearworm {

// Short names get no slack: one slip there is usually another song.
inline int SlipsAllowedIn(size_t letters) {
  return letters >= 20 ? 3 : letters >= 10 ? 2 : letters >= 4 ? 1 : 0;
}

// Both are keys, as FoldName() gives them.
bool IsTypoOf(absl::string_view name_key, absl::string_view guess_key);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_TEXT_TYPOS_H_
