// The calls by which a host decides who is let in, and with which access token.

#include "services/game/app/calls.h"
#include "services/game/app/submit.h"
#include "services/game/match/identifiers.h"
#include "services/game/match/watch_code.h"

namespace yearworm::game {
namespace {

// `kind` and `content` are what a retry has to repeat.
template <typename AnyCall, typename Action, typename Fill = decltype(kOnlyTheView)>
absl::Status SubmitAction(const std::shared_ptr<AnyCall>& call, absl::string_view kind, int content,
                          const Action& action, const Fill& fill = {}) {
  const Requester requester = AsMember(call->caller);
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(requester, call->request.request_id(), kind, absl::StrCat(content)));
  Submit(call, call->request.match_id(),
         {.requester = requester, .command = {.action = action}, .receipt = receipt}, fill);
  return absl::OkStatus();
}

// The same for an action that issues an access token.
template <typename AnyCall, typename Action>
absl::Status SubmitIssue(const std::shared_ptr<AnyCall>& call, absl::string_view kind,
                         const std::string& content, Action action) {
  const std::optional<std::string> match_id = ParseMatchId(call->request.match_id());
  if (!match_id) return MatchNotFound();
  ASSIGN_OR_RETURN(const std::string secret,
                   SecretRequestId(call->request.request_id(), call->app.shared.scheduler));
  const Requester requester = AsMember(call->caller);
  // Its key is in the same scope as those of joins, since one id would give both the same token.
  ASSIGN_OR_RETURN(const Receipt receipt, ReceiptFor(AsTrusted(call->caller), secret, kind,
                                                     requester.token_hash + content));
  call->response.set_access_token(DeriveAccessToken(*match_id, secret));
  action.token_hash = HashAccessToken(call->response.access_token());
  Submit(call, *match_id,
         {.requester = requester, .command = {.action = action}, .receipt = receipt}, kNewAccessId);
  return absl::OkStatus();
}

}  // namespace

absl::Status ReassignSeat(const CallPtr<v1::ReassignSeatRequest>& call) {
  const v1::ReassignSeatRequest& request = call->request;
  rules::ReassignSeat action{.player_id = request.player_id(), .person_id = request.person_id()};
  if (request.has_seat()) action.seat = request.seat();
  // A player id counts before a seat, and a person before both.
  std::string content = action.player_id != 0 ? absl::StrCat("player ", action.player_id)
                                              : absl::StrCat(action.seat.value_or(-1));
  if (!action.person_id.empty()) {
    RETURN_IF_ERROR(RequireApp(call->caller));
    content = "person " + action.person_id;
  }
  return SubmitIssue(call, "reassign", content, action);
}

absl::Status ReissueHostToken(const CallPtr<v1::ReissueHostTokenRequest>& call) {
  return SubmitIssue(call, "reissue", "", rules::ReissueHostToken{});
}

absl::Status LockMatch(const CallPtr<v1::LockMatchRequest>& call) {
  const bool locked = !call->request.unlock();
  return SubmitAction(call, "lock", locked ? 1 : 0, rules::Lock{locked});
}

absl::Status ChangeJoinCode(const CallPtr<v1::ChangeJoinCodeRequest>& call) {
  return SubmitAction(call, "change code", 0, rules::ChangeJoinCode{},
                      [call](const EncodedUpdate& update, const auto& /*response*/) {
                        call->app.admission.NoteRightCode(call->caller, update.state().join_code);
                      });
}

absl::Status GetWatchCode(const CallPtr<v1::GetWatchCodeRequest>& call) {
  const auto show = [call](const CurrentMatch& current) {
    const rules::State& state = current.match->state();
    if (!rules::IsInCharge(state, current.access_id)) {
      return Refusal(REASON_HOST_ONLY, "Only the host can hand out the watch code.");
    }
    call->response.set_watch_code(WatchCode(call->app.shared.id_key, state));
    call->Finish();
    return absl::OkStatus();
  };
  call->app.matches.Submit(call->request.match_id(),
                           ReadRequest{AsReader(call->caller), Then(call, show)});
  return absl::OkStatus();
}

absl::Status ChangeWatchCode(const CallPtr<v1::ChangeWatchCodeRequest>& call) {
  return SubmitAction(call, "change watch code", 0, rules::ChangeWatchCode{},
                      [call](const EncodedUpdate& update, auto& response) {
                        response.set_watch_code(WatchCode(call->app.shared.id_key, update.state()));
                      });
}

absl::Status RevokeAccess(const CallPtr<v1::RevokeAccessRequest>& call) {
  const int access_id = call->request.access_id();
  return SubmitAction(call, "revoke", access_id, rules::RevokeAccess{access_id});
}

absl::Status TransferHost(const CallPtr<v1::TransferHostRequest>& call) {
  const int access_id = call->request.access_id();
  return SubmitAction(call, "transfer", access_id, rules::TransferHost{access_id});
}

}  // namespace yearworm::game
