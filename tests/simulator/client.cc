#include "tests/simulator/client.h"

#include "services/game/app/requests.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game::simulator {
namespace {

using google::protobuf::Message;

bool MayRetry(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status) ||
         absl::IsDeadlineExceeded(status);
}

// How likely a player is to make a move of this kind, against the others that are open.
int Weight(v1::MoveKind kind, const v1::Match& view, bool calm, bool chatty) {
  switch (kind) {
    case v1::MOVE_KIND_PLACE:
      return view.turn().has_slot() ? 0 : 60;
    case v1::MOVE_KIND_REVEAL:
      return view.has_crowd() ? 5 : 60;
    case v1::MOVE_KIND_PLAY:
    case v1::MOVE_KIND_COMMIT:
    case v1::MOVE_KIND_NEXT:
    case v1::MOVE_KIND_RESUME:
      return 60;
    case v1::MOVE_KIND_GUESS:
      return calm ? 0 : chatty ? 300 : 10;
    case v1::MOVE_KIND_CHALLENGE:
    case v1::MOVE_KIND_PASS:
    case v1::MOVE_KIND_BUY:
      return calm ? 0 : 10;
    case v1::MOVE_KIND_SKIP:
    case v1::MOVE_KIND_REPLACE:
    case v1::MOVE_KIND_OVERRIDE:
    case v1::MOVE_KIND_WITHDRAW_GUESS:
      return calm ? 0 : 4;
    case v1::MOVE_KIND_TAKE_BACK:
    case v1::MOVE_KIND_PASS_OVER:
    case v1::MOVE_KIND_PAUSE:
      return calm ? 0 : 2;
    case v1::MOVE_KIND_REMOVE:
      return calm ? 0 : 1;
    default:
      return 0;
  }
}

v1::Move MoveOf(const v1::AllowedMove& allowed, World& world) {
  const auto any = [&](const auto& list) { return list[world.Between(0, list.size() - 1)]; };
  v1::Move move;
  // Move's kinds are declared in the order of MoveKind.
  v1::Move::GetReflection()->MutableMessage(
      &move, v1::Move::descriptor()->FindOneofByName("kind")->field(allowed.kind() - 1));
  if (move.has_place()) move.mutable_place()->set_slot(any(allowed.slots()));
  if (move.has_challenge() && !allowed.slots().empty()) {
    move.mutable_challenge()->set_slot(any(allowed.slots()));
  }
  if (move.has_guess()) move.mutable_guess()->set_title(kMarkedGuess);
  if (move.has_take_back()) move.mutable_take_back()->set_turn(any(allowed.turns()).number());
  if (move.has_remove()) move.mutable_remove()->set_target_seat(any(allowed.seats()));
  return move;
}

}  // namespace

void SendCommand(Cluster& cluster, const std::string& method, const std::string& token,
                 const std::string& request, const std::function<Sent()>& note,
                 const std::function<void(const Sent&, const Message&)>& accepted,
                 const Cluster::Answered& done) {
  const auto check = [&cluster, accepted, sent = note()](const absl::Status& status,
                                                         const Message& response) {
    status.ok() ? accepted(sent, response) : cluster.auditor.CheckRefusal(sent, status);
  };
  const auto answered = [=, &cluster](const absl::Status& status, const Message& response) {
    World& world = cluster.world;
    if (!MayRetry(status) && (world.calm || !world.OneIn(8))) return done(status, response);
    if (status.ok()) ++cluster.coverage["an acknowledged command was repeated"];
    world.After(world.Millis(5, 150), [=, &cluster] {
      if (!cluster.closing) SendCommand(cluster, method, token, request, note, accepted, done);
    });
  };
  cluster.Call(method, token, request, check, answered);
}

Client::Client(Cluster& cluster, std::string match_id, std::string token,
               std::function<void(const std::string&)> on_rematch)
    : cluster_(cluster),
      world_(cluster.world),
      match_id_(std::move(match_id)),
      token_(std::move(token)),
      token_hash_(HashAccessToken(token_)),
      on_rematch_(std::move(on_rematch)),
      slow_(world_.OneIn(5)) {}

void Client::Stop() {
  if (stream_) std::exchange(stream_, nullptr)->Close();
}

bool Client::IsDone() const {
  const rules::State* state = cluster_.auditor.StateOf(match_id_);
  // The rematch of a match that everyone had left has nobody to play it.
  if (state == nullptr || state->players.empty()) return true;
  const std::optional<int> access = rules::FindAccess(*state, token_hash_);
  if (!access || rules::RemovalVersion(*state, *access)) return true;
  return state->finished() && last_ && last_->match().finished();
}

