// Songs fetched for one match ahead of need. They enter its log with the next command that this
// replica commits.
#ifndef YEARWORM_SERVICES_GAME_LIVE_CARD_SUPPLY_H_
#define YEARWORM_SERVICES_GAME_LIVE_CARD_SUPPLY_H_

#include <functional>
#include <memory>

#include "services/game/dealer.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// For the event loop only.
class CardSupply {
 public:
  // Null if there are none.
  const rules::Supply* songs() const { return songs_.get(); }
  bool fetching() const { return fetching_; }
  // How the last fetch ended.
  const absl::Status& result() const { return result_; }

  // Fetches what `state` could take next, if anything, unless a fetch is under way. `done` runs
  // afterwards, and must keep this object alive until then.
  void Fetch(Dealer& dealer, const rules::State& state, std::function<void()> done) {
    if (fetching_) return;
    const std::optional<rules::DealWanted> wanted = rules::NextDeal(state);
    if (!wanted) return;
    fetching_ = true;
    outdated_ = false;
    dealer.Deal(rules::SettingsInForce(state), *wanted,
                [this, done = std::move(done)](absl::StatusOr<rules::Supply> supply) {
                  fetching_ = false;
                  result_ = outdated_ ? absl::OkStatus() : supply.status();
                  if (supply.ok() && !outdated_) {
                    songs_ = std::make_unique<rules::Supply>(*std::move(supply));
                  }
                  done();
                });
  }

  // Drops the songs, and those on their way: they are no longer the match's next ones.
  void Forget() {
    songs_.reset();
    result_ = absl::OkStatus();
    outdated_ = true;
  }

 private:
  std::unique_ptr<rules::Supply> songs_;
  absl::Status result_;
  bool fetching_ = false;
  bool outdated_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LIVE_CARD_SUPPLY_H_
