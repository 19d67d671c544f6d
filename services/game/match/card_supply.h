// Songs fetched for one match ahead of need. They enter its log with the next command that this
// replica commits.
#ifndef YEARWORM_SERVICES_GAME_MATCH_CARD_SUPPLY_H_
#define YEARWORM_SERVICES_GAME_MATCH_CARD_SUPPLY_H_

#include <functional>
#include <memory>

#include "services/game/match/match_context.h"
#include "services/game/match/match_copy.h"

namespace yearworm::game {

class CardSupply {
 public:
  CardSupply(MatchContext& context, const MatchCopy& copy) : context_(context), copy_(copy) {}

  // Null if there are none.
  const rules::Supply* songs() const { return songs_.get(); }
  bool fetching() const { return fetching_; }
  // How the last fetch ended.
  const absl::Status& result() const { return result_; }

  // Whether the match will need more songs, and none are on their way.
  bool should_fetch() const { return !fetching_ && rules::NextDeal(copy_.state); }
  // `done` must keep this object alive.
  void Fetch(const std::string& payer, std::function<void()> done);
  // Drops the songs, and those on their way: they are no longer the match's next ones.
  void Forget();

  // Call before a row of that time is committed. Now and then, it tells the deck service that the
  // match still needs the songs of its decks as they were at its start.
  void RenewHold(absl::Time time);

 private:
  void Deal(const std::string& payer, const stored::HeardSongs* heard, std::function<void()> done);
  void EndFetch(absl::StatusOr<rules::Supply> supply);

  MatchContext& context_;
  const MatchCopy& copy_;
  std::unique_ptr<rules::Supply> songs_;
  absl::Status result_;
  bool fetching_ = false;
  bool outdated_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_CARD_SUPPLY_H_
