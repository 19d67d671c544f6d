// Bounds the memory that the calls of one lane hold, and divides it among their callers.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_MEMORY_BUDGET_H_
#define YEARWORM_SERVICES_COMMON_SERVER_MEMORY_BUDGET_H_

#include <cstddef>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/caller.h"
#include "services/common/fair_pool.h"
#include "services/common/server/lane_limits.h"

namespace yearworm {

// Thread-safe. In a shared lane, one network gets at most half of the bytes, and one client three
// quarters of that. Each gets less as others take theirs, by FairPool's rule.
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
    const std::string network_;
    // Both are guarded by the books' mutex.
    FairPool::Lease of_lane_;
    FairPool::Lease of_network_;
  };

  explicit MemoryBudget(const LaneLimits& limits);

  // A share that holds `bytes`. Refuses with OVERLOADED.
  absl::StatusOr<std::shared_ptr<Share>> Take(const Caller& caller, size_t bytes);

 private:
  const std::shared_ptr<Books> books_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_MEMORY_BUDGET_H_