void Client::Watch() {
  if (cluster_.closing) return;
  v1::WatchMatchRequest request;
  request.set_match_id(match_id_);
  request.set_await_rematch(on_rematch_ != nullptr && !world_.calm && world_.OneIn(2));
  if (last_ && (world_.calm || !world_.OneIn(6))) {
    request.set_after_version(last_->version());
    request.set_after_fingerprint(last_->fingerprint());
  } else if (world_.OneIn(2)) {
    request.set_after_version(0);
    last_ = nullptr;
  }
  stream_ = std::make_shared<ClientStream>(
      cluster_, world_.OneIn(2) ? MatchStream::Kind::kPlay : MatchStream::Kind::kWatch, slow_,
      ClientStream::Observer{[this](const v1::PlayMatchResponse& message) { OnMessage(message); },
                             [this](const absl::Status& status) { OnStreamEnd(status); }});
  stream_->Open(token_, request);
}

void Client::OnMessage(const v1::PlayMatchResponse& message) {
  if (message.has_update()) last_ = &message.update();
  for (const v1::Event& event : message.update().events()) {
    if (event.has_turn_taken_back()) ++cluster_.coverage["a turn was taken back"];
    if (event.has_passed_over()) ++cluster_.coverage["a seat was passed over"];
    if (event.pause_changed().paused()) ++cluster_.coverage["a match was paused"];
    if (event.has_member_moved()) ++cluster_.coverage["a member moved for a team"];
    if (event.has_match_finished()) {
      ++cluster_.coverage[std::string{v1::EndReason_Name(event.match_finished().reason())}];
    }
  }
  if (message.has_answer()) {
    if (last_ && last_->match().has_crowd() &&
        message.answer().refusal().reason() == "ALREADY_REVEALED") {
      ++cluster_.coverage["an answer lost the race with the reveal"];
    }
    const v1::SubmitMoveRequest sent = *std::exchange(streamed_, std::nullopt);
    const auto code = static_cast<absl::StatusCode>(message.answer().refusal().code());
    if (MayRetry(absl::Status(code, ""))) {
      Command<v1::SubmitMoveResponse>("SubmitMove", sent, &sent.move());
    }
  }
  ThinkSoon();
  // A client that loses its connection, and resumes.
  if (!world_.calm && world_.OneIn(25)) {
    stream_->Close();
    OnStreamEnd(absl::CancelledError());
  }
}

void Client::OnStreamEnd(const absl::Status& status) {
  stream_ = nullptr;
  Require(!status.ok() || (last_ && last_->match().finished()),
          "a stream ends with OK only after the match's end");
  if (const auto sent = std::exchange(streamed_, std::nullopt)) {
    Command<v1::SubmitMoveResponse>("SubmitMove", *sent, &sent->move());
  }
  // After the end or a refusal too, since a restore may take either back.
  const bool soon = MayRetry(status) || absl::IsCancelled(status);
  world_.After(soon ? world_.Millis(5, 200) : world_.Millis(500, 1500), [this] { Watch(); });
}

void Client::ThinkSoon() {
  if (std::exchange(thinking_, true)) return;
  world_.After(world_.calm ? world_.Millis(0, 10) : world_.Millis(0, 250), [this] {
    thinking_ = false;
    if (last_ && !busy_ && !streamed_ && !cluster_.closing) Act();
  });
}

void Client::Act() {
  const v1::Match& view = last_->match();
  // A real client has its access id from its create or join.
  const rules::State* state = cluster_.auditor.StateOf(match_id_);
  const int access_id = state == nullptr ? 0 : rules::FindAccess(*state, token_hash_).value_or(0);
  if (!world_.calm && world_.OneIn(6)) Look();
  if (view.finished()) return AskForRematch();
  if (view.phase() == v1::PHASE_LOBBY) return ActInLobby(access_id);
  if (const std::optional<v1::Move> move = ChooseMove(access_id)) Move(*move);
}

void Client::ActInLobby(int access_id) {
  const v1::Match& view = last_->match();
  if (access_id != view.host_access_id() || view.players().empty()) return;
  if (!world_.calm && world_.OneIn(3)) {
    v1::UpdateLobbyRequest request;
    request.mutable_settings()->set_seed(world_.Between(0, 3));
    if (world_.OneIn(2)) request.mutable_settings()->add_decks("builtin");
    // Without waiting, so that it races with the start.
    Command<v1::UpdateLobbyResponse>("UpdateLobby", request);
  }
  if (view.players_size() > 1 || world_.calm || world_.OneIn(4)) {
    Command<v1::StartMatchResponse>("StartMatch", v1::StartMatchRequest());
  } else {
    ThinkSoon();
  }
}

std::optional<v1::Move> Client::ChooseMove(int access_id) {
  const v1::Match& view = last_->match();
  const v1::AllowedMove* chosen = nullptr;
  // While the faults last, a player may also let a clock run.
  int total = world_.calm ? 0 : 20;
  const auto weigh = [&](const auto& moves) {
    for (const v1::AllowedMove& allowed : moves) {
      const int weight = Weight(allowed.kind(), view, world_.calm, cluster_.chatty);
      total += weight;
      if (weight > 0 && world_.Between(1, total) <= weight) chosen = &allowed;
    }
  };
  for (const v1::Player& player : view.players()) {
    // Now and then a move of someone else's, to be refused.
    const bool is_mine =
        player.access_id() == access_id ||
        std::ranges::count(player.members(), access_id, &v1::Member::access_id) > 0;
    if (is_mine || (!world_.calm && world_.OneIn(10))) {
      weigh(player.allowed_moves());
    }
  }
  if (view.host_access_id() == access_id) weigh(view.host_moves());
  if (chosen == nullptr) {
    if (!world_.calm) ThinkSoon();
    return std::nullopt;
  }
  v1::Move move = MoveOf(*chosen, world_);
  if (world_.OneIn(2)) move.set_draw(view.turn().draw());
  return move;
}

