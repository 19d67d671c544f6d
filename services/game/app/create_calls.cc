// The calls that make a match.

#include "services/game/app/calls.h"
#include "services/game/app/requests.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {
namespace {

using CreateCall = CallPtr<v1::CreateMatchRequest>;
using RematchCall = CallPtr<v1::CreateRematchRequest>;
using Continuation = std::function<void(const absl::Status& refusal)>;

void CheckRoom(HandlerContext& app, const std::string& account, const LiveQuery& query,
               const Continuation& next) {
  if (query.limit == 0) return next(absl::OkStatus());
  app.shared.directory.CountLiveMatches(
      account, query, [query, next](const absl::StatusOr<LiveMatches>& live) {
        if (!live.ok() || HasRoom(query, *live)) return next(live.status());
        next(Refusal(
            REASON_TOO_MANY_MATCHES,
            absl::StrCat(
                "This app may have at most {limit} unfinished matches.",
                live->all < query.limit
                    ? " Without its secret key, you have your share of them. Finish one first."
                    : ""),
            {{"limit", query.limit}}));
      });
}

// Submits the first command of a match, under the limits on new matches. Only a command that the
// rules would accept is charged or checked any further, and only one that makes a match stays
// charged. The others still go to the match, with their refusal, since they may be retries.
void SubmitFirstCommand(HandlerContext& app, const Caller& caller, const std::string& match_id,
                        const stored::Ownership& ownership, const v1::Settings& settings,
                        CommandRequest command) {
  command.refusal_unless_retry = rules::Decide({}, command.command, app.shared.Now()).status();
  if (command.refusal_unless_retry.ok())
    command.refusal_unless_retry = app.admission.ChargeCreate(caller);
  if (!command.refusal_unless_retry.ok()) return app.matches.Submit(match_id, std::move(command));

  command.done = [=, &app, done = std::move(command.done)](const absl::StatusOr<Accepted>& result) {
    if (!result.ok() || result->update == nullptr) app.admission.RefundCreate(caller);
    done(result);
  };
  const std::string account = command.requester.account;
  if (!ownership.app().empty() && caller.app() == nullptr)
    command.creator = DeriveCreator(app.shared.id_key, account);
  const LiveQuery room{ownership.app(), app.admission.MaxLiveMatches(ownership.app()),
                       command.creator};
  // The two checks run side by side, so that their round trips do not add up.
  const Continuation submit = [&app, match_id, checks_left = std::make_shared<int>(2),
                               checked = std::make_shared<CommandRequest>(std::move(command))](
                                  const absl::Status& refusal) {
    checked->refusal_unless_retry.Update(refusal);
    if (--*checks_left == 0) app.matches.Submit(match_id, std::move(*checked));
  };
  CheckDecks(app, account, ownership, settings, submit);
  CheckRoom(app, account, room, submit);
}

// `source` is what the match's id and the host's token are derived from.
void Create(const CreateCall& call, const stored::Ownership& ownership, const std::string& source,
            const Receipt& receipt) {
  const v1::CreateMatchRequest& request = call->request;
  const std::string match_id = DeriveMatchId(ownership.app(), source);
  call->response.set_match_id(match_id);
  call->response.set_access_token(DeriveAccessToken(match_id, source));
  const rules::Create action{
      .match_id = match_id,
      .token_hash = HashAccessToken(call->response.access_token()),
      .player_names = {request.player_names().begin(), request.player_names().end()},
      .settings = &request.settings(),
      .person_ids = {request.person_ids().begin(), request.person_ids().end()},
      .ownership = ownership,
      .team = request.team(),
      .player_teams = {request.player_teams().begin(), request.player_teams().end()}};
  CommandRequest command{
      .requester = AsNewcomer(call->caller), .command = {.action = action}, .receipt = receipt};
  command.done = WithUpdate(
      command, Finally(call, [call](EncodedUpdate* update, auto& response) {
        call->app.admission.NoteRightCode(call->caller, update->state().join_code);
        call->app.join_codes.Remember(update->state().join_code, update->state().match_id);
        response.set_join_code(update->state().join_code);
        response.set_access_id(update->state().host_access_id);
        call->view = update->View({update->state().host_access_id});
      }));
  SubmitFirstCommand(call->app, call->caller, match_id, ownership, request.settings(),
                     std::move(command));
}

// A rematch takes two rows: its own first one, and then one in the finished match that names it.
// Its id and both receipts are fixed, so whoever asks again, or at the same time, completes the
// same one.
Receipt RematchReceipt(absl::string_view step) { return {ShortHash("rematch", step), 0}; }

absl::Status ShowRematch(const RematchCall& call, const std::string& rematch_id) {
  const auto show = [call](const CurrentMatch& rematch, const auto& /*response*/) {
    rules::AppendView(rematch.match->state(), call->view, {rematch.access_id});
    call->app.admission.NoteRightCode(call->caller, rematch.match->state().join_code);
  };
  call->app.matches.Submit(rematch_id, ReadRequest{AsMember(call->caller), Finally(call, show)});
  return absl::OkStatus();
}

absl::Status NameRematch(const RematchCall& call, const std::string& rematch_id) {
  const auto show = [=](const Accepted&) { return ShowRematch(call, rematch_id); };
  call->app.matches.Submit(call->request.match_id(),
                           CommandRequest{.requester = AsMember(call->caller),
                                          .command = {.action = rules::NameRematch{rematch_id}},
                                          .receipt = RematchReceipt("name"),
                                          .done = Then(call, show)});
  return absl::OkStatus();
}

absl::Status BeginRematch(const RematchCall& call, const CurrentMatch& finished) {
  const std::string& previous_id = finished.match->position().match_id;
  const std::string id = DeriveRematchId(previous_id);
  if (!rules::RematchId(finished.match->state()).empty()) return ShowRematch(call, id);
  RETURN_IF_ERROR(rules::CheckRematch(finished.match->state(), finished.access_id));

  const auto previous = std::make_shared<const rules::State>(finished.match->state());
  const stored::Ownership& ownership = finished.match->ownership();
  const rules::CreateRematch action{
      .match_id = id, .previous = previous.get(), .ownership = ownership};
  // It holds `previous` for the command, which only borrows that.
  const auto name = [call, id, previous](const Accepted&) { return NameRematch(call, id); };
  SubmitFirstCommand(call->app, call->caller, id, ownership, v1::Settings(),
                     {.requester = AsNewcomer(call->caller),
                      .command = {finished.access_id, action},
                      .receipt = RematchReceipt("create"),
                      .basis = finished.match->position(),
                      .done = Then(call, name)});
  return absl::OkStatus();
}

}  // namespace

absl::Status CreateMatch(const CreateCall& call) {
  HandlerContext& app = call->app;
  ASSIGN_OR_RETURN(const stored::Ownership ownership,
                   app.admission.OwnershipFor(call->caller, call->request.group()));
  if (!call->request.person_ids().empty()) {
    RETURN_IF_ERROR(RequireApp(call->caller));
  }
  ASSIGN_OR_RETURN(const std::string secret,
                   SecretRequestId(call->request.request_id(), app.shared.scheduler));
  ASSIGN_OR_RETURN(const Receipt receipt, ReceiptFor(AsTrusted(call->caller), secret, "create",
                                                     call->request.SerializeAsString()));
  if (!app.shared.database_available) return DatabaseUnavailable();
  Create(call, ownership, MixWithKey(app.shared.id_key, secret), receipt);
  return absl::OkStatus();
}

absl::Status CreateRematch(const RematchCall& call) {
  const auto begin = [call](const CurrentMatch& finished) { return BeginRematch(call, finished); };
  call->app.matches.Submit(call->request.match_id(),
                           ReadRequest{AsMember(call->caller), Then(call, begin)});
  return absl::OkStatus();
}

}  // namespace yearworm::game
