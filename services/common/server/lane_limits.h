// A lane is one kind of work, with threads, a queue and an allowance of memory of its own. So no
// kind can hold up another, and a call that needs no token never waits where a deal does.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_LANE_LIMITS_H_
#define YEARWORM_SERVICES_COMMON_SERVER_LANE_LIMITS_H_

#include <cstddef>

namespace yearworm {

// A lane is known by the address of its limits.
struct LaneLimits {
  // 0: its calls run on the event loop.
  int threads = 0;
  // For requests that are arriving or waiting, and responses that are not yet sent.
  size_t bytes = 0;
  // What a call is charged on top of those, which also bounds the number of calls.
  size_t bytes_per_call = 0;
  // Whether each network and each client gets only a share of `bytes`. Where one request can need
  // more than such a share, the admin may use all, and each app half.
  bool shared = true;
};

// The transport's own state for a call.
inline constexpr size_t kCallBytes = size_t{16} << 10;
// The same, and the 64 KiB that HTTP/2 lets a caller send unasked.
inline constexpr size_t kUnreadCallBytes = size_t{80} << 10;

// It holds a call while its request arrives, and while its response leaves. In between, a function
// on the loop keeps to the pools of its own service.
inline constexpr LaneLimits kLoopLane = {.bytes = size_t{256} << 20,
                                         .bytes_per_call = size_t{4} << 10};

// For the streams of health and reflection. The charge covers a description of the whole API.
inline constexpr LaneLimits kStandardStreamsLane = {.bytes = size_t{32} << 20,
                                                    .bytes_per_call = 2 * kUnreadCallBytes};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_LANE_LIMITS_H_
