// What the calls that list things in pages have in common.
#ifndef YEARWORM_SERVICES_COMMON_PAGING_H_
#define YEARWORM_SERVICES_COMMON_PAGING_H_

#include <algorithm>

#include "absl/status/statusor.h"
#include "api/refusal.h"

namespace yearworm {

inline absl::Status BadPageToken() {
  return Refusal(REASON_BAD_PAGE_TOKEN, "That page token is not one that this call returned.");
}

// What a request's `page_size` stands for.
inline absl::StatusOr<int> PageSize(int requested, int most = 1000) {
  constexpr int kDefault = 100;
  if (requested < 0) {
    return Refusal(REASON_BAD_PAGE_SIZE, "A page size cannot be negative.");
  }
  return requested == 0 ? kDefault : std::min(requested, most);
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_PAGING_H_
