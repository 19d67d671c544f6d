#include "tools/load/crowd_run.h"

#include <algorithm>
#include <cstring>
#include <deque>

#include "absl/strings/str_cat.h"
#include "api/calls.h"
#include "api/stream_refusal.h"
#include "tools/load/network.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

constexpr auto kAnsweringTime = std::chrono::seconds(2);
constexpr auto kLongestStep = std::chrono::seconds(60);
constexpr int kArrivalsAtOnce = 128;

absl::Duration TimeSince(Instant start) {
  return absl::FromChrono(std::chrono::nanoseconds(Now() - start));
}

bool IsPassing(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsResourceExhausted(status);
}

// A player or a viewer, with a stream of their own.
struct Attendee {
  bool plays = false;
  std::string token;
  Route route;
  CallHandle stream;
  // Since the stream broke, or was first opened. Unset while it works.
  std::optional<Instant> waiting_since;
  int failures = 0;
  int slot = 0;
  // The last draws that it has answered, and seen revealed.
  int answered = 0;
  int seen = 0;
  // The moves that are to be made. The first is on its way while the stream works.
  std::deque<v1::PlayMatchRequest> moves;
  Instant sent_at;
};

class CrowdRun {
 public:
  CrowdRun(const LoadPlan& plan, TlsContext tls)
      : plan_(plan), network_(plan, std::move(tls), result_.load) {}

  absl::StatusOr<CrowdResult> Run() {
    RETURN_IF_ERROR(Gather());
    ASSIGN_OR_RETURN(v1::Match view, Host(v1::StartMatchRequest()));
    result_.player_bytes = 0;
    result_.longest_outage = {};
    const Instant end = Now() + absl::ToChronoNanoseconds(plan_.duration);
    while (!view.finished() && (result_.rounds == 0 || Now() < end)) {
      ASSIGN_OR_RETURN(view, PlayRound(view));
    }
    CrowdResult measured = result_;
    v1::SubmitMoveRequest finish;
    finish.mutable_move()->mutable_finish();
    if (!view.finished()) RETURN_IF_ERROR(Host(finish).status());
    return measured;
  }

 private:
  absl::Status Await(const char* what, const std::function<bool()>& done) {
    network_.RunUntil(Now() + kLongestStep, [&] { return !failure_.ok() || done(); });
    if (!failure_.ok() || done()) return failure_;
    return absl::DeadlineExceededError(absl::StrCat("Waited a minute for ", what, "."));
  }

  // Makes a call, again after a passing refusal, and gives the response to `next`.
  template <typename Request, typename Next>
  void Call(const Route& route, const std::string& token, const Request& unnamed, const Next& next,
            int failures = 0) {
    Request request;
    request.CopyFrom(unnamed);
    if constexpr (requires { request.request_id(); }) {
      if (failures == 0) request.set_request_id(network_.NewRequestId());
    }
    const char* method = std::strrchr(CallTypes<Request>::kMethod, '.') + 1;
    network_.Call(method, route, token, request,
                  [=, this](const absl::Status& status, absl::string_view bytes) {
                    ResponseOf<Request> response;
                    if (HasReason(status, REASON_OVERLOADED)) {
                      network_.At(network_.RetryTime(status, failures),
                                  [=, this] { Call(route, token, request, next, failures + 1); });
                    } else if (status.ok() && response.ParseFromArray(bytes.data(), bytes.size())) {
                      next(response);
                    } else {
                      failure_.Update(status.ok() ? absl::DataLossError(
                                                        "The server's answer cannot be decoded.")
                                                  : status);
                    }
                  });
  }

  template <typename Request>
  absl::StatusOr<ResponseOf<Request>> Ask(const std::string& token, const Request& request) {
    const auto answer = std::make_shared<std::optional<ResponseOf<Request>>>();
    Call(network_.RouteTo(match_id_, 0), token, request,
         [answer](const auto& response) { *answer = response; });
    RETURN_IF_ERROR(Await("the host's call", [&] { return answer->has_value(); }));
    return **answer;
  }

