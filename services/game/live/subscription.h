// One watcher's place in a match: what it has been sent, and what it is to get next.
#ifndef YEARWORM_SERVICES_GAME_LIVE_SUBSCRIPTION_H_
#define YEARWORM_SERVICES_GAME_LIVE_SUBSCRIPTION_H_

#include <memory>
#include <optional>
#include <vector>

#include "services/game/live/history.h"
#include "services/game/live/match_cache.h"

namespace yearworm::game {

// For the event loop only; owned by a shared_ptr. A transport derives from it and pulls updates as
// fast as its client reads them. Updates that the client missed are read from the log a page at a
// time, while new ones wait in a bounded queue.
class Subscription : public Watcher, public std::enable_shared_from_this<Subscription> {
 public:
  struct Item {
    Encoded bytes;
    int version = 0;
    bool snapshot = false;
  };

  explicit Subscription(MatchCache& matches) : matches_(matches) {}

  void OnUpdate(Publication& update) override;
  // The first reason stands. What is queued is still given out, if that leaves no gap.
  void OnEnd(const absl::Status& why) override;

 protected:
  void Open(const v1::WatchMatchRequest& request, Caller caller);

  // The next update, if one is ready.
  std::optional<Item> Take();
  // Whether the subscription has begun, and has given out all that it has.
  bool caught_up() const { return begun_ && !behind() && waiting_.empty(); }
  // How the stream is to end. Unset while there is more to send.
  std::optional<absl::Status> ending() const;
  bool ended() const { return end_.has_value(); }
  int sent_version() const { return sent_version_; }
  MatchCache& matches() { return matches_; }

  // Called when Take(), caught_up() or ending() may have changed.
  virtual void OnProgress() = 0;

 private:
  bool behind() const { return sent_version_ < joined_.version; }
  void Begin(LiveMatch& match, std::optional<int> after_version);
  void StartFromSnapshot(LiveMatch& match);
  void EndIfOver(const rules::State& state);
  void ReadPage();
  void OnPage(absl::StatusOr<Backlog> page, int through);

  MatchCache& matches_;
  // Set from the beginning on, even after the end.
  std::shared_ptr<LiveMatch> match_;
  bool with_views_ = true;
  bool await_rematch_ = false;
  bool begun_ = false;
  bool reading_page_ = false;
  int sent_version_ = 0;
  // The fingerprint before the next page, where it is known.
  std::optional<uint64_t> expected_fingerprint_;
  // The match's last row when the subscription began. Later ones come through OnUpdate().
  struct {
    int version = 0;
    uint64_t fingerprint = 0;
  } joined_;
  // Newest first.
  std::vector<Encoded> page_;
  std::vector<Item> waiting_;
  std::optional<absl::Status> end_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LIVE_SUBSCRIPTION_H_