void Client::Move(const v1::Move& move) {
  v1::SubmitMoveRequest request;
  request.set_request_id(NewRequestId());
  *request.mutable_move() = move;
  if (!stream_ || stream_->kind() != MatchStream::Kind::kPlay) {
    return Command<v1::SubmitMoveResponse>("SubmitMove", request, &move);
  }
  streamed_ = request;
  v1::StreamedMove streamed;
  streamed.set_request_id(request.request_id());
  *streamed.mutable_move() = move;
  stream_->SendMove(Note(request.request_id(), &move), streamed);
}

Sent Client::Note(const std::string& request_id, const v1::Move* move) {
  const uint64_t key = ReceiptFor({.token_hash = token_hash_}, request_id, "", "")->key;
  return cluster_.auditor.NoteCall(match_id_, token_hash_, key, move);
}

template <typename Response, typename Request>
void Client::Command(const char* method, Request request, const v1::Move* move) {
  request.set_match_id(match_id_);
  if (request.request_id().empty()) request.set_request_id(NewRequestId());
  // The auditor keeps the move, so the retries need not.
  if (move != nullptr) Note(request.request_id(), move);
  busy_ = true;
  SendCommand(
      cluster_, method, token_, request.SerializeAsString(),
      [this, id = request.request_id()] { return Note(id, nullptr); },
      [this](const Sent& sent, const Message& response) {
        const v1::Match& view = static_cast<const Response&>(response).match();
        cluster_.auditor.CheckAcknowledgement(sent, view.version(), &view);
      },
      [this](const absl::Status&, const Message&) {
        busy_ = false;
        ThinkSoon();
      });
}

void Client::Look() {
  const Sent sent = Note("", nullptr);
  const auto ignore = [](const absl::Status&, const Message&) {};
  v1::GetMatchRequest get;
  get.set_match_id(match_id_);
  const int choice = world_.Between(0, 5);
  if (choice == 5) {
    v1::ReportSongRequest report;
    report.set_match_id(match_id_);
    report.set_problem(static_cast<v1::SongProblem>(world_.Between(1, 3)));
    return cluster_.Call("ReportSong", token_, report.SerializeAsString(), ignore, ignore);
  }
  if (choice == 0)
    return cluster_.Call("GetMedia", token_, get.SerializeAsString(), ignore, ignore);
  if (choice == 1) {
    const auto check = [this, sent](const absl::Status& status, const Message& response) {
      if (!status.ok()) return;
      uint64_t previous = 0;
      for (const v1::Update& update :
           static_cast<const v1::ListUpdatesResponse&>(response).updates()) {
        cluster_.auditor.CheckContent(update, update.SerializeAsString());
        cluster_.auditor.CheckDelivery(sent, update, std::exchange(previous, update.fingerprint()));
      }
    };
    return cluster_.Call("ListUpdates", token_, get.SerializeAsString(), check, ignore);
  }
  if (choice == 2) get.set_version(world_.Between(1, last_->version() + 2));
  const auto check = [this, sent, get](const absl::Status& status, const Message& response) {
    if (!status.ok()) return;
    const v1::Match& view = static_cast<const v1::GetMatchResponse&>(response).match();
    Require(!get.has_version() || view.version() == get.version(), "a read gets its version");
    cluster_.auditor.CheckView(sent, view, /*current=*/!get.has_version());
  };
  cluster_.Call("GetMatch", token_, get.SerializeAsString(), check, ignore);
}

void Client::AskForRematch() {
  if (!on_rematch_ || world_.calm || std::exchange(asked_for_rematch_, true)) return;
  v1::CreateRematchRequest request;
  request.set_match_id(match_id_);
  const auto view_of = [](const Message& response) -> const v1::Match& {
    return static_cast<const v1::CreateRematchResponse&>(response).match();
  };
  SendCommand(
      cluster_, "CreateRematch", token_, request.SerializeAsString(),
      [this] { return Note("", nullptr); },
      [=, this](const Sent& sent, const Message& response) {
        cluster_.auditor.CheckView(sent, view_of(response), /*current=*/false);
        Require(sent.era != cluster_.database.era() || !cluster_.auditor.WasRemoved(sent),
                "a removed player does not reach the rematch");
      },
      [=, this](const absl::Status& status, const Message& response) {
        if (status.ok()) on_rematch_(view_of(response).match_id());
      });
}

}  // namespace yearworm::game::simulator
