// The clock for time limits and intervals.
#ifndef YEARWORM_SERVICES_COMMON_UPTIME_H_
#define YEARWORM_SERVICES_COMMON_UPTIME_H_

#include <chrono>

#include "absl/time/time.h"

namespace yearworm {

// The time since some fixed moment. It never jumps, and says nothing about the date.
inline absl::Duration Uptime() {
  return absl::FromChrono(std::chrono::steady_clock::now().time_since_epoch());
}

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_UPTIME_H_
