// What one replica has made of a match's rows so far. It may be behind the log at any moment.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_COPY_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_COPY_H_

#include <string>

#include "services/game/match/checkpoints.h"
#include "services/game/match/match_request.h"

namespace yearworm::game {

struct MatchCopy {
  // Version 0 until the first row is applied.
  Position position;
  rules::State state;
  Receipts receipts;

  const std::string& id() const { return position.match_id; }
  const stored::Ownership& ownership() const { return rules::OwnershipOf(state); }
  size_t EstimateBytes() const;

  // `row` is the next one.
  void Apply(const Row& row);
  // Does nothing if the checkpoint is damaged, or is not ahead of the copy.
  void SkipTo(const Checkpoint& checkpoint);

  // The requester's access id: see CurrentMatch. Only a command that is `creating` may find no
  // match.
  absl::StatusOr<int> Authenticate(const Requester& requester, bool creating) const;
  // Who the requester is among those who share an account. Each player counts as one, and a match's
  // spectators as one together. Anyone else is the account itself.
  const std::string& MemberOf(const Requester& requester) const;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_COPY_H_
