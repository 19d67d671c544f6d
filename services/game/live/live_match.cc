#include "services/game/live/live_match.h"

#include <algorithm>

#include "absl/container/inlined_vector.h"
#include "absl/random/random.h"
#include "api/refusal.h"
#include "services/common/log.h"
#include "services/game/identifiers.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxWaitingRequests = 256;
constexpr size_t kMaxWatchers = 512;
constexpr int kMaxConflicts = 64;
constexpr int kMaxDeals = 8;
constexpr absl::Duration kTimeOutRetryDelay = absl::Milliseconds(500);

uint64_t NewFingerprint() {
  thread_local absl::BitGen random;
  return absl::Uniform<uint64_t>(random);
}

// Drawn anew for each try, since another match may have the code.
void DrawJoinCode(rules::Command& command) {
  const std::string code = RandomJoinCode();
  if (auto* create = std::get_if<rules::Create>(&command.action)) create->join_code = code;
  if (auto* rematch = std::get_if<rules::CreateRematch>(&command.action)) rematch->join_code = code;
}

const v1::Event* FindEvent(const stored::Outcome& outcome, v1::Event::KindCase kind) {
  for (const v1::Event& event : outcome.events()) {
    if (event.kind_case() == kind) return &event;
  }
  return nullptr;
}

bool IsOutOfCards(const absl::Status& status) {
  return absl::IsUnavailable(status) && ReasonOf(status) == rules::kOutOfCards;
}

// Counts and logs a row that this replica committed.
void Record(const Append& append, const rules::State& state, GameMetrics& metrics) {
  const std::string& match_id = append.after.match_id;
  const v1::Mode mode = rules::SettingsInForce(state).mode();
  if (append.listing) {
    LogInfo("match created", {{"match_id", match_id}, {"app", append.listing->app}});
  }
  if (FindEvent(append.row.outcome, v1::Event::kMatchStarted) != nullptr) metrics.CountStart(mode);
  if (append.ends_match) {
    if (rules::IsStarted(state)) metrics.CountEnd(mode);
    const auto reason =
        FindEvent(append.row.outcome, v1::Event::kMatchFinished)->match_finished().reason();
    LogInfo("match ended", {{"match_id", match_id}, {"reason", v1::EndReason_Name(reason)}});
  }
}

}  // namespace

absl::Status MatchNotFound() {
  return Refusal(absl::StatusCode::kNotFound, "MATCH_NOT_FOUND", "There is no match with that id.");
}

void Refuse(LiveMatch::Request& request, const absl::Status& refusal) {
  std::visit([&](auto& kind) { kind.done(refusal); }, request);
}

LiveMatch::LiveMatch(MatchContext& context, std::string match_id)
    : context_(context), position_{.match_id = std::move(match_id)} {}

void LiveMatch::Enqueue(Request request) {
  if (jobs_.size() >= kMaxWaitingRequests) return Refuse(request, Overloaded());
  jobs_.push_back({.request = std::move(request), .number = ++jobs_arrived_});
  ++context_.pending;
  last_use_ = EventLoop::Now();
  Advance();
}

void LiveMatch::NoteVersion(int version) {
  rumoured_version_ = std::max(rumoured_version_, version);
  // With nobody waiting, the next request catches up.
  if (in_use()) Advance();
}

absl::Status LiveMatch::Subscribe(Watcher& watcher) {
  if (watchers_.size() >= kMaxWatchers) {
    return Refusal(absl::StatusCode::kResourceExhausted, "TOO_MANY_STREAMS",
                   absl::StrCat("A match may have at most ", kMaxWatchers, " streams a replica."));
  }
  watchers_.push_back(&watcher);
  return absl::OkStatus();
}

void LiveMatch::Unsubscribe(Watcher& watcher) {
  std::erase(watchers_, &watcher);
  last_use_ = EventLoop::Now();
}

void LiveMatch::EndWatchers(const absl::Status& why) {
  for (Watcher* watcher : std::exchange(watchers_, {})) watcher->OnEnd(why);
}

void LiveMatch::Retire() {
  retired_ = true;
  if (timer_) context_.loop.Cancel(*timer_);
}

void LiveMatch::Advance() {
  if (advancing_ || retired_) return;
  const auto self = shared_from_this();
  advancing_ = true;
  while (!busy_ && Step()) {
  }
  advancing_ = false;
  if (!busy_) ScheduleTimeOut();
}

