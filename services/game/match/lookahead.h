// Lets many commands of one match share a commit.
#ifndef YEARWORM_SERVICES_GAME_MATCH_LOOKAHEAD_H_
#define YEARWORM_SERVICES_GAME_MATCH_LOOKAHEAD_H_

#include <memory>

#include "services/game/match/match_context.h"
#include "services/game/match/match_copy.h"

namespace yearworm::game {

// It has a second state, which nobody sees. That takes each row as it is decided, so the next
// command is judged on the rows before it. After a commit that failed, it is copied anew.
class Lookahead {
 public:
  // Call it with the first row of each commit. Unless the commit is to `grow`, it only keeps a
  // state that it has in step.
  void Begin(const MatchCopy& copy, const Append& append, bool grow);

  // Adds the row of `request` to `append`, if that is a new command which is accepted. Anything
  // else is answered later, from rows that are committed.
  bool TryToAdd(MatchContext& context, const MatchCopy& copy, absl::Time now,
                CommandRequest& request, Append& append);

  size_t EstimateBytes() const { return state_ ? rules::EstimateBytes(*state_) : 0; }

 private:
  void Take(const Row& row);

  std::unique_ptr<rules::State> state_;
  // That of the last row that it has taken.
  uint64_t fingerprint_ = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_LOOKAHEAD_H_
