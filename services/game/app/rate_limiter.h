// A token bucket for each caller.
#ifndef YEARWORM_SERVICES_GAME_APP_RATE_LIMITER_H_
#define YEARWORM_SERVICES_GAME_APP_RATE_LIMITER_H_

#include <algorithm>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"

namespace yearworm::game {

// Allows each key `allowance` uses at once, and as many in each `period`; 0 allows any number. Not
// thread-safe. `now` is the time since any fixed moment.
class RateLimiter {
 public:
  explicit RateLimiter(int64_t allowance, absl::Duration period = absl::Minutes(1))
      : allowance_(allowance), period_(period), price_(period / std::max<int64_t>(allowance, 1)) {}

  int64_t allowance() const { return allowance_; }

  // How long `key` has to wait for its next use. Zero if it may go ahead.
  absl::Duration Wait(const std::string& key, absl::Duration now) const {
    const auto debt = paid_off_at_.find(key);
    if (debt == paid_off_at_.end()) return absl::ZeroDuration();
    return std::max(debt->second + price_ - period_ - now, absl::ZeroDuration());
  }

  void Use(const std::string& key, absl::Duration now, int64_t uses = 1) {
    if (allowance_ == 0) return;
    if (paid_off_at_.size() >= kMaxKeys) {
      absl::erase_if(paid_off_at_, [now](const auto& debt) { return debt.second <= now; });
      if (paid_off_at_.size() >= kMaxKeys / 2) paid_off_at_.clear();
    }
    absl::Duration& paid_off_at = paid_off_at_[key];
    paid_off_at = std::max(paid_off_at, now) + price_ * uses;
  }

  // Undoes one Use().
  void Refund(const std::string& key) {
    if (const auto debt = paid_off_at_.find(key); debt != paid_off_at_.end()) {
      debt->second -= price_;
    }
  }

 private:
  static constexpr size_t kMaxKeys = 100'000;

  int64_t allowance_;
  absl::Duration period_;
  absl::Duration price_;
  // When each key's bucket will be full again.
  absl::flat_hash_map<std::string, absl::Duration> paid_off_at_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_RATE_LIMITER_H_