bool LiveMatch::Step() {
  if (reloading_ || rumoured_version_ > position_.version) {
    CatchUp();
    return false;
  }
  now_ = context_.clock.Now();
  if (const std::optional<absl::Time> deadline = rules::NextDeadline(state_);
      deadline && *deadline <= now_) {
    RunTimeOut();
    return false;
  }
  if (jobs_.empty()) return false;
  Job& job = jobs_.front();
  return std::visit([&](auto& request) { return Run(job, request); }, job.request);
}

void LiveMatch::RunTimeOut() {
  if (jobs_.empty() && now_ < no_time_out_before_) return;
  rules::Command command{.action = rules::TimeOut{}};
  absl::StatusOr<stored::Outcome> outcome = Decide(command);
  if (!outcome.ok()) return FailJobs(outcome.status());
  Commit(*std::move(outcome), nullptr);
}

bool LiveMatch::Run(Job& job, CommandRequest& request) {
  using Answer = absl::StatusOr<Accepted>;
  const absl::StatusOr<int> access = Authenticate(request.caller, request.creating_app.has_value());
  if (!access.ok()) return AnswerOnceChecked(job, Answer(access.status()));

  if (const auto first = receipts_.find(request.receipt.key); first != receipts_.end()) {
    if (first->second.digest == request.receipt.digest) {
      return AnswerOnceChecked(job, Answer(Accepted{.version = first->second.version}));
    }
    return AnswerOnceChecked(
        job, Answer(Refusal(absl::StatusCode::kAlreadyExists, "REQUEST_ID_REUSED",
                            "That request id was already used for another command.")));
  }

  if (!request.caller.trusted) request.command.access_id = *access;
  if (request.creating_app) DrawJoinCode(request.command);
  absl::StatusOr<stored::Outcome> outcome = Decide(request.command);
  if (IsOutOfCards(outcome.status())) {
    if (supply_.fetching()) return false;
    if (job.deals > 0 && !supply_.result().ok()) {
      outcome = supply_.result();
    } else if (++job.deals <= kMaxDeals) {
      FetchCards();
      return !supply_.fetching();
    }
  }
  if (outcome.ok() && !request.veto.ok()) outcome = request.veto;
  if (!outcome.ok()) return AnswerOnceChecked(job, Answer(outcome.status()));
  Commit(*std::move(outcome), &request);
  return false;
}

bool LiveMatch::Run(Job& job, ReadRequest& request) {
  using Answer = absl::StatusOr<Reading>;
  const absl::StatusOr<int> access = Authenticate(request.caller, /*creating=*/false);
  return AnswerOnceChecked(job, access.ok() ? Answer(Reading{this, *access}) : access.status());
}

template <typename Answer>
bool LiveMatch::AnswerOnceChecked(Job& job, const Answer& answer) {
  if (job.number > jobs_checked_) {
    CatchUp();
    return false;
  }
  // A refused start must not pin its deck: the host may add songs and try again.
  if (job.deals > 0 && !rules::IsStarted(state_)) supply_.Forget();
  using Kind = std::conditional_t<std::is_same_v<Answer, absl::StatusOr<Reading>>, ReadRequest,
                                  CommandRequest>;
  std::get<Kind>(TakeJob().request).done(answer);
  return true;
}

absl::StatusOr<int> LiveMatch::Authenticate(const Caller& caller, bool creating) const {
  if (position_.version == 0 && !creating) return MatchNotFound();
  if (caller.trusted) return 0;
  if (const std::optional<int> access = rules::FindAccess(state_, caller.token_hash))
    return *access;
  return Refusal(absl::StatusCode::kUnauthenticated, "BAD_TOKEN",
                 "The access token is missing, or is not one of this match's.");
}

absl::StatusOr<stored::Outcome> LiveMatch::Decide(rules::Command& command) {
  command.supply = supply_.songs();
  return rules::Decide(state_, command, now_);
}

void LiveMatch::FetchCards() {
  supply_.Fetch(context_.dealer, state_, [self = shared_from_this()] { self->Advance(); });
}

void LiveMatch::Commit(stored::Outcome outcome, CommandRequest* request) {
  Append append{.after = position_,
                .row = {.version = position_.version + 1, .fingerprint = NewFingerprint()},
                .ends_match = FindEvent(outcome, v1::Event::kMatchFinished) != nullptr};
  if (const v1::Event* created = FindEvent(outcome, v1::Event::kMatchCreated)) {
    append.listing = Listing{created->match_created().join_code(), *request->creating_app};
  }
  if (request != nullptr) append.row.receipt = request->receipt;
  append.row.outcome = std::move(outcome);
  busy_ = true;
  jobs_being_checked_ = jobs_arrived_;
  context_.store.Commit(std::move(append),
                        [self = shared_from_this(), for_job = request != nullptr](
                            const absl::Status& status, const Append& sent) {
                          self->OnCommit(status, sent, for_job);
                        });
}

