// Those who watch one match on one replica.
#ifndef YEARWORM_SERVICES_GAME_MATCH_WATCHERS_H_
#define YEARWORM_SERVICES_GAME_MATCH_WATCHERS_H_

#include <memory>
#include <span>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "services/game/match/encoded_update.h"

namespace yearworm::game {

// The latest view of a match, ready to be written.
struct Frame {
  SharedBytes bytes;
  int version = 0;
  rules::Scene scene;
  // See EncodedUpdate::fresh_start().
  bool fresh_start = false;

  Frame() = default;
  Frame(EncodedUpdate& snapshot, rules::Onlooker onlooker)
      : bytes(snapshot.Bytes(/*with_view=*/true, onlooker)),
        version(rules::Version(snapshot.state())),
        scene(rules::SceneOf(snapshot.state())),
        fresh_start(snapshot.fresh_start()) {}
};

// Whether someone who has yet to get the view of `earlier` may get that of `later` in its place. A
// reveal is never skipped.
inline bool GivesWay(const rules::Scene& earlier, const rules::Scene& later) {
  return !earlier.revealed || (later.revealed && later.draw == earlier.draw);
}

class Watcher {
 public:
  virtual ~Watcher() = default;
  // Every committed version in order, or a snapshot where the history has been replaced. In
  // Together, only snapshots.
  virtual void OnUpdate(EncodedUpdate& update) = 0;
  // What a viewer gets in place of updates.
  virtual void OnFrame(const Frame& frame) = 0;
  // No more updates will come. The watcher has been taken off the list already.
  virtual void OnEnd(const absl::Status& why) = 0;
  // The list of those who are away has changed.
  virtual void OnPresence() {}

  // Its key in the Audience. 0 unless it is a viewer.
  uint64_t viewer_number = 0;
};

class Watchers {
 public:
  bool empty() const { return entries_.empty(); }
  size_t size() const { return entries_.size(); }

  // In a full list, the token that has the most streams gives up its newest. Failing that, a
  // spectator gives way to a player, so players can always watch.
  absl::Status Add(const std::shared_ptr<Watcher>& watcher, int access_id,
                   const rules::State& state);
  void Remove(const Watcher& watcher);

  void Publish(EncodedUpdate& update);
  void PublishTo(int access_id, EncodedUpdate& update);
  void PublishPresence();
  void EndAll(const absl::Status& why);

 private:
  struct Entry {
    std::weak_ptr<Watcher> watcher;
    const Watcher* address;
    int access_id;
  };

  // The access id that has to give up a stream for `newcomer`, if any has.
  std::optional<int> ChooseWhoYields(int newcomer, const rules::State& state) const;
  static void ForEach(std::span<const Entry> entries, absl::FunctionRef<void(Watcher&)> tell);

  // By access id, and then oldest first.
  std::vector<Entry> entries_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_WATCHERS_H_
