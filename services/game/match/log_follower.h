// Brings one match's copy up to its log, and tells the watchers of each row on the way.
#ifndef YEARWORM_SERVICES_GAME_MATCH_LOG_FOLLOWER_H_
#define YEARWORM_SERVICES_GAME_MATCH_LOG_FOLLOWER_H_

#include <functional>

#include "services/game/match/card_supply.h"
#include "services/game/match/connections.h"
#include "services/game/match/match_context.h"
#include "services/game/match/match_copy.h"

namespace yearworm::game {

class LogFollower {
 public:
  enum class Progress {
    // The copy has every row that the log had when the read began.
    kCaughtUp,
    kMoreToRead,
    // The copy was dropped, since the log has taken another course.
    kStartedOver,
  };
  using Done = std::function<void(const absl::StatusOr<Progress>&)>;

  LogFollower(MatchContext& context, MatchCopy& copy, CardSupply& supply, Connections& connections)
      : context_(context), copy_(copy), supply_(supply), connections_(connections) {}

  // Takes the next row, however it came to be known. The caller publishes it.
  void Apply(const Row& row);
  // Reads once, while nothing else changes the copy. `done` must keep this object alive. It does
  // not run for a read that ends after Stop().
  void ReadOn(const std::string& payer, Done done);
  void Stop() { stopped_ = true; }

  // Whether the copy is known to lack rows.
  bool loading() const { return loading_ || reloading_; }
  // Whether it was dropped, and is not the one that the watchers know.
  bool reloading() const { return reloading_; }

 private:
  absl::StatusOr<Progress> TakePage(const absl::StatusOr<Page>& page);
  void SkipToCheckpoint(const std::string& payer, Done done);
  void StartOver();
  void FinishReloading();

  MatchContext& context_;
  MatchCopy& copy_;
  CardSupply& supply_;
  Connections& connections_;
  // The last read filled its page, so the log may have more.
  bool loading_ = false;
  // Watchers get a snapshot once the copy is loaded again. It stays set through failed reads, since
  // only the whole new copy tells an erasure from a lost history.
  bool reloading_ = false;
  // How many players the dropped copy knew to be erased.
  int erased_before_reload_ = 0;
  bool stopped_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_LOG_FOLLOWER_H_