void LiveMatch::OnCommit(const absl::Status& status, const Append& append, bool for_job) {
  if (status.ok()) {
    // Nobody had written this version, so the copy was not behind.
    Confirm();
    ApplyRow(append.row);
    Record(append, state_, context_.metrics);
    if (for_job) {
      Job job = TakeJob();
      auto& request = std::get<CommandRequest>(job.request);
      if (const auto* move = std::get_if<rules::MakeMove>(&request.command.action)) {
        context_.metrics.CountMove(move->move->kind_case());
      }
      request.done(Accepted{append.row.version, &append.row, &state_});
    }
    Publish(append.row);
    if (rules::IsStarted(state_) && supply_.songs() == nullptr && rules::NextDeal(state_)) {
      FetchCards();
    }
  } else if (absl::IsAborted(status)) {
    context_.metrics.conflicts.Increment();
    if (for_job && ++jobs_.front().conflicts > kMaxConflicts) {
      Job job = TakeJob();
      Refuse(job.request, Overloaded());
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
  context_.store.ReadTail(position_, [self = shared_from_this()](const auto& tail) {
    self->OnTail(tail);
    self->busy_ = false;
    self->Advance();
  });
}

void LiveMatch::OnTail(const absl::StatusOr<Tail>& tail) {
  if (!tail.ok()) {
    if (absl::IsDataLoss(tail.status())) {
      LogError("the log of a match is damaged", {{"match_id", position_.match_id}});
    }
    reloading_ = false;
    EndWatchers(tail.status());
    return FailJobs(tail.status());
  }
  if (tail->diverged) {
    position_ = {.match_id = position_.match_id};
    state_ = {};
    receipts_.clear();
    supply_.Forget();
    jobs_checked_ = 0;
    reloading_ = true;
    return;
  }
  Confirm();
  for (const Row& row : tail->rows) {
    ApplyRow(row);
    if (!reloading_) Publish(row);
  }
  if (!std::exchange(reloading_, false)) return;
  if (position_.version == 0) return EndWatchers(MatchNotFound());
  context_.metrics.history_resets.Increment();
  LogWarning("the database has another history of a match", {{"match_id", position_.match_id}});
  Publication snapshot = Snapshot();
  Publish(snapshot);
}

void LiveMatch::Confirm() {
  jobs_checked_ = jobs_being_checked_;
  last_check_ = EventLoop::Now();
}

void LiveMatch::ApplyRow(const Row& row) {
  // In the lobby, any row may change what a start needs.
  if (!rules::IsStarted(state_) || row.outcome.secret().dealt_size() > 0) supply_.Forget();
  rules::Apply(row.outcome, state_);
  position_.version = row.version;
  position_.fingerprint = row.fingerprint;
  no_time_out_before_ = absl::InfinitePast();
  if (row.receipt.key != 0) receipts_[row.receipt.key] = {row.receipt.digest, row.version};
}

void LiveMatch::Publish(const Row& row) {
  if (watchers_.empty()) return;
  Publication update(state_, row);
  Publish(update);
  context_.metrics.delivery_lag.Observe(absl::ToDoubleSeconds(
      context_.clock.Now() - absl::FromUnixMicros(row.outcome.time_micros())));
}

void LiveMatch::Publish(Publication& update) {
  // A copy, since a watcher may unsubscribe on the way.
  const absl::InlinedVector<Watcher*, 8> watchers(watchers_.begin(), watchers_.end());
  for (Watcher* watcher : watchers) watcher->OnUpdate(update);
}

void LiveMatch::ScheduleTimeOut() {
  const std::optional<absl::Time> deadline = rules::NextDeadline(state_);
  if (!deadline) return;
  const absl::Time due = std::max(*deadline, no_time_out_before_);
  // Most moves put the deadline off. A timer that fires early just finds nothing to do.
  if (timer_ && timer_due_ <= due) return;
  if (timer_) context_.loop.Cancel(*timer_);
  timer_due_ = due;
  timer_ = context_.loop.After(due - context_.clock.Now(), [this] {
    timer_.reset();
    Advance();
  });
}

LiveMatch::Job LiveMatch::TakeJob() {
  Job job = std::move(jobs_.front());
  jobs_.pop_front();
  --context_.pending;
  return job;
}

void LiveMatch::FailJobs(const absl::Status& why) {
  no_time_out_before_ = context_.clock.Now() + kTimeOutRetryDelay;
  for (size_t left = jobs_.size(); left > 0; --left) {
    Job job = TakeJob();
    Refuse(job.request, why);
  }
}

}  // namespace yearworm::game
