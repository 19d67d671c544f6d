// One watcher's place in a match: what it has been sent, and what it is to get next.
#ifndef YEARWORM_SERVICES_GAME_MATCH_SUBSCRIPTION_H_
#define YEARWORM_SERVICES_GAME_MATCH_SUBSCRIPTION_H_

#include <list>
#include <memory>
#include <optional>

#include "services/game/match/match_cache.h"
#include "services/game/match/replay.h"

namespace yearworm::game {

// Owned by a shared_ptr. A stream derives from it, and takes updates as fast as its client reads
// them. Updates that the client missed are rebuilt from the log a few at a time, while new ones
// wait in a queue. All that it holds counts against the replica's `stream_bytes`.
class Subscription : public Watcher, public std::enable_shared_from_this<Subscription> {
 public:
  struct Item {
    SharedBytes bytes;
    int version = 0;
    bool snapshot = false;
    // Set in a stream of the latest view.
    std::optional<rules::Scene> scene;
  };

  explicit Subscription(MatchCache& matches) : matches_(matches) {}

  void OnUpdate(EncodedUpdate& update) override;
  void OnFrame(const Frame& frame) override;
  // The first reason stands. What is queued is still given out, if that leaves no gap.
  void OnEnd(const absl::Status& why) override;

 protected:
  // `place` is the stream's among the replica's streams. It stands in for one among the waiting
  // calls, of which a crowd would need thousands, and so is kept until the match has answered.
  void Open(const v1::WatchMatchRequest& request, Requester requester,
            const std::shared_ptr<FairPool::Lease>& place = nullptr);
  // The client is no longer connected. Call it once.
  void Close();

  // The next update, if one is ready. Call it only when the one before has been written.
  std::optional<Item> Take();
  // Whether the subscription has begun, and has given out all that it has.
  bool caught_up() const { return match_ && !behind() && live_.empty(); }
  // How the stream is to end. Unset while there is more to send.
  std::optional<absl::Status> ending() const;
  bool ended() const { return end_.has_value(); }
  int sent_version() const { return sent_version_; }
  // Only when caught up.
  const Connections& connections() const { return match_->connections(); }
  bool sees_who_is_away() const {
    return match_ && rules::MaySeeWhoIsAway(match_->state(), access_id_);
  }
  // Sees to it that the client gets the version that its own move has just made, or a later one.
  void ShowOwnMove(const Accepted& accepted);
  const Requester& requester() const { return requester_; }
  MatchCache& matches() { return matches_; }

  // Called when Take(), caught_up() or ending() may have changed.
  virtual void OnProgress() = 0;

 private:
  bool behind() const { return replay_ || !missed_.empty(); }
  void Begin(const CurrentMatch& current, std::optional<int> after_version);
  void StartFromSnapshot();
  rules::Onlooker onlooker() const { return {access_id_, own_guess_}; }
  void Enqueue(Item item, bool fresh_start, const rules::Scene& scene, bool removed);
  // Ends the subscription after its queue if that has the last that it is to hear of.
  void EndIfOver(const rules::Scene& scene, bool removed);
  // Both end it without what is queued. Abort() also tells the stream.
  void Abort(const absl::Status& why);
  void Drop(const absl::Status& why);
  void DropQueue();
  void RebuildMissed();
  void OnFetched(const absl::Status& status);
  // Brings the lease up to date, or cuts the stream off and returns false.
  bool Charge();

  MatchCache& matches_;
  Requester requester_;
  // Set from the beginning on, even after the end.
  std::shared_ptr<LiveMatch> match_;
  int access_id_ = 0;
  // The one that the stream began with. A restore of the database can change `access_id_`.
  int opening_access_id_ = 0;
  bool with_views_ = true;
  bool await_rematch_ = false;
  bool own_guess_ = false;
  int sent_version_ = 0;
  // That of the last update that was queued, or that the client came with.
  int latest_version_ = 0;
  std::optional<absl::Status> end_;

  // The fingerprint that the client resumed with, until it has been checked.
  std::optional<uint64_t> resumed_fingerprint_;
  // Set while missed updates are still to be rebuilt. They end at `last_missed_version_`, where the
  // live ones take over, so the row there must have the fingerprint that the live match had.
  std::shared_ptr<Replay> replay_;
  int last_missed_version_ = 0;
  std::optional<uint64_t> last_missed_fingerprint_;
  bool rebuilding_ = false;

  // What is to be sent, in this order.
  std::list<Item> missed_;
  std::list<Item> live_;

  FairPool::Lease lease_;
  size_t queued_bytes_ = 0;
  size_t replay_bytes_ = 0;
  size_t bytes_being_written_ = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_SUBSCRIPTION_H_
