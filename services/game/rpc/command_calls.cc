// The calls that change a match.

#include "api/refusal.h"
#include "services/game/identifiers.h"
#include "services/game/live/history.h"
#include "services/game/log/directory.h"
#include "services/game/rpc/unary_call.h"

namespace yearworm::game {
namespace {

using CreateCall = UnaryCall<v1::CreateMatchRequest, v1::CreateMatchResponse>;
using JoinCall = UnaryCall<v1::JoinMatchRequest, v1::JoinMatchResponse>;
using UpdateLobbyCall = UnaryCall<v1::UpdateLobbyRequest, v1::UpdateLobbyResponse>;
using StartCall = UnaryCall<v1::StartMatchRequest, v1::StartMatchResponse>;
using MoveCall = UnaryCall<v1::SubmitMoveRequest, v1::SubmitMoveResponse>;
using ReassignCall = UnaryCall<v1::ReassignSeatRequest, v1::ReassignSeatResponse>;
using RematchCall = UnaryCall<v1::CreateRematchRequest, v1::CreateRematchResponse>;

using Continuation = std::function<void(const absl::Status& veto)>;

const Caller& Trusted() {
  static const Caller caller{.trusted = true};
  return caller;
}

// Runs a command, and gives `done` its update with the view. A retry gets the first one.
void Submit(Edge& edge, const std::string& match_id, CommandRequest request,
            std::function<void(absl::StatusOr<v1::Update>)> done) {
  request.done = [&edge, match_id, done = std::move(done)](const absl::StatusOr<Accepted>& result) {
    if (!result.ok()) return done(result.status());
    if (result->row == nullptr) {
      return edge.matches.context().store.Run(
          [match_id, version = result->version](Connection& connection) {
            return ReadUpdate(connection, match_id, version);
          },
          done);
    }
    v1::Update update;
    FillUpdate(*result->row, update);
    rules::FillView(*result->state, *update.mutable_match());
    done(std::move(update));
  };
  edge.matches.Submit(match_id, std::move(request));
}

// Finishes `call` with the view of an update, after `fill` has added the rest.
template <typename Call, typename Fill>
auto Answer(Call& call, Fill fill) {
  return [&call, fill](absl::StatusOr<v1::Update> update) {
    if (update.ok()) {
      call.response.mutable_match()->Swap(update->mutable_match());
      fill(*update);
    }
    call.Finish(update.status());
  };
}

// The access id of the token that a join or a reassignment made.
int NewAccessId(const v1::Update& update) {
  for (const v1::Event& event : update.events()) {
    if (event.has_player_joined()) return event.player_joined().access_id();
    if (event.has_spectator_joined()) return event.spectator_joined().access_id();
    if (event.has_seat_reassigned()) return event.seat_reassigned().access_id();
  }
  return 0;
}

// Reports a misspelt deck when it is chosen, and not only at the start.
void CheckDecks(Edge& edge, const v1::Settings& settings, const Continuation& next) {
  if (settings.decks().empty()) return next(absl::OkStatus());
  edge.matches.context().dealer.CheckDecks(settings, next);
}

void CheckRoomFor(Edge& edge, const std::string& app, const Continuation& next) {
  const int limit = edge.gate.MaxLiveMatches(app);
  if (limit == 0) return next(absl::OkStatus());
  edge.matches.context().store.Run(
      [app, limit](Connection& connection) { return CountLiveMatches(connection, app, limit); },
      [next, limit](const absl::StatusOr<int>& live) {
        if (!live.ok() || *live < limit) return next(live.status());
        next(Refusal(absl::StatusCode::kResourceExhausted, "TOO_MANY_MATCHES",
                     absl::StrCat("This app may have at most ", limit, " unfinished matches.")));
      });
}

absl::Status CreateMatch(Edge& edge, CreateCall& call) {
  const v1::CreateMatchRequest& request = call.request;
  ASSIGN_OR_RETURN(const std::string app, edge.gate.IdentifyApp(call.context));
  ASSIGN_OR_RETURN(const std::string secret, SecretRequestId(request.request_id()));
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(Trusted(), secret, "create", request.SerializeAsString()));
  RETURN_IF_ERROR(edge.gate.AdmitCreate(call.context, app));
  call.response.set_match_id(DeriveMatchId(app, secret));
  call.response.set_access_token(DeriveAccessToken(call.response.match_id(), secret));

