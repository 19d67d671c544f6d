// The calls by which a match is played.

#include "services/game/app/calls.h"
#include "services/game/app/submit.h"

namespace yearworm::game {

absl::Status SubmitMove(const CallPtr<v1::SubmitMoveRequest>& call) {
  const v1::SubmitMoveRequest& request = call->request;
  ASSIGN_OR_RETURN(CommandRequest command,
                   MoveCommand(AsMember(call->caller), request.request_id(), request.move()));
  Submit(call, request.match_id(), std::move(command),
         [](const EncodedUpdate& update, v1::SubmitMoveResponse& response) {
           AddEvents(update.row(), *response.mutable_events());
         });
  return absl::OkStatus();
}

absl::Status UpdateLobby(const CallPtr<v1::UpdateLobbyRequest>& call) {
  const v1::UpdateLobbyRequest& request = call->request;
  const Requester requester = AsMember(call->caller);
  ASSIGN_OR_RETURN(const Receipt receipt, ReceiptFor(requester, request.request_id(), "update",
                                                     request.SerializeAsString()));
  const rules::UpdateLobby action{&request.settings(), &request.update_mask()};
  const auto submit = [=](const absl::Status& refusal) {
    Submit(call, call->request.match_id(),
           {.requester = requester,
            .command = {.action = action},
            .receipt = receipt,
            .refusal_unless_retry = refusal},
           kOnlyTheView);
  };
  if (request.settings().decks().empty()) {
    submit(absl::OkStatus());
    return absl::OkStatus();
  }
  // The deck service is asked only about a change that the rules would accept. One that they would
  // refuse still goes to the match, since it may be a retry.
  const auto check = [=](const CurrentMatch& current) {
    HandlerContext& app = call->app;
    const absl::Status allowed =
        rules::Decide(current.match->state(), {current.access_id, action}, app.shared.Now())
            .status();
    if (allowed.ok()) {
      CheckDecks(app, requester.account, current.match->ownership(), call->request.settings(),
                 submit);
    } else {
      submit(allowed);
    }
    return absl::OkStatus();
  };
  call->app.matches.Submit(request.match_id(),
                           ReadRequest{requester, Then(call, check), /*admits_removed=*/true});
  return absl::OkStatus();
}

absl::Status StartMatch(const CallPtr<v1::StartMatchRequest>& call) {
  const Requester requester = AsMember(call->caller);
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(requester, call->request.request_id(), "start", ""));
  Submit(call, call->request.match_id(),
         {.requester = requester, .command = {.action = rules::Start{}}, .receipt = receipt},
         kOnlyTheView);
  return absl::OkStatus();
}

}  // namespace yearworm::game
