#include "services/common/server/memory_budget.h"

#include <mutex>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "api/refusal.h"
#include "services/common/server_refusals.h"

namespace yearworm {

struct MemoryBudget::Books {
  struct Network {
    FairPool clients;
    size_t shares = 0;
  };

  explicit Books(const LaneLimits& lane) : limits(lane), networks(Pool(lane.bytes)) {}

  FairPool Pool(size_t bytes) const { return {bytes, /*allowance=*/limits.shared ? 0 : bytes}; }

  const LaneLimits limits;
  std::mutex mutex;
  // Both are guarded by `mutex`.
  FairPool networks;
  absl::flat_hash_map<std::string, Network> by_network;
};

MemoryBudget::Share::Share(std::shared_ptr<Books> books, const Caller& caller)
    : books_(std::move(books)), network_(AccountOf(caller)) {
  const std::lock_guard lock(books_->mutex);
  auto network = books_->by_network.find(network_);
  if (network == books_->by_network.end()) {
    const size_t bytes =
        books_->limits.bytes / (books_->limits.shared || caller.app() != nullptr ? 2 : 1);
    network = books_->by_network.emplace(network_, Books::Network{books_->Pool(bytes)}).first;
  }
  ++network->second.shares;
  of_lane_ = books_->networks.Open(network_);
  of_network_ = network->second.clients.Open(caller.client);
}

MemoryBudget::Share::~Share() {
  const std::lock_guard lock(books_->mutex);
  of_lane_ = {};
  of_network_ = {};
  const auto network = books_->by_network.find(network_);
  if (--network->second.shares == 0) books_->by_network.erase(network);
}

absl::Status MemoryBudget::Share::Resize(size_t bytes) {
  bytes += books_->limits.bytes_per_call;
  const std::lock_guard lock(books_->mutex);
  const size_t before = of_lane_.amount();
  if (of_lane_.Resize(bytes) && of_network_.Resize(bytes)) return absl::OkStatus();
  of_lane_.Force(before);
  return Overloaded();
}

void MemoryBudget::Share::Force(size_t bytes) {
  bytes += books_->limits.bytes_per_call;
  const std::lock_guard lock(books_->mutex);
  of_lane_.Force(bytes);
  of_network_.Force(bytes);
}

void MemoryBudget::Share::Release() {
  const std::lock_guard lock(books_->mutex);
  of_lane_.Force(0);
  of_network_.Force(0);
}

MemoryBudget::MemoryBudget(const LaneLimits& limits) : books_(std::make_shared<Books>(limits)) {}

absl::StatusOr<std::shared_ptr<MemoryBudget::Share>> MemoryBudget::Take(const Caller& caller,
                                                                        size_t bytes) {
  auto share = std::make_shared<Share>(books_, caller);
  RETURN_IF_ERROR(share->Resize(bytes));
  return share;
}

}  // namespace yearworm