  const auto create = [&edge, &call, app, receipt](const absl::Status& veto) {
    const rules::Create action{
        .match_id = call.response.match_id(),
        .token_hash = HashAccessToken(call.response.access_token()),
        .player_names = {call.request.player_names().begin(), call.request.player_names().end()},
        .settings = &call.request.settings()};
    Submit(edge, action.match_id,
           {.caller = Trusted(),
            .command = {.action = action},
            .receipt = receipt,
            .creating_app = app,
            .veto = veto},
           Answer(call, [&call](const v1::Update&) {
             call.response.set_join_code(call.response.match().join_code());
             call.response.set_access_id(call.response.match().host_access_id());
           }));
  };
  CheckRoomFor(edge, app, [&edge, &call, create](const absl::Status& veto) {
    if (!veto.ok()) return create(veto);
    CheckDecks(edge, call.request.settings(), create);
  });
  return absl::OkStatus();
}

absl::Status WrongJoinCode(Edge& edge, JoinCall& call) {
  edge.gate.CountFailedJoin(call.context);
  return Refusal(absl::StatusCode::kNotFound, "JOIN_CODE_NOT_FOUND",
                 "No match has that join code. A code looks like 7K3M-9QXD.");
}

absl::Status JoinMatch(Edge& edge, JoinCall& call) {
  RETURN_IF_ERROR(edge.gate.AdmitJoin(call.context));
  ASSIGN_OR_RETURN(const std::string secret, SecretRequestId(call.request.request_id()));
  const std::optional<std::string> code = ParseJoinCode(call.request.join_code());
  if (!code) return WrongJoinCode(edge, call);
  if (!edge.matches.available()) return DatabaseUnavailable();
  call.request.set_join_code(*code);
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(Trusted(), secret, "join", call.request.SerializeAsString()));

  const auto join = [&edge, &call, secret, receipt](const std::string& match_id) -> absl::Status {
    // Again, so that many guesses sent at once gain nothing.
    RETURN_IF_ERROR(edge.gate.AdmitJoin(call.context));
    if (match_id.empty()) return WrongJoinCode(edge, call);
    call.response.set_match_id(match_id);
    call.response.set_access_token(DeriveAccessToken(match_id, secret));
    const rules::Join action{
        .token_hash = HashAccessToken(call.response.access_token()),
        .player_names = {call.request.player_names().begin(), call.request.player_names().end()}};
    Submit(edge, match_id, {.caller = Trusted(), .command = {.action = action}, .receipt = receipt},
           Answer(call, [&call](const v1::Update& update) {
             call.response.set_access_id(NewAccessId(update));
           }));
    return absl::OkStatus();
  };
  edge.matches.context().store.Run(
      [code](Connection& connection) { return FindByJoinCode(connection, *code); },
      call.Then(join));
  return absl::OkStatus();
}

absl::Status UpdateLobby(Edge& edge, UpdateLobbyCall& call) {
  const Caller caller = Gate::Player(call.context);
  ASSIGN_OR_RETURN(const Receipt receipt, ReceiptFor(caller, call.request.request_id(), "update",
                                                     call.request.SerializeAsString()));
  CheckDecks(edge, call.request.settings(), [&edge, &call, caller, receipt](const auto& veto) {
    const rules::UpdateLobby action{&call.request.settings(), &call.request.update_mask()};
    Submit(edge, call.request.match_id(),
           {.caller = caller, .command = {.action = action}, .receipt = receipt, .veto = veto},
           Answer(call, [](const v1::Update&) {}));
  });
  return absl::OkStatus();
}

absl::Status StartMatch(Edge& edge, StartCall& call) {
  const Caller caller = Gate::Player(call.context);
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(caller, call.request.request_id(), "start", ""));
  Submit(edge, call.request.match_id(),
         {.caller = caller, .command = {.action = rules::Start{}}, .receipt = receipt},
         Answer(call, [](const v1::Update&) {}));
  return absl::OkStatus();
}

absl::Status SubmitMove(Edge& edge, MoveCall& call) {
  ASSIGN_OR_RETURN(
      CommandRequest command,
      MoveCommand(Gate::Player(call.context), call.request.request_id(), call.request.move()));
  Submit(edge, call.request.match_id(), std::move(command),
         Answer(call, [&call](v1::Update& update) {
           call.response.mutable_events()->Swap(update.mutable_events());
         }));
  return absl::OkStatus();
}