  template <typename Request>
  absl::StatusOr<v1::Match> Host(Request request) {
    request.set_match_id(match_id_);
    ASSIGN_OR_RETURN(const auto response, Ask(host_token_, request));
    return response.match();
  }

  absl::Status Gather() {
    v1::CreateMatchRequest create;
    *create.mutable_settings() = plan_.settings;
    ASSIGN_OR_RETURN(const auto created, Ask(plan_.app_key, create));
    match_id_ = created.match_id();
    host_token_ = created.access_token();
    Instant start = Now();
    for (int i = 0; i < kArrivalsAtOnce; ++i) JoinNext(created.join_code());
    RETURN_IF_ERROR(Await("the players", [this] { return connected_ == plan_.players; }));
    result_.join_time = TimeSince(start);

    v1::GetWatchCodeRequest get;
    get.set_match_id(match_id_);
    ASSIGN_OR_RETURN(const auto code, Ask(host_token_, get));
    start = Now();
    for (int i = 0; i < plan_.viewers; ++i) {
      RETURN_IF_ERROR(
          Await("a viewer", [this] { return std::ssize(crowd_) - connected_ < kArrivalsAtOnce; }));
      Admit(/*plays=*/false, code.watch_code());
    }
    RETURN_IF_ERROR(
        Await("the viewers", [this] { return connected_ == plan_.players + plan_.viewers; }));
    result_.viewers_arrival_time = TimeSince(start);
    return absl::OkStatus();
  }

  void JoinNext(const std::string& join_code) {
    if (joins_sent_ == plan_.players) return;
    v1::JoinMatchRequest request;
    request.set_join_code(join_code);
    request.add_player_names(absl::StrCat("Bot ", ++joins_sent_));
    Call(network_.RouteTo(match_id_, joins_sent_), "", request,
         [=, this](const v1::JoinMatchResponse& joined) {
           Admit(/*plays=*/true, joined.access_token());
           JoinNext(join_code);
         });
  }

  void Admit(bool plays, const std::string& token) {
    // Any replica serves viewers.
    const Route route = plays ? network_.RouteTo(match_id_, crowd_.size()) : Route{crowd_.size()};
    Connect(crowd_.emplace_back(
        Attendee{.plays = plays, .token = token, .route = route, .waiting_since = Now()}));
  }

  void Connect(Attendee& who) {
    v1::PlayMatchRequest first;
    first.mutable_watch()->set_match_id(match_id_);
    who.stream = network_.Open(
        who.plays ? "PlayMatch" : "WatchMatch", who.route, who.token,
        who.plays ? first.SerializeAsString() : first.watch().SerializeAsString(), who.plays,
        {.on_message = [this, &who](absl::string_view bytes) { Hear(who, bytes); },
         .on_close = [this, &who](const absl::Status& status) { Reconnect(who, status); }});
  }

  void Reconnect(Attendee& who, const absl::Status& why) {
    if (!IsPassing(why) || HasReason(why, REASON_TOO_MANY_STREAMS)) return failure_.Update(why);
    if (!who.waiting_since) {
      who.waiting_since = Now();
      --connected_;
    }
    ++who.route.connection;
    network_.At(network_.RetryTime(why, who.failures++), [this, &who] { Connect(who); });
  }

  void Hear(Attendee& who, absl::string_view bytes) {
    if (!message_.ParseFromArray(bytes.data(), bytes.size())) {
      return failure_.Update(absl::DataLossError("The server's message cannot be decoded."));
    }
    if (message_.has_end()) return;
    if (who.plays) result_.player_bytes += std::ssize(bytes);
    if (const std::optional<Instant> since = std::exchange(who.waiting_since, std::nullopt)) {
      result_.longest_outage = std::max(result_.longest_outage, TimeSince(*since));
      who.failures = 0;
      ++connected_;
      SendFirstMove(who);
    }
    if (message_.has_update()) See(who, message_.update().match());
    if (message_.has_answer()) TakeAnswer(who, message_.answer());
  }

