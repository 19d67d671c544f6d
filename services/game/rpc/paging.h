// What the calls that list things in pages have in common.
#ifndef YEARWORM_SERVICES_GAME_RPC_PAGING_H_
#define YEARWORM_SERVICES_GAME_RPC_PAGING_H_

#include <algorithm>

#include "absl/status/statusor.h"
#include "api/refusal.h"

namespace yearworm::game {

inline absl::Status BadPage() {
  return Refusal(absl::StatusCode::kInvalidArgument, "BAD_PAGE",
                 "The page size is negative, or the page token did not come from this call.");
}

inline absl::StatusOr<int> PageSize(int requested, int most) {
  constexpr int kDefault = 100;
  if (requested < 0) return BadPage();
  return requested == 0 ? kDefault : std::min(requested, most);
}

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_RPC_PAGING_H_