absl::Status ReassignSeat(Edge& edge, ReassignCall& call) {
  const std::optional<std::string> match_id = ParseMatchId(call.request.match_id());
  if (!match_id) return MatchNotFound();
  ASSIGN_OR_RETURN(const std::string secret, SecretRequestId(call.request.request_id()));
  const Caller caller = Gate::Player(call.context);
  rules::ReassignSeat action;
  if (call.request.has_seat()) action.seat = call.request.seat();
  // Its key is in the same scope as those of joins, since one id would give both the same token.
  ASSIGN_OR_RETURN(const Receipt receipt,
                   ReceiptFor(Trusted(), secret, "reassign",
                              absl::StrCat(caller.token_hash, action.seat.value_or(-1))));
  call.response.set_access_token(DeriveAccessToken(*match_id, secret));
  action.token_hash = HashAccessToken(call.response.access_token());
  Submit(edge, *match_id, {.caller = caller, .command = {.action = action}, .receipt = receipt},
         Answer(call, [&call](const v1::Update& update) {
           call.response.set_access_id(NewAccessId(update));
         }));
  return absl::OkStatus();
}

// A rematch takes two rows: its own first one, and then one in the finished match that names it.
// Its id and both receipts are fixed, so whoever asks again, or at the same time, completes the
// same one.
class RematchSteps : public std::enable_shared_from_this<RematchSteps> {
 public:
  RematchSteps(Edge& edge, RematchCall& call, const Reading& finished)
      : edge_(edge),
        call_(call),
        previous_id_(finished.match->position().match_id),
        previous_(finished.match->state()),
        access_id_(finished.access_id),
        id_(DeriveRematchId(previous_id_)) {}

  absl::Status Run() {
    if (!rules::RematchId(previous_).empty()) return Show();
    edge_.matches.context().store.Run(
        [id = previous_id_](Connection& connection) { return FindApp(connection, id); },
        call_.Then([self = shared_from_this()](const std::string& app) -> absl::Status {
          RETURN_IF_ERROR(self->edge_.gate.AdmitCreate(self->call_.context, app));
          CheckRoomFor(self->edge_, app,
                       [self, app](const auto& veto) { self->Create(app, veto); });
          return absl::OkStatus();
        }));
    return absl::OkStatus();
  }

 private:
  static Receipt FixedReceipt(absl::string_view step) { return {ShortHash("rematch", step), 0}; }

  void Create(const std::string& app, const absl::Status& veto) {
    const rules::CreateRematch action{.match_id = id_, .previous = &previous_};
    edge_.matches.Submit(
        id_, CommandRequest{.caller = Trusted(),
                            .command = {.access_id = access_id_, .action = action},
                            .receipt = FixedReceipt("create"),
                            .creating_app = app,
                            .veto = veto,
                            .done = call_.Then([self = shared_from_this()](const Accepted&) {
                              return self->Name();
                            })});
  }

  absl::Status Name() {
    edge_.matches.Submit(
        previous_id_,
        CommandRequest{.caller = Gate::Player(call_.context),
                       .command = {.action = rules::NameRematch{id_}},
                       .receipt = FixedReceipt("name"),
                       .done = call_.Then(
                           [self = shared_from_this()](const Accepted&) { return self->Show(); })});
    return absl::OkStatus();
  }

  absl::Status Show() {
    edge_.matches.Submit(
        id_, ReadRequest{Gate::Player(call_.context),
                         call_.Finally([&response = call_.response](const Reading& rematch) {
                           rules::FillView(rematch.match->state(), *response.mutable_match());
                         })});
    return absl::OkStatus();
  }

  Edge& edge_;
  RematchCall& call_;
  const std::string previous_id_;
  const rules::State previous_;
  const int access_id_;
  const std::string id_;
};

absl::Status CreateRematch(Edge& edge, RematchCall& call) {
  edge.matches.Submit(
      call.request.match_id(),
      ReadRequest{Gate::Player(call.context), call.Then([&edge, &call](const Reading& finished) {
                    return std::make_shared<RematchSteps>(edge, call, finished)->Run();
                  })});
  return absl::OkStatus();
}

}  // namespace

void ServeCommands(Edge& edge) {
  using Game = AsyncGameService;
  ServeUnary(edge, "CreateMatch", edge.game, &Game::RequestCreateMatch, CreateMatch);
  ServeUnary(edge, "JoinMatch", edge.game, &Game::RequestJoinMatch, JoinMatch);
  ServeUnary(edge, "UpdateLobby", edge.game, &Game::RequestUpdateLobby, UpdateLobby);
  ServeUnary(edge, "StartMatch", edge.game, &Game::RequestStartMatch, StartMatch);
  ServeUnary(edge, "SubmitMove", edge.game, &Game::RequestSubmitMove, SubmitMove);
  ServeUnary(edge, "ReassignSeat", edge.game, &Game::RequestReassignSeat, ReassignSeat);
  ServeUnary(edge, "CreateRematch", edge.game, &Game::RequestCreateRematch, CreateRematch);
}

}  // namespace yearworm::game
