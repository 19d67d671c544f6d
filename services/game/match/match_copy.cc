#include "services/game/match/match_copy.h"

namespace yearworm::game {
size_t MatchCopy::EstimateBytes() const {
  return rules::EstimateBytes(state) + receipts.capacity() * sizeof(Receipts::value_type);
}

void MatchCopy::Apply(const Row& row) {
  rules::Apply(row.outcome, state);
  position.version = row.version;
  position.fingerprint = row.fingerprint;
  if (row.receipt.key != 0) receipts[row.receipt.key] = {row.receipt.digest, row.version};
}

void MatchCopy::SkipTo(const Checkpoint& checkpoint) {
  if (checkpoint.version > position.version && RestoreCheckpoint(checkpoint, state, &receipts)) {
    position.version = checkpoint.version;
    position.fingerprint = checkpoint.fingerprint;
  }
}

absl::StatusOr<int> MatchCopy::Authenticate(const Requester& requester, bool creating) const {
  if (position.version == 0 && !creating) return MatchNotFound();
  if (!requester.app.empty() && requester.app != ownership().app()) return MatchNotFound();
  if (requester.trusted) return 0;
  if (!requester.app.empty()) return rules::kAppAccess;
  const std::optional<int> access = rules::FindAccess(state, requester.token_hash);
  if (!access) return BadToken();
  return *access;
}

const std::string& MatchCopy::MemberOf(const Requester& requester) const {
  if (requester.trusted || !requester.app.empty()) return requester.account;
  const std::optional<int> access = rules::FindAccess(state, requester.token_hash);
  if (!access) return requester.account;
  return rules::TakesPart(state, *access) ? requester.token_hash : id();
}

}  // namespace yearworm::game
