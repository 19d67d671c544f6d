// Those who watch one match on one replica.
#ifndef YEARWORM_SERVICES_GAME_MATCH_WATCHERS_H_
#define YEARWORM_SERVICES_GAME_MATCH_WATCHERS_H_

#include <memory>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "services/game/match/encoded_update.h"

namespace yearworm::game {

class Watcher {
 public:
  virtual ~Watcher() = default;
  // Every committed version in order, or a snapshot where the history has been replaced.
  virtual void OnUpdate(EncodedUpdate& update) = 0;
  // No more updates will come. The watcher has been taken off the list already.
  virtual void OnEnd(const absl::Status& why) = 0;
  // The list of those who are away has changed.
  virtual void OnPresence() {}
};

class Watchers {
 public:
  bool empty() const { return entries_.empty(); }

  // In a full list, the token that has the most streams gives up its newest. Failing that, a
  // spectator gives way to a player, so players can always watch.
  absl::Status Add(const std::shared_ptr<Watcher>& watcher, int access_id,
                   const rules::State& state);
  void Remove(const Watcher& watcher);

  void Publish(EncodedUpdate& update);
  void PublishPresence();
  void EndAll(const absl::Status& why);

 private:
  struct Entry {
    std::weak_ptr<Watcher> watcher;
    int access_id;
  };

  // The access id that has to give up a stream for `newcomer`, if any has.
  std::optional<int> ChooseWhoYields(int newcomer, const rules::State& state) const;
  void ForEach(absl::FunctionRef<void(Watcher&)> tell);

  std::vector<Entry> entries_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_WATCHERS_H_
