// The calls that find a match by its join code.

#include "services/game/app/calls.h"
#include "services/game/app/submit.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {
namespace {

using PreviewCall = CallPtr<v1::PreviewMatchRequest>;

// Gives `next` the id of the match that has the request's code, which it puts into its plain form.
// Whatever comes of it then counts for or against the caller.
template <typename AnyCall, typename Next>
absl::Status WithMatchOfCode(const std::shared_ptr<AnyCall>& call, const Next& next) {
  HandlerContext& app = call->app;
  const TypedCode typed =
      ParseJoinCode(call->request.join_code(), app.shared.id_key).value_or(TypedCode());
  call->review = [&app, typed, &caller = call->caller](absl::Status& status) {
    // To an app, another app's match does not exist, and so neither does its code.
    if (HasReason(status, REASON_MATCH_NOT_FOUND)) status = rules::JoinCodeNotFound();
    if (HasReason(status, REASON_JOIN_CODE_NOT_FOUND)) {
      app.admission.CountFailedJoin(caller);
      app.join_codes.Forget(typed.code);
    }
    if (status.ok()) app.admission.NoteRightCode(caller, typed.code);
  };
  RETURN_IF_ERROR(app.admission.AdmitJoin(call->caller, typed));
  if (typed.code.empty()) return rules::JoinCodeNotFound();
  if (!app.shared.database_available) return DatabaseUnavailable();
  call->request.set_join_code(typed.code);
  const auto found = [=, &app](const std::string& match_id) -> absl::Status {
    // Again, so that many guesses sent at once gain nothing.
    RETURN_IF_ERROR(app.admission.AdmitJoin(call->caller, typed));
    return match_id.empty() ? rules::JoinCodeNotFound() : next(match_id);
  };
  app.join_codes.Find(call->caller.network, typed.code, Then(call, found));
  return absl::OkStatus();
}

absl::Status ShowPreview(const PreviewCall& call, const CurrentMatch& current) {
  const rules::State& state = current.match->state();
  v1::Match view;
  rules::FillView(state, view);
  if (view.join_code() != call->request.join_code()) return rules::JoinCodeNotFound();
  v1::PreviewMatchResponse& preview = call->response;
  preview.set_match_id(view.match_id());
  preview.set_locked(view.locked());
  if (!view.locked()) {
    *preview.mutable_settings() = view.settings();
    for (const v1::Player& player : view.players()) {
      if (player.departed()) continue;
      preview.add_player_names(player.name());
      if (player.members().empty()) continue;
      v1::TeamPreview& team = *preview.add_teams();
      team.set_name(player.name());
      for (const v1::Member& member : player.members()) team.add_member_names(member.name());
    }
    preview.set_seats(view.has_crowd() ? view.crowd().seats() : preview.player_names_size());
    preview.set_started(rules::IsStarted(state));
    preview.set_finished(view.finished());
    preview.set_free_seats(rules::FreeSeats(state));
  }
  call->Finish();
  return absl::OkStatus();
}

}  // namespace

absl::Status PreviewMatch(const PreviewCall& call) {
  return WithMatchOfCode(call, [call](const std::string& match_id) {
    const auto show = [call](const CurrentMatch& current) { return ShowPreview(call, current); };
    call->app.matches.Submit(match_id, ReadRequest{AsTrusted(call->caller), Then(call, show)});
    return absl::OkStatus();
  });
}

absl::Status JoinMatch(const CallPtr<v1::JoinMatchRequest>& call) {
  Requester requester = AsNewcomer(call->caller);
  if (!call->request.person_ids().empty()) {
    RETURN_IF_ERROR(RequireApp(call->caller));
    requester.app = *call->caller.app();
  }
  ASSIGN_OR_RETURN(const std::string secret,
                   SecretRequestId(call->request.request_id(), call->app.shared.scheduler));
  return WithMatchOfCode(call, [=](const std::string& match_id) -> absl::Status {
    const v1::JoinMatchRequest& request = call->request;
    ASSIGN_OR_RETURN(const Receipt receipt,
                     ReceiptFor(requester, secret, "join", request.SerializeAsString()));
    call->response.set_match_id(match_id);
    call->response.set_access_token(DeriveAccessToken(match_id, secret));
    const rules::Join action{
        .token_hash = HashAccessToken(call->response.access_token()),
        .player_names = {request.player_names().begin(), request.player_names().end()},
        .person_ids = {request.person_ids().begin(), request.person_ids().end()},
        .join_code = request.join_code(),
        .team = request.team()};
    Submit(call, match_id,
           {.requester = requester, .command = {.action = action}, .receipt = receipt},
           kNewAccessId);
    return absl::OkStatus();
  });
}

}  // namespace yearworm::game
