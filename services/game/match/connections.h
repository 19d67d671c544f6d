// Who follows one match on this replica, and which of its players have lost their connection.
#ifndef YEARWORM_SERVICES_GAME_MATCH_CONNECTIONS_H_
#define YEARWORM_SERVICES_GAME_MATCH_CONNECTIONS_H_

#include <memory>
#include <optional>
#include <vector>

#include "services/game/match/audience.h"
#include "services/game/match/match_context.h"
#include "services/game/match/match_copy.h"
#include "services/game/match/pacer.h"
#include "services/game/match/presence.h"
#include "services/game/match/watchers.h"

namespace yearworm::game {

class LiveMatch;

class Connections {
 public:
  // `owner` has this object as a member.
  Connections(MatchContext& context, const MatchCopy& copy,
              const std::enable_shared_from_this<LiveMatch>& owner)
      : context_(context), copy_(copy), owner_(owner) {}

  absl::Status Subscribe(const std::shared_ptr<Watcher>& watcher, int access_id);
  void Unsubscribe(const Watcher& watcher);
  bool watched() const { return !watchers_.empty() || (audience_ && audience_->size() > 0); }
  // About how many follow the match by its watch code, on all replicas.
  int viewers() const { return audience_ ? audience_->CountAll() : 0; }
  // For a stream of the latest view.
  EncodedUpdate Latest() const {
    return {copy_.state, copy_.position.fingerprint, context_.Now(), viewers()};
  }
  // The uptime at which a watcher last left.
  absl::Duration last_departure() const { return last_departure_; }

  // The copy has just applied the update's row.
  void Publish(EncodedUpdate& update);
  // The copy has been dropped, and PublishSnapshot() or EndWatchers() will follow.
  void HoldBack();
  // The copy has been replaced.
  void PublishSnapshot();
  void EndWatchers(const absl::Status& why);

  // Who is connected: streams on this replica, and what other replicas say of theirs.
  void NoteStreamOpened(int access_id);
  void NoteStreamClosed(int access_id);
  void NotePresence(const PresenceSignal& signal);
  const std::vector<int>& away_access_ids() const { return presence_.away(); }

  // How much this replica wants to hear of other replicas' rows follows from who watches.
  void NoteHeld();
  // Other replicas did not tell of a row, so they may not know that the match is watched here.
  void RepeatInterest();
  void LoseInterestIfUnwatched();

  // For good.
  void Close(const absl::Status& why);

 private:
  void SetInterest(Interest interest);
  void SettlePresence();
  void PublishTogether(const Row& row);
  void ShowAudience(EncodedUpdate& snapshot);
  // Ends the viewers' streams if their code is no longer the match's.
  void CheckWatchCode();
  Audience& audience();
  // Makes `pacer` if it is null.
  void Pace(std::unique_ptr<Pacer>& pacer, size_t watchers, std::function<void()> send);

  MatchContext& context_;
  const MatchCopy& copy_;
  const std::enable_shared_from_this<LiveMatch>& owner_;
  Watchers watchers_;
  // These three are null until they are needed. The first is there while the watchers get only the
  // latest view.
  std::unique_ptr<Pacer> watchers_pacer_;
  std::unique_ptr<Pacer> viewers_pacer_;
  std::shared_ptr<Audience> audience_;
  // What the viewers' code was made from.
  std::string watch_seed_;
  absl::Duration last_departure_;
  Presence presence_;
  std::optional<Scheduler::Timer> presence_timer_;
  Interest interest_ = Interest::kNone;
  bool closed_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_CONNECTIONS_H_
