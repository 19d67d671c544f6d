#include "services/common/server/memory_budget.h"

#include <mutex>

#include "api/refusal.h"
#include "services/common/server_refusals.h"

namespace yearworm {
struct MemoryBudget::Books {
  explicit Books(const LaneLimits& lane)
      : limits(lane), pool(lane.bytes, /*allowance=*/lane.shared ? 0 : lane.bytes) {}

  const LaneLimits limits;
  std::mutex mutex;
  // Guarded by `mutex`.
  FairPool pool;
};

MemoryBudget::Share::Share(std::shared_ptr<Books> books, const Caller& caller)
    : books_(std::move(books)), is_apps_(caller.app() != nullptr) {
  const std::lock_guard lock(books_->mutex);
  lease_ = books_->pool.Open(AccountOf(caller), caller.client);
}

MemoryBudget::Share::~Share() {
  const std::lock_guard lock(books_->mutex);
  lease_ = {};
}

absl::Status MemoryBudget::Share::Resize(size_t bytes) {
  bytes += books_->limits.bytes_per_call;
  const std::lock_guard lock(books_->mutex);
  const bool past_half = is_apps_ && !books_->limits.shared && bytes > lease_.amount() &&
                         lease_.owner_amount() - lease_.amount() + bytes > books_->limits.bytes / 2;
  return !past_half && lease_.Resize(bytes) ? absl::OkStatus() : Overloaded();
}

void MemoryBudget::Share::Force(size_t bytes) {
  const std::lock_guard lock(books_->mutex);
  lease_.Force(bytes + books_->limits.bytes_per_call);
}

void MemoryBudget::Share::Release() {
  const std::lock_guard lock(books_->mutex);
  lease_.Force(0);
}

MemoryBudget::MemoryBudget(const LaneLimits& limits) : books_(std::make_shared<Books>(limits)) {}

absl::StatusOr<std::shared_ptr<MemoryBudget::Share>> MemoryBudget::Take(const Caller& caller,
                                                                        size_t bytes) {
  auto share = std::make_shared<Share>(books_, caller);
  RETURN_IF_ERROR(share->Resize(bytes));
  return share;
}

}  // namespace yearworm
