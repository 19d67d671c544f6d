// Bounds the memory that the calls of one lane hold, and divides it among their callers.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_MEMORY_BUDGET_H_
#define YEARWORM_SERVICES_COMMON_SERVER_MEMORY_BUDGET_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/caller.h"
#include "services/common/fair_pool.h"

namespace yearworm {

// A lane is one kind of work, with threads, a queue and an allowance of memory of its own. So no
// kind can hold up another, and a call that needs no token never waits where a deal does. A lane is
// known by the address of its limits.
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

// Thread-safe. A shared lane is a FairPool, whose owners are accounts, and their members clients.
class MemoryBudget {
  struct Books;

 public:
  // What one call holds. It is given back when destroyed, and may outlive the budget. Thread-safe.
  class Share {
   public:
    Share(std::shared_ptr<Books> books, const Caller& caller);
    Share(const Share&) = delete;
    Share& operator=(const Share&) = delete;
    ~Share();

    // Holds `bytes` from now on, beside the lane's charge for a call. Refuses with OVERLOADED, and
    // changes nothing, if the caller may not have that much more.
    absl::Status Resize(size_t bytes);
    // The same whatever the limits, for memory that is in use already.
    void Force(size_t bytes);

    // Holds nothing, not even the charge for a call, until the next of those two.
    void Release();

   private:
    const std::shared_ptr<Books> books_;
    const bool is_apps_;
    // Guarded by the books' mutex.
    FairPool::Lease lease_;
  };

  explicit MemoryBudget(const LaneLimits& limits);

  // A share that holds `bytes`. Refuses with OVERLOADED.
  absl::StatusOr<std::shared_ptr<Share>> Take(const Caller& caller, size_t bytes);

 private:
  const std::shared_ptr<Books> books_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_MEMORY_BUDGET_H_
