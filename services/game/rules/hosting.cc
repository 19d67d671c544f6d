#include "services/game/rules/hosting.h"

#include "api/refusal.h"
#include "services/game/rules/legality.h"
#include "services/game/rules/roster.h"
#include "services/game/rules/rules.h"

namespace yearworm::game::rules {
namespace {

absl::Status CheckMayHost(const Draft& draft, int access_id) {
  const State& state = draft.state();
  Obstacle obstacle = state.IsTooLong() ? Obstacle::kMatchTooLong : Obstacle::kNone;
  if (!ActsAsHost(state, access_id)) obstacle = Obstacle::kHostOnly;
  return Explain(obstacle, state, v1::MOVE_KIND_UNSPECIFIED, draft.now());
}

// Refuses an access id that is not that of a guest's working token.
absl::Status CheckGuest(const State& state, int access_id) {
  if (access_id == state.host_access_id) {
    return Refusal(REASON_OWN_TOKEN,
                   "That is the host's own access token. Name another, or reissue this one.");
  }
  if (access_id < 1 || access_id > static_cast<int>(state.token_hashes.size()) ||
      state.token_hashes[access_id - 1].empty() || RemovalVersion(state, access_id)) {
    return Refusal(REASON_ACCESS_NOT_FOUND,
                   "No access token of this match has that id, or it was shut out already.");
  }
  return absl::OkStatus();
}

void MakeHost(Draft& draft, int access_id) {
  draft.AddEvent().mutable_host_changed()->set_access_id(access_id);
  if (!draft.state().finished()) NoteChangeOfSeats(draft, access_id);
}

}  // namespace

absl::Status DecideHosting(Draft& draft, int access_id, const Lock& lock) {
  RETURN_IF_ERROR(CheckMayHost(draft, access_id));
  draft.AddEvent().mutable_lock_changed()->set_locked(lock.locked);
  return absl::OkStatus();
}

absl::Status DecideHosting(Draft& draft, int access_id, const ChangeJoinCode& change) {
  RETURN_IF_ERROR(CheckMayHost(draft, access_id));
  auto& event = *draft.AddEvent().mutable_join_code_changed();
  event.set_join_code(change.join_code);
  event.set_link_code(change.link_code);
  return absl::OkStatus();
}

absl::Status DecideHosting(Draft& draft, int access_id, ChangeWatchCode /*change*/) {
  RETURN_IF_ERROR(CheckMayHost(draft, access_id));
  draft.AddEvent().mutable_watch_code_changed();
  return absl::OkStatus();
}

absl::Status DecideHosting(Draft& draft, int access_id, const RevokeAccess& revoke) {
  RETURN_IF_ERROR(CheckMayHost(draft, access_id));
  RETURN_IF_ERROR(CheckGuest(draft.state(), revoke.access_id));
  draft.AddEvent().mutable_access_revoked()->set_access_id(revoke.access_id);
  return absl::OkStatus();
}

absl::Status DecideHosting(Draft& draft, int access_id, const TransferHost& transfer) {
  RETURN_IF_ERROR(CheckMayHost(draft, access_id));
  RETURN_IF_ERROR(CheckGuest(draft.state(), transfer.access_id));
  MakeHost(draft, transfer.access_id);
  return absl::OkStatus();
}

absl::Status DecideHosting(Draft& draft, int access_id, const ReissueHostToken& reissue) {
  RETURN_IF_ERROR(CheckMayHost(draft, access_id));
  const State& state = draft.state();
  ASSIGN_OR_RETURN(const int heir, Grant(draft, reissue.token_hash, MaxAccessTokens(state)));
  for (Draft::Occupant& occupant : draft.occupants()) {
    if (occupant.access_id == state.host_access_id) HandOver(draft, occupant, heir);
  }
  MakeHost(draft, heir);
  draft.AddEvent().mutable_access_revoked()->set_access_id(state.host_access_id);
  return absl::OkStatus();
}

}  // namespace yearworm::game::rules
