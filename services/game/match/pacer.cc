#include "services/game/match/pacer.h"

#include <algorithm>
#include <utility>

namespace yearworm::game {
namespace {

constexpr absl::Duration kShortestPause = absl::Milliseconds(250);
// So one match's progress takes at most 2,000 writes a second, for its players and for its viewers.
constexpr absl::Duration kPausePerWatcher = absl::Microseconds(500);

}  // namespace

void Pacer::NoteChange(const rules::Scene& scene, size_t watchers) {
  if (std::exchange(scene_, scene) != scene) return Send();
  if (timer_) return;
  const absl::Duration wait =
      last_sent_ + std::max(kShortestPause, watchers * kPausePerWatcher) - scheduler_.Uptime();
  if (wait <= absl::ZeroDuration()) return Send();
  timer_ = scheduler_.After(wait, [this, owner = owner_] {
    if (const auto alive = owner.lock()) {
      timer_.reset();
      Send();
    }
  });
}

void Pacer::Cancel() {
  if (timer_) scheduler_.Cancel(*std::exchange(timer_, std::nullopt));
}

void Pacer::Send() {
  Cancel();
  last_sent_ = scheduler_.Uptime();
  send_();
}

}  // namespace yearworm::game
