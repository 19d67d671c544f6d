// Says when a stream of the latest view is to get its next update.
#ifndef YEARWORM_SERVICES_GAME_MATCH_PACER_H_
#define YEARWORM_SERVICES_GAME_MATCH_PACER_H_

#include <functional>
#include <memory>
#include <optional>

#include "services/common/server/scheduler.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// A new scene goes out at once. Any other change does if the last update is a while ago, and
// otherwise together with those that follow it.
class Pacer {
 public:
  // `send` runs only while `owner`, which has this object as a member, is alive.
  Pacer(Scheduler& scheduler, std::weak_ptr<const void> owner, std::function<void()> send)
      : scheduler_(scheduler), owner_(std::move(owner)), send_(std::move(send)) {}

  // The match has changed, and an update goes to so many `watchers`.
  void NoteChange(const rules::Scene& scene, size_t watchers);

  // Drops an update that is waiting for its time.
  void Cancel();

 private:
  void Send();

  Scheduler& scheduler_;
  const std::weak_ptr<const void> owner_;
  const std::function<void()> send_;
  rules::Scene scene_;
  absl::Duration last_sent_ = -absl::InfiniteDuration();
  std::optional<Scheduler::Timer> timer_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_PACER_H_