  void See(Attendee& who, const v1::Match& view) {
    const int draw = view.turn().draw();
    const auto self = std::ranges::find_if(
        view.players(), [](const v1::Player& player) { return !player.allowed_moves().empty(); });
    if (who.plays && self == view.players().end()) return;
    if (who.plays && view.phase() == v1::PHASE_LISTENING &&
        std::exchange(who.answered, draw) != draw) {
      who.slot = static_cast<int>(network_.random()() % (self->card_count() + 1));
      const auto delay = std::chrono::microseconds(
          network_.random()() % std::chrono::microseconds(kAnsweringTime).count());
      network_.At(Now() + delay, [this, &who, draw] { Answer(who, draw); });
    }
    if (view.phase() != v1::PHASE_RESULT || std::exchange(who.seen, draw) == draw) return;
    (who.plays ? result_.player_reveals : result_.viewer_reveals).Add(TimeSince(last_commit_));
    ++reveals_seen_;
    if (!who.plays) return;
    const v1::Attempt& judged = self->result().placement();
    if (!judged.has_slot() || judged.slot() != who.slot) ++result_.load.lost_updates;
  }

  void Answer(Attendee& who, int draw) {
    const auto add = [&] {
      v1::StreamedMove& streamed = *who.moves.emplace_back().mutable_move();
      streamed.set_request_id(network_.NewRequestId());
      streamed.mutable_move()->set_draw(draw);
      return streamed.mutable_move();
    };
    add()->mutable_place()->set_slot(who.slot);
    add()->mutable_commit();
    unanswered_ += 2;
    who.sent_at = Now();
    SendFirstMove(who);
  }

  void SendFirstMove(Attendee& who) {
    if (who.moves.empty() || who.waiting_since) return;
    if (who.moves.front().move().move().has_commit()) last_commit_ = Now();
    network_.Send(who.stream, who.moves.front().SerializeAsString());
  }

  void TakeAnswer(Attendee& who, const v1::MoveAnswer& answer) {
    const absl::Status status =
        answer.has_refusal() ? StatusOf(answer.refusal()) : absl::OkStatus();
    // The stream that takes its place sends the move again.
    if (IsPassing(status)) return network_.Cancel(who.stream);
    if (!status.ok()) ++result_.load.errors_by_reason[ReasonOf(status)];
    ++result_.load.moves;
    --unanswered_;
    result_.load.latencies.Add(TimeSince(std::exchange(who.sent_at, Now())));
    who.moves.pop_front();
    SendFirstMove(who);
  }

  // Gives the view of the next round.
  absl::StatusOr<v1::Match> PlayRound(const v1::Match& before) {
    v1::SubmitMoveRequest request;
    request.mutable_move()->set_draw(before.turn().draw());
    const bool needs_play = before.phase() == v1::PHASE_READY;
    request.mutable_move()->mutable_play();
    if (needs_play) RETURN_IF_ERROR(Host(request).status());
    const int64_t reveals = std::ssize(crowd_) * ++result_.rounds;
    RETURN_IF_ERROR(Await("the reveal to reach everyone",
                          [&] { return reveals_seen_ == reveals && unanswered_ == 0; }));
    request.mutable_move()->mutable_next();
    ASSIGN_OR_RETURN(v1::Match after, Host(request));
    // Each move has exactly one row.
    const int rows = 2 * plan_.players + (needs_play ? 2 : 1);
    result_.load.lost_updates += std::abs(after.version() - before.version() - rows);
    return after;
  }

  const LoadPlan& plan_;
  CrowdResult result_;
  std::deque<Attendee> crowd_;
  Network network_;
  absl::Status failure_;
  std::string match_id_;
  std::string host_token_;
  v1::PlayMatchResponse message_;
  int joins_sent_ = 0;
  int connected_ = 0;
  int unanswered_ = 0;
  int64_t reveals_seen_ = 0;
  Instant last_commit_;
};

}  // namespace

absl::StatusOr<CrowdResult> RunCrowd(const LoadPlan& plan) {
  ASSIGN_OR_RETURN(TlsContext tls, MakeTlsContext(plan.tls));
  return CrowdRun(plan, std::move(tls)).Run();
}

}  // namespace yearworm::client
