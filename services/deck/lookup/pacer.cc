#include "services/deck/lookup/pacer.h"

#include <algorithm>

#include "absl/time/clock.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxPauseIntervals = 32;
// No service counts calls over a longer time.
constexpr absl::Duration kMaxPause = absl::Minutes(1);

}  // namespace

bool Pacer::AwaitTurn(const Patience& patience) {
  if (!AwaitOwnTurn(patience)) return false;
  const absl::Duration wait =
      patience.turns.book(service_, interval_, patience.deadline - absl::Now());
  if (wait == absl::InfiniteDuration()) return false;
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, absl::ToChronoNanoseconds(wait), [this] { return stopped_; });
}

bool Pacer::AwaitOwnTurn(const Patience& patience) {
  std::unique_lock lock(mutex_);
  urgent_callers_ += patience.urgent ? 1 : 0;
  bool granted = false;
  while (!stopped_ && !granted) {
    const absl::Time now = absl::Now();
    if (std::max(now, next_turn_) >= patience.deadline) break;
    granted = now >= next_turn_ && (patience.urgent || urgent_callers_ == 0);
    if (granted) {
      next_turn_ = now + interval_;
    } else {
      const absl::Time until = now < next_turn_ ? next_turn_ : patience.deadline;
      changed_.wait_for(lock, absl::ToChronoNanoseconds(std::min(until - now, kMaxPause)));
    }
  }
  urgent_callers_ -= patience.urgent ? 1 : 0;
  changed_.notify_all();
  return granted;
}

void Pacer::OnThrottled(absl::Duration advice, const SharedTurns& turns) {
  std::unique_lock lock(mutex_);
  pause_intervals_ = std::min(2 * pause_intervals_, kMaxPauseIntervals);
  const absl::Duration pause = std::min(std::max(advice, pause_intervals_ * interval_), kMaxPause);
  next_turn_ = std::max(next_turn_, absl::Now() + pause);
  changed_.notify_all();
  lock.unlock();
  turns.pause(service_, pause);
}

void Pacer::OnAnswered() {
  const std::lock_guard lock(mutex_);
  pause_intervals_ = 1;
}

void Pacer::Stop() {
  const std::lock_guard lock(mutex_);
  stopped_ = true;
  changed_.notify_all();
}

bool Pacer::stopped() {
  const std::lock_guard lock(mutex_);
  return stopped_;
}

}  // namespace yearworm::deck
