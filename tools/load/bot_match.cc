#include "tools/load/bot_match.h"

#include <algorithm>
#include <array>

#include "absl/strings/str_cat.h"
#include "api/stream_refusal.h"
#include "client/bots/bot.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

// The server sends a heartbeat every 15 seconds.
constexpr int kLongestSilenceSeconds = 40;
constexpr int kSecondsBeforeNudge = 2;
// A new stream has a message at once. One that follows a failure gets this many quick nudges for
// each failure so far, and is then given up.
constexpr auto kQuickNudgePause = std::chrono::milliseconds(250);
constexpr int kQuickNudges = 6;
constexpr int kMostQuickNudges = 40;
// A finished match's streams end by themselves, unless a proxy holds that back.
constexpr int kSecondsToClose = 2;
// Bots place at random, so it takes several turns to win a card.
constexpr int kMovesPerCard = 9;

std::string BotName(size_t seat) { return absl::StrCat("Bot ", seat + 1); }

bool Parse(absl::string_view bytes, google::protobuf::Message& message) {
  return message.ParseFromArray(bytes.data(), bytes.size());
}

absl::Status Garbled() {
  return Refusal(absl::StatusCode::kDataLoss, "GARBLED", "The server's message cannot be decoded.");
}

}  // namespace

BotMatch::BotMatch(Network& network, const LoadPlan& plan, LoadResult& result,
                   size_t first_connection, Listener listener)
    : network_(network),
      plan_(plan),
      result_(result),
      first_connection_(first_connection),
      listener_(std::move(listener)) {}

template <typename Response, typename Next>
void BotMatch::SetUpCall(const char* method, const Seat& seat, const std::string& token,
                         const google::protobuf::Message& request, Next next) {
  network_.Call(method, seat.route, token, request,
                [self = shared_from_this(), next](const absl::Status& status, auto bytes) {
                  Response response;
                  if (!status.ok()) return self->Fail(status);
                  if (!Parse(bytes, response)) return self->Fail(Garbled());
                  self->Study(response.match());
                  if (!self->abandoned_) next(response);
                });
}

void BotMatch::SetUp() {
  v1::CreateMatchRequest request;
  request.set_request_id(network_.NewRequestId());
  request.add_player_names(BotName(0));
  *request.mutable_settings() = plan_.settings;
  seats_.push_back({.route = {first_connection_}});
  SetUpCall<v1::CreateMatchResponse>(
      "CreateMatch", seats_[0], plan_.app_key, request, [this](const auto& created) {
        match_id_ = created.match().match_id();
        join_code_ = created.match().join_code();
        seats_[0].token = created.access_token();
        seats_[0].route = network_.RouteTo(match_id_, first_connection_);
        JoinOrStart();
      });
}

void BotMatch::JoinOrStart() {
  if (seats_.size() < static_cast<size_t>(plan_.players)) {
    v1::JoinMatchRequest request;
    request.set_request_id(network_.NewRequestId());
    request.set_join_code(join_code_);
    request.add_player_names(BotName(seats_.size()));
    seats_.push_back({.route = {first_connection_ + seats_.size()}});
    return SetUpCall<v1::JoinMatchResponse>(
        "JoinMatch", seats_.back(), "", request, [this](const auto& joined) {
          // Whoever joins has only the code, and learns the id now.
          Seat& seat = seats_.back();
          seat.token = joined.access_token();
          seat.route = network_.RouteTo(match_id_, seat.route.connection);
          JoinOrStart();
        });
  }
  v1::StartMatchRequest request;
  request.set_match_id(match_id_);
  request.set_request_id(network_.NewRequestId());
  SetUpCall<v1::StartMatchResponse>("StartMatch", seats_[0], seats_[0].token, request,
                                    [this](const auto&) {
                                      for (int seat = 0; seat < plan_.players; ++seat) {
                                        seats_[seat].version = newest_version_ = view_.version;
                                        Watch(seat);
                                      }
                                      KeepCheckingStreams();
                                    });
}

void BotMatch::Watch(int seat) {
  if (abandoned_) return;
  v1::PlayMatchRequest request;
  request.mutable_watch()->set_match_id(match_id_);
  request.mutable_watch()->set_omit_views(seat > 0 && !plan_.all_views);
  request.mutable_watch()->set_after_version(seats_[seat].version);
  seats_[seat].silent_seconds = seats_[seat].overdue_seconds = 0;
  const auto self = shared_from_this();
  seats_[seat].stream = network_.Open(
      plan_.unary ? "WatchMatch" : "PlayMatch", seats_[seat].route, seats_[seat].token,
      plan_.unary ? request.watch().SerializeAsString() : request.SerializeAsString(), !plan_.unary,
      {.on_message = [self, seat](absl::string_view message) { self->OnMessage(seat, message); },
       .on_close = [self, seat](const absl::Status& status) { self->OnClose(seat, status); }});
  if (seats_[seat].failures > 0) AwaitReopening(seat, 0);
}

