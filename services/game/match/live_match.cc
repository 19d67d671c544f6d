#include "services/game/match/live_match.h"

#include <algorithm>

#include "api/refusal.h"
#include "services/common/log.h"
#include "services/game/match/appends.h"
#include "services/game/match/identifiers.h"
#include "services/game/match/replay.h"
#include "services/game/match/watch_code.h"

namespace yearworm::game {
namespace {

constexpr int kMaxConflicts = 64;
// A rematch that loses this often has not lost to another row or join code, but lost its basis.
constexpr int kMaxConflictsWithBasis = 2;
constexpr int kMaxDeals = 8;
// How many waiting jobs are looked at for one commit, whose answers then go out in one go.
constexpr int kMaxGathered = 128;
// After this many answers in a row, other matches get a turn.
constexpr int kMaxStepsInARow = 4;
constexpr absl::Duration kRetryDelay = absl::Milliseconds(500);
// Long enough for a client that polls, or has lost its connection, to come back.
constexpr absl::Duration kKeepInterest = absl::Seconds(5);

// Drawn anew for each try, since another match may have the code.
void DrawJoinCode(rules::Command& command, MatchContext& context) {
  const auto draw = [&](auto& action) {
    if constexpr (requires { action.link_code; }) {
      action.join_code = RandomJoinCode(context.scheduler);
      action.link_code = LinkCode(context.id_key, action.join_code);
    }
  };
  std::visit(draw, command.action);
}

bool IsOutOfCards(const absl::Status& status) {
  return absl::IsUnavailable(status) && HasReason(status, REASON_DECK_UNAVAILABLE);
}

// Counts and logs a row that this replica committed.
void Record(const Append& append, const rules::State& state, GameMetrics& metrics) {
  const std::string& match_id = append.after.match_id;
  const v1::Mode mode = rules::SettingsInForce(state).mode();
  if (append.listing) {
    LogInfo("match created", {{"match_id", match_id}, {"app", append.listing->app}});
  }
  if (append.activity.starts_match) metrics.CountStart(mode);
  if (append.ends_match()) {
    if (rules::IsStarted(state)) metrics.CountEnd(mode);
    LogInfo("match ended",
            {{"match_id", match_id}, {"reason", v1::EndReason_Name(append.end_reason)}});
  }
}

}  // namespace

LiveMatch::LiveMatch(MatchContext& context, std::string match_id)
    : context_(context), copy_{.position = {.match_id = std::move(match_id)}} {}

void LiveMatch::Enqueue(MatchRequest request) {
  const Requester& requester = RequesterOf(request);
  absl::StatusOr<CallPlaces::Place> place =
      places_.Take(context_.waiting_calls, requester, MemberOf(requester));
  if (!place.ok()) return Refuse(request, place.status());
  jobs_.push_back({std::move(request), *std::move(place), ++jobs_arrived_});
  last_request_ = context_.scheduler.Uptime();
  Advance();
}

void LiveMatch::NoteVersion(int version, const NextRow* next) {
  // A watcher may call the cache, which may retire this match on the way.
  const auto self = shared_from_this();
  if (next != nullptr && !busy_ && !follower_.loading() && settled() &&
      version == position().version + 1 && next->fingerprint_before == position().fingerprint) {
    busy_ = true;
    follower_.Apply(next->row);
    EncodedUpdate update(state(), next->row);
    connections_.Publish(update);
    busy_ = false;
    return Advance();
  }
  rumoured_version_ = std::max(rumoured_version_, version);
  // With nobody waiting, the next request catches up. But an erasure must reach the copy now.
  if (in_use() || version == kAnyVersion) Advance();
}

void LiveMatch::NoteMissedChange() {
  connections_.RepeatInterest();
  NoteVersion(kAnyVersion, nullptr);
}

void LiveMatch::LoseInterestIfQuiet() {
  if (context_.scheduler.Uptime() - last_use() > kKeepInterest)
    connections_.LoseInterestIfUnwatched();
}

History& LiveMatch::history() {
  if (!history_) history_ = std::make_shared<History>(context_, copy_.id());
  return *history_;
}

bool LiveMatch::in_use() const {
  return connections_.watched() || busy_ || !jobs_.empty() || (history_ && history_->busy());
}

void LiveMatch::Retire(const absl::Status& why) {
  retired_ = true;
  follower_.Stop();
  if (timer_) context_.scheduler.Cancel(*timer_);
  connections_.Close(why);
  FailJobs(why);
}

void LiveMatch::Abandon() {
  jobs_.clear();
  if (history_) history_->Clear();
}

void LiveMatch::Advance() {
  if (advancing_ || retired_) return;
  // An answer may call the cache, which may retire this match on the way.
  const auto self = shared_from_this();
  advancing_ = true;
  for (int steps = 1; !busy_ && Step() && !retired_; ++steps) {
    if (steps < kMaxStepsInARow || jobs_.empty()) continue;
    busy_ = true;
    context_.scheduler.Post([self] {
      self->busy_ = false;
      self->Advance();
    });
  }
  advancing_ = false;
  if (busy_ || retired_) return;
  ScheduleWakeUp();
  if (position().version == 0 && !follower_.reloading() && !in_use()) context_.forget(copy_.id());
}

bool LiveMatch::Step() {
  if (follower_.reloading() && jobs_.empty() && context_.Now() < NoRetryBefore()) return false;
  if (follower_.loading() || rumoured_version_ > position().version) {
    CatchUp();
    return false;
  }
  now_ = context_.Now();
  if (const std::optional<absl::Time> deadline = rules::NextDeadline(state());
      deadline && *deadline <= now_) {
    RunTimeOut();
    return false;
  }
  if (jobs_.empty()) return false;
  Job& job = jobs_.front();
  return std::visit([&](auto& request) { return Run(job, request); }, job.request);
}

void LiveMatch::RunTimeOut() {
  if (jobs_.empty() && now_ < NoRetryBefore()) return;
  rules::Command command{.action = rules::TimeOut{}};
  absl::StatusOr<stored::Outcome> outcome = Decide(command);
  if (!outcome.ok()) return FailJobs(outcome.status());
  Commit(*std::move(outcome), nullptr);
}

bool LiveMatch::Run(Job& job, CommandRequest& request) {
  const auto answer = [&](const absl::StatusOr<Accepted>& result) {
    return AnswerOnceChecked<CommandRequest>(job, result);
  };
  const absl::StatusOr<int> access =
      copy_.Authenticate(request.requester, rules::Creates(request.command));
  if (!access.ok()) return answer(access.status());

  if (const auto first = copy_.receipts.find(request.receipt.key); first != copy_.receipts.end()) {
    // An erasure may have dropped the digest.
    if (first->second.digest == request.receipt.digest || first->second.digest == 0) {
      return answer(Accepted{this, first->second.version});
    }
    return answer(
        Refusal(REASON_REQUEST_ID_REUSED, "That request id was already used for another command."));
  }
  if (rules::RemovalVersion(state(), *access)) return answer(PlayerRemoved());

  if (!request.requester.trusted) request.command.access_id = *access;
  DrawJoinCode(request.command, context_);
  absl::StatusOr<stored::Outcome> outcome = Decide(request.command);
  if (IsOutOfCards(outcome.status())) {
    if (supply_.fetching()) return false;
    if (job.deals > 0 && !supply_.result().ok()) {
      outcome = supply_.result();
    } else if (++job.deals <= kMaxDeals) {
      FetchCards(Payer());
      return !supply_.fetching();
    }
  }
  if (outcome.ok() && !request.refusal_unless_retry.ok()) outcome = request.refusal_unless_retry;
  if (!outcome.ok()) return answer(outcome.status());
  if (const absl::Status admitted = context_.admit_row(request, ownership(), *outcome);
      !admitted.ok()) {
    return answer(admitted);
  }
  Commit(*std::move(outcome), &request);
  return false;
}

bool LiveMatch::Run(Job& job, ReadRequest& request) {
  const auto answer = [&](const absl::StatusOr<CurrentMatch>& result) {
    return AnswerOnceChecked<ReadRequest>(job, result);
  };
  const absl::StatusOr<int> access =
      request.admits_viewers && IsWatchCode(request.requester.watch_code, context_.id_key, state())
          ? rules::kViewerAccess
          : copy_.Authenticate(request.requester, /*creating=*/false);
  if (!access.ok()) return answer(access.status());
  const std::optional<int> removal = rules::RemovalVersion(state(), *access);
  if (removal && !request.admits_removed) return answer(PlayerRemoved());
  return answer(CurrentMatch{this, *access, removal.value_or(position().version)});
}

template <typename Request, typename Answer>
bool LiveMatch::AnswerOnceChecked(Job& job, const Answer& answer) {
  if (job.number > jobs_checked_) {
    CatchUp();
    return false;
  }
  // A refused start must not pin its deck: the host may add songs and try again.
  if (job.deals > 0 && !rules::IsStarted(state())) supply_.Forget();
  const Request request = std::get<Request>(TakeJob().request);
  request.done(answer);
  return true;
}

absl::StatusOr<stored::Outcome> LiveMatch::Decide(rules::Command& command) {
  command.supply = supply_.songs();
  return rules::Decide(state(), command, now_);
}

const std::string& LiveMatch::Payer() const {
  return jobs_.empty() ? copy_.id() : RequesterOf(jobs_.front().request).account;
}

void LiveMatch::FetchCards(const std::string& payer) {
  if (supply_.should_fetch())
    supply_.Fetch(payer, [self = shared_from_this()] { self->Advance(); });
}

void LiveMatch::Commit(stored::Outcome outcome, CommandRequest* request) {
  supply_.RenewHold(now_);
  Append append =
      AppendFor(position(), state(), std::move(outcome), context_.scheduler.RandomNumber());
  if (request != nullptr) {
    append.row.receipt = request->receipt;
    append.basis = request->basis;
    append.activity.moves =
        std::holds_alternative<rules::MakeMove>(request->command.action) ? 1 : 0;
    if (append.listing) append.listing->creator = request->creator;
  }
  const bool grow =
      request != nullptr && jobs_.size() > 1 && rules::MayShareCommit(state(), request->command);
  lookahead_.Begin(copy_, append, grow);
  if (grow) GatherJobs(append);
  if (!append.ends_match() && !rules::IsFinished(state()) &&
      IsCheckpointDue(append, context_.checkpoint_rows, rules::Seats(state()))) {
    append.checkpoint = SaveCheckpoint(state(), copy_.receipts);
  }
  busy_ = true;
  jobs_being_checked_ = jobs_arrived_;
  context_.log.Commit(std::move(append), [self = shared_from_this(), for_job = request != nullptr](
                                             const absl::Status& status, const Append& sent) {
    if (!self->retired_) self->OnCommit(status, sent, for_job);
  });
}

void LiveMatch::GatherJobs(Append& append) {
  auto behind = std::next(jobs_.begin());
  auto job = behind;
  for (int looked_at = 0; job != jobs_.end() && looked_at < kMaxGathered; ++looked_at) {
    const auto candidate = job++;
    auto* request = std::get_if<CommandRequest>(&candidate->request);
    if (request == nullptr) continue;
    // No answer overtakes the host's reveal.
    if (!rules::MayShareCommit(state(), request->command)) return;
    if (!lookahead_.TryToAdd(context_, copy_, now_, *request, append)) continue;
    candidate == behind ? void(++behind) : jobs_.splice(behind, jobs_, candidate);
  }
}

void LiveMatch::TakeCommitted(const Row& row, bool for_job) {
  follower_.Apply(row);
  EncodedUpdate update(state(), row);
  if (for_job) {
    const CommandRequest request = std::get<CommandRequest>(TakeJob().request);
    if (const auto* move = std::get_if<rules::MakeMove>(&request.command.action)) {
      context_.metrics.CountMove(move->move->kind_case());
      if (move->move->has_correct() && ownership().app().empty()) {
        context_.cards.NoteCorrection(rules::SettingsInForce(state()), rules::SongInPlay(state()),
                                      move->move->correct().year());
      }
    }
    request.done(Accepted{this, row.version, &update});
  }
  connections_.Publish(update);
}

void LiveMatch::OnCommit(const absl::Status& status, const Append& append, bool for_job) {
  if (status.ok()) {
    // Nobody had written this version, so the copy was not behind.
    Confirm();
    const std::string payer = for_job ? Payer() : copy_.id();
    TakeCommitted(append.row, for_job);
    Record(append, state(), context_.metrics);
    for (const Row& row : append.later_rows) {
      if (!retired_) TakeCommitted(row, /*for_job=*/true);
    }
    if (rules::IsStarted(state()) && supply_.songs() == nullptr) FetchCards(payer);
  } else if (absl::IsAborted(status)) {
    context_.metrics.conflicts.Increment();
    if (for_job &&
        ++jobs_.front().conflicts > (append.basis ? kMaxConflictsWithBasis : kMaxConflicts)) {
      MatchRequest request = TakeJob().request;
      Refuse(request, append.basis ? HistoryChanged() : Overloaded());
    }
    return CatchUp();
  } else {
    // The row may be there. If so, the next write or check finds it, and a retry its receipt.
    FailJobs(status);
  }
  busy_ = false;
  Advance();
}

void LiveMatch::CatchUp() {
  busy_ = true;
  jobs_being_checked_ = jobs_arrived_;
  rumoured_version_ = 0;
  follower_.ReadOn(
      Payer(), [self = shared_from_this()](const absl::StatusOr<LogFollower::Progress>& progress) {
        if (!progress.ok()) {
          self->FailJobs(progress.status());
        } else if (*progress == LogFollower::Progress::kCaughtUp) {
          self->Confirm();
        } else if (*progress == LogFollower::Progress::kStartedOver) {
          self->jobs_checked_ = 0;
        }
        self->busy_ = false;
        self->Advance();
      });
}

void LiveMatch::Confirm() {
  jobs_checked_ = jobs_being_checked_;
  last_check_ = context_.scheduler.Uptime();
}

// Keeps the timer from trying again at once after a failure, unless a row has come since.
absl::Time LiveMatch::NoRetryBefore() const {
  return failed_version_ == position().version ? failed_at_ + kRetryDelay : absl::InfinitePast();
}

// For the next clock to run out, or to try a failed reload again.
void LiveMatch::ScheduleWakeUp() {
  const std::optional<absl::Time> deadline =
      follower_.reloading() ? context_.Now() : rules::NextDeadline(state());
  if (!deadline) return;
  Scheduler& scheduler = context_.scheduler;
  const absl::Duration due = std::max(*deadline, NoRetryBefore()) - context_.clock.At({});
  // Most moves put the deadline off. A timer that fires early just finds nothing to do.
  if (timer_ && timer_->first <= due + absl::Milliseconds(1)) return;
  if (timer_) scheduler.Cancel(*timer_);
  timer_ = scheduler.After(due - scheduler.Uptime(), [weak = weak_from_this()] {
    if (const std::shared_ptr<LiveMatch> self = weak.lock()) {
      self->timer_.reset();
      self->Advance();
    }
  });
}

LiveMatch::Job LiveMatch::TakeJob() {
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  return job;
}

void LiveMatch::FailJobs(const absl::Status& why) {
  failed_at_ = context_.Now();
  failed_version_ = position().version;
  for (size_t left = jobs_.size(); left > 0; --left) {
    MatchRequest request = TakeJob().request;
    Refuse(request, why);
  }
}

}  // namespace yearworm::game
