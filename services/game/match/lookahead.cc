#include "services/game/match/lookahead.h"

#include <algorithm>

#include "services/game/match/appends.h"

namespace yearworm::game {
void Lookahead::Begin(const MatchCopy& copy, const Append& append, bool grow) {
  if (fingerprint_ != copy.position.fingerprint || append.ends_match()) state_.reset();
  if (!state_ && grow) state_ = std::make_unique<rules::State>(copy.state);
  if (state_) Take(append.row);
}

bool Lookahead::TryToAdd(MatchContext& context, const MatchCopy& copy, absl::Time now,
                         CommandRequest& request, Append& append) {
  const uint64_t key = request.receipt.key;
  const auto has_key = [key](const Row& row) { return key != 0 && row.receipt.key == key; };
  if (copy.receipts.contains(key) || has_key(append.row) ||
      std::ranges::any_of(append.later_rows, has_key)) {
    return false;
  }
  if (rules::NextDeadline(*state_).value_or(absl::InfiniteFuture()) <= now) return false;
  const absl::StatusOr<int> access = copy.Authenticate(request.requester, /*creating=*/false);
  if (!access.ok() || rules::RemovalVersion(*state_, *access)) return false;
  if (!request.requester.trusted) request.command.access_id = *access;
  request.command.supply = nullptr;
  absl::StatusOr<stored::Outcome> outcome = rules::Decide(*state_, request.command, now);
  if (!outcome.ok() || !context.admit_row(request, copy.ownership(), *outcome).ok()) return false;

  Append next = AppendFor({copy.id(), append.last_row().version, fingerprint_}, *state_,
                          *std::move(outcome), context.scheduler.RandomNumber());
  next.row.receipt = request.receipt;
  next.activity.moves = std::holds_alternative<rules::MakeMove>(request.command.action) ? 1 : 0;
  AddLaterRow(std::move(next), append);
  Take(append.later_rows.back());
  return true;
}

void Lookahead::Take(const Row& row) {
  rules::Apply(row.outcome, *state_);
  fingerprint_ = row.fingerprint;
}

}  // namespace yearworm::game