void BotMatch::AwaitReopening(int seat, int nudges) {
  network_.At(Now() + kQuickNudgePause,
              [self = shared_from_this(), seat, nudges, stream = *seats_[seat].stream,
               failures = seats_[seat].failures] {
                if (self->seats_[seat].failures != failures || !self->seats_[seat].stream) return;
                if (nudges >= std::min(kQuickNudges * failures, kMostQuickNudges)) {
                  return self->network_.Cancel(stream);
                }
                self->Nudge(stream);
                self->AwaitReopening(seat, nudges + 1);
              });
}

// Some proxies hold back the end of a two-way stream until the client sends something.
void BotMatch::Nudge(const CallHandle& stream) {
  if (!plan_.unary) network_.Send(stream, "");
}

void BotMatch::KeepCheckingStreams() {
  network_.At(Now() + std::chrono::seconds(1), [weak = weak_from_this()] {
    const std::shared_ptr<BotMatch> self = weak.lock();
    if (!self || self->abandoned_) return;
    for (Seat& seat : self->seats_) self->CheckStream(seat);
    self->KeepCheckingStreams();
  });
}

// A stream that lags is not simply reopened, which would hide an update that the server lost.
void BotMatch::CheckStream(Seat& seat) {
  if (!seat.stream) return;
  if (++seat.silent_seconds >= (HasSeenTheEnd(seat) ? kSecondsToClose : kLongestSilenceSeconds)) {
    return network_.Cancel(*seat.stream);
  }
  if (seat.watching && !move_ && seat.version >= newest_version_) return;
  if (++seat.overdue_seconds % kSecondsBeforeNudge == 0) Nudge(*seat.stream);
}

bool BotMatch::HasSeenTheEnd(const Seat& seat) const {
  return finished() && seat.version == view_.version;
}

void BotMatch::OnMessage(int seat, absl::string_view message) {
  if (abandoned_) return;
  seats_[seat].silent_seconds = seats_[seat].overdue_seconds = 0;
  seats_[seat].failures = 0;
  // An arena makes parsing quicker, and one block for all matches stays in the processor's cache.
  alignas(std::max_align_t) static std::array<char, 32 << 10> block;
  google::protobuf::Arena arena(block.data(), block.size());
  auto& response = *v1::PlayMatchResponse::default_instance().New(&arena);
  if (!Parse(message, response)) return Fail(Garbled());
  if (response.has_end()) {
    // A WebSocket has no trailers, so its last message says how it ends.
    seats_[seat].end =
        response.end().has_refusal() ? StatusOf(response.end().refusal()) : absl::OkStatus();
    return network_.Cancel(*seats_[seat].stream);
  }
  const bool was_watching = std::exchange(seats_[seat].watching, true);
  if (response.has_update()) OnUpdate(seats_[seat], response.update());
  // A heartbeat names the last version that was sent.
  if (const int unseen = response.heartbeat().version() - seats_[seat].version; unseen > 0) {
    return FailForLoss(unseen);
  }
  if (response.has_answer() && move_ && move_->on_stream) {
    const v1::MoveAnswer& answer = response.answer();
    const absl::Status status =
        answer.has_refusal() ? StatusOf(answer.refusal()) : absl::OkStatus();
    if (!absl::IsUnavailable(status)) return OnAnswer(status, answer.version());
    move_->on_stream = false;
    return network_.At(network_.RetryTime(status, 0),
                       [self = shared_from_this()] { self->Submit(); });
  }
  if (!response.has_heartbeat() || !was_watching) Settle();
}

void BotMatch::OnUpdate(Seat& seat, const v1::Update& update) {
  if (update.snapshot() || update.version() != seat.version + 1) {
    return FailForLoss(std::max(update.version() - seat.version - 1, 1));
  }
  seat.version = update.version();
  if (update.version() > newest_version_) {
    newest_version_ = update.version();
    fingerprint_ = update.fingerprint();
  } else if (update.version() == newest_version_ && update.fingerprint() != fingerprint_) {
    ++result_.lost_updates;
  }
  if (update.version() > view_.version && update.has_match()) Study(update.match());
}

void BotMatch::OnClose(int seat, const absl::Status& closure) {
  Seat& closed = seats_[seat];
  const absl::Status status = std::exchange(closed.end, std::nullopt).value_or(closure);
  closed.stream.reset();
  if (abandoned_) return;
  if (move_ && move_->on_stream && move_->seat == seat) {
    ++result_.retries;
    Submit();
  }
  if (status.ok() || HasSeenTheEnd(closed)) return;
  if (!absl::IsUnavailable(status) && !HasReason(status, REASON_OVERLOADED)) return Fail(status);
  ++closed.route.connection;
  network_.At(network_.RetryTime(status, closed.failures++),
              [self = shared_from_this(), seat] { self->Watch(seat); });
}

bool BotMatch::idle() const {
  return !move_ && !abandoned_ && std::all_of(seats_.begin(), seats_.end(), [&](const Seat& seat) {
    return seat.watching && seat.version == view_.version;
  });
}

bool BotMatch::AwaitsUpdate() const {
  const int newest = std::max(newest_version_, move_ ? move_->version : 0);
  return std::ranges::any_of(seats_, [&](const Seat& seat) { return seat.version < newest; });
}

void BotMatch::Study(const v1::Match& view) {
  view_ = {view.version(), view.finished(), view.settings().target()};
  if (view.phase() == v1::PHASE_LOBBY) return;
  // The active seat is asked last, so that the others get their chance to challenge.
  for (int offset = 1; offset <= plan_.players && !view_.move; ++offset) {
    view_.seat = (view.active_seat() + offset) % plan_.players;
    view_.move = bots::ChooseMove(view, view_.seat, network_.random());
  }
}

bool BotMatch::Move() {
  if (view_.move) Send(view_.seat, *view_.move);
  return view_.move.has_value();
}

int BotMatch::UsualLength() const { return kMovesPerCard * plan_.players * view_.target; }

void BotMatch::Finish() {
  v1::Move move;
  move.mutable_finish();
  Send(0, std::move(move));
}

void BotMatch::Send(int seat, v1::Move move) {
  move_ = PendingMove{.seat = seat};
  v1::StreamedMove& streamed = *move_->request.mutable_move();
  streamed.set_request_id(absl::StrCat(network_.random()()));
  *streamed.mutable_move() = std::move(move);
  if (plan_.unary || !seats_[seat].stream) return Submit();
  move_->on_stream = true;
  network_.Send(*seats_[seat].stream, move_->request.SerializeAsString());
}

void BotMatch::Submit() {
  if (abandoned_) return;
  move_->on_stream = false;
  v1::SubmitMoveRequest request;
  request.set_match_id(match_id_);
  request.set_request_id(move_->request.move().request_id());
  *request.mutable_move() = move_->request.move().move();
  const Seat& seat = seats_[move_->seat];
  Route route = seat.route;
  if (!plan_.routed) route.connection += network_.random()() % plan_.addresses.size();
  network_.Call("SubmitMove", route, seat.token, request,
                [self = shared_from_this()](const absl::Status& status, absl::string_view bytes) {
                  v1::SubmitMoveResponse response;
                  if (!Parse(bytes, response)) return self->Fail(Garbled());
                  self->OnAnswer(status, response.match().version());
                });
}

void BotMatch::OnAnswer(const absl::Status& status, int version) {
  if (abandoned_) return;
  move_->on_stream = false;
  move_->version = version;
  if (!status.ok()) {
    move_.reset();
    listener_.on_move_done(status);
  }
  Settle();
}

void BotMatch::Settle() {
  if (abandoned_) return;
  if (move_ && move_->version > 0 &&
      std::all_of(seats_.begin(), seats_.end(),
                  [&](const Seat& seat) { return seat.version >= move_->version; })) {
    move_.reset();
    listener_.on_move_done(absl::OkStatus());
  }
  if (idle()) listener_.on_idle();
}

void BotMatch::FailForLoss(int updates) {
  result_.lost_updates += updates;
  Fail(Refusal(absl::StatusCode::kDataLoss, "BROKEN_SEQUENCE",
               "A stream skipped or repeated an update."));
}

void BotMatch::Fail(const absl::Status& why) {
  if (std::exchange(abandoned_, true)) return;
  for (const Seat& seat : seats_) {
    if (seat.stream) network_.Cancel(*seat.stream);
  }
  listener_.on_failure(why);
}

}  // namespace yearworm::client
