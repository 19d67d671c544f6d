#include "services/game/match/live_match.h"

#include <algorithm>

#include "api/refusal.h"
#include "services/common/log.h"
#include "services/game/match/appends.h"
#include "services/game/match/identifiers.h"
#include "services/game/match/replay.h"

namespace yearworm::game {
namespace {

constexpr int kMaxConflicts = 64;
// A rematch that loses this often has not lost to another row or join code, but lost its basis.
constexpr int kMaxConflictsWithBasis = 2;
constexpr int kMaxDeals = 8;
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
  if (FindEvent(append.row.outcome, v1::Event::kMatchStarted) != nullptr) metrics.CountStart(mode);
  if (append.ends_match) {
    if (rules::IsStarted(state)) metrics.CountEnd(mode);
    const auto reason =
        FindEvent(append.row.outcome, v1::Event::kMatchFinished)->match_finished().reason();
    LogInfo("match ended", {{"match_id", match_id}, {"reason", v1::EndReason_Name(reason)}});
  }
}

}  // namespace

LiveMatch::LiveMatch(MatchContext& context, std::string match_id)
    : context_(context), position_{.match_id = std::move(match_id)} {}

void LiveMatch::Enqueue(MatchRequest request) {
  const Requester& requester =
      std::visit([](const auto& kind) -> const Requester& { return kind.requester; }, request);
  absl::StatusOr<CallPlaces::Place> place =
      places_.Take(context_.waiting_calls, OwnerOf(requester));
  if (!place.ok()) return Refuse(request, place.status());
  jobs_.push_back({std::move(request), *std::move(place), ++jobs_arrived_});
  last_use_ = context_.scheduler.Uptime();
  Advance();
}

void LiveMatch::NoteVersion(int version, const NextRow* next) {
  // A watcher may call the cache, which may retire this match on the way.
  const auto self = shared_from_this();
  if (next != nullptr && !busy_ && !loading_ && settled() && version == position_.version + 1 &&
      next->fingerprint_before == position_.fingerprint) {
    busy_ = true;
    ApplyRow(next->row);
    Publish(next->row);
    busy_ = false;
    return Advance();
  }
  rumoured_version_ = std::max(rumoured_version_, version);
  // With nobody waiting, the next request catches up. But an erasure must reach the copy now.
  if (in_use() || version == kAnyVersion) Advance();
}

void LiveMatch::NoteMissedChange() {
  if (interest_ == Interest::kWatched) SetInterest(Interest::kWatched);
  NoteVersion(kAnyVersion, nullptr);
}

void LiveMatch::LoseInterestIfQuiet() {
  if (interest_ == Interest::kWatched && !watched() &&
      context_.scheduler.Uptime() - last_use_ > kKeepInterest) {
    SetInterest(Interest::kHeld);
  }
}

void LiveMatch::SetInterest(Interest interest) {
  interest_ = interest;
  context_.log.SetInterest(position_.match_id, interest);
}

absl::Status LiveMatch::Subscribe(const std::shared_ptr<Watcher>& watcher, int access_id) {
  if (interest_ == Interest::kHeld) SetInterest(Interest::kWatched);
  return watchers_.Add(watcher, access_id, state_);
}

void LiveMatch::Unsubscribe(const Watcher& watcher) {
  watchers_.Remove(watcher);
  last_use_ = context_.scheduler.Uptime();
}

void LiveMatch::NoteStreamOpened(int access_id) {
  presence_.OpenStream(access_id);
  SettlePresence();
}

void LiveMatch::NoteStreamClosed(int access_id) {
  presence_.CloseStream(access_id, context_.scheduler.Uptime());
  SettlePresence();
}

void LiveMatch::NotePresence(const PresenceSignal& signal) {
  presence_.Hear(signal, context_.scheduler.Uptime());
  SettlePresence();
}

void LiveMatch::SettlePresence() {
  if (retired_) return;
  Scheduler& scheduler = context_.scheduler;
  const absl::Duration now = scheduler.Uptime();
  const Presence::Effects effects = presence_.Settle(now, [&](int access_id) {
    return access_id > 0 && !rules::IsFinished(state_) && rules::TakesPart(state_, access_id);
  });
  for (const PresenceSignal& signal : effects.signals) {
    context_.log.Announce(position_.match_id, signal);
  }
  if (presence_timer_) scheduler.Cancel(*std::exchange(presence_timer_, std::nullopt));
  if (effects.next) {
    presence_timer_ = scheduler.After(*effects.next - now, [weak = weak_from_this()] {
      if (const std::shared_ptr<LiveMatch> self = weak.lock()) self->SettlePresence();
    });
  }
  if (effects.away_changed) watchers_.PublishPresence();
}

const std::string& LiveMatch::OwnerOf(const Requester& requester) const {
  if (requester.trusted) return requester.network;
  if (!requester.app.empty()) return requester.token_hash;
  const std::optional<int> access = rules::FindAccess(state_, requester.token_hash);
  if (!access) return requester.network;
  return rules::TakesPart(state_, *access) ? requester.token_hash : position_.match_id;
}

History& LiveMatch::history() {
  if (!history_) history_ = std::make_shared<History>(context_, position_.match_id);
  return *history_;
}

bool LiveMatch::in_use() const {
  return watched() || busy_ || !jobs_.empty() || (history_ && history_->busy());
}

size_t LiveMatch::EstimateBytes() const {
  return sizeof(LiveMatch) + rules::EstimateBytes(state_) +
         receipts_.capacity() * sizeof(decltype(receipts_)::value_type);
}

void LiveMatch::Retire(const absl::Status& why) {
  retired_ = true;
  SetInterest(Interest::kNone);
  if (timer_) context_.scheduler.Cancel(*timer_);
  EndWatchers(why);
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
  if (position_.version == 0 && !reloading_ && !in_use()) context_.forget(position_.match_id);
}

bool LiveMatch::Step() {
  if (reloading_ && jobs_.empty() && context_.Now() < no_retry_before_) return false;
  if (loading_ || reloading_ || rumoured_version_ > position_.version) {
    CatchUp();
    return false;
  }
  now_ = context_.Now();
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
  if (jobs_.empty() && now_ < no_retry_before_) return;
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
      Authenticate(request.requester, rules::Creates(request.command));
  if (!access.ok()) return answer(access.status());

  if (const auto first = receipts_.find(request.receipt.key); first != receipts_.end()) {
    // An erasure may have dropped the digest.
    if (first->second.digest == request.receipt.digest || first->second.digest == 0) {
      return answer(Accepted{this, first->second.version});
    }
    return answer(
        Refusal(REASON_REQUEST_ID_REUSED, "That request id was already used for another command."));
  }
  if (rules::RemovalVersion(state_, *access)) return answer(PlayerRemoved());

  if (!request.requester.trusted) request.command.access_id = *access;
  DrawJoinCode(request.command, context_);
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
  const absl::StatusOr<int> access = Authenticate(request.requester, /*creating=*/false);
  if (!access.ok()) return answer(access.status());
  const std::optional<int> removal = rules::RemovalVersion(state_, *access);
  if (removal && !request.admits_removed) return answer(PlayerRemoved());
  return answer(CurrentMatch{this, *access, removal.value_or(position_.version)});
}

template <typename Request, typename Answer>
bool LiveMatch::AnswerOnceChecked(Job& job, const Answer& answer) {
  if (job.number > jobs_checked_) {
    CatchUp();
    return false;
  }
  // A refused start must not pin its deck: the host may add songs and try again.
  if (job.deals > 0 && !rules::IsStarted(state_)) supply_.Forget();
  const Request request = std::get<Request>(TakeJob().request);
  request.done(answer);
  return true;
}

absl::StatusOr<int> LiveMatch::Authenticate(const Requester& requester, bool creating) const {
  if (position_.version == 0 && !creating) return MatchNotFound();
  if (!requester.app.empty() && requester.app != ownership().app()) return MatchNotFound();
  if (requester.trusted) return 0;
  if (!requester.app.empty()) return rules::kAppAccess;
  const std::optional<int> access = rules::FindAccess(state_, requester.token_hash);
  if (!access) return BadToken();
  return *access;
}

absl::StatusOr<stored::Outcome> LiveMatch::Decide(rules::Command& command) {
  command.supply = supply_.songs();
  return rules::Decide(state_, command, now_);
}

void LiveMatch::FetchCards() {
  if (supply_.fetching() || !rules::NextDeal(state_)) return;
  supply_.BeginFetch();
  if (ownership().group_id().empty()) return Deal(nullptr);
  context_.log.ReadHeardSongs(
      ownership().group_id(),
      [self = shared_from_this()](const absl::StatusOr<stored::HeardSongs>& heard) {
        // The match may have moved on meanwhile, and need no songs any more.
        if (heard.ok() && rules::NextDeal(self->state_)) return self->Deal(&*heard);
        self->supply_.EndFetch(heard.ok() ? HistoryChanged() : heard.status());
        self->Advance();
      });
}

void LiveMatch::Deal(const stored::HeardSongs* heard) {
  context_.cards.Deal(ownership().app(), rules::SettingsInForce(state_), *rules::NextDeal(state_),
                      heard, [self = shared_from_this()](absl::StatusOr<rules::Supply> supply) {
                        self->supply_.EndFetch(std::move(supply));
                        self->Advance();
                      });
}

// Time is cut into intervals, and a match's first row in each renews its hold on its songs. Each
// match has its own boundaries, so that they do not all renew at once.
void LiveMatch::KeepSongsAt(absl::Time time) {
  const stored::Shuffle* shuffle = rules::ShuffleInUse(state_);
  if (shuffle == nullptr) return;
  const uint64_t interval = absl::ToInt64Microseconds(context_.keep_songs_interval);
  const uint64_t offset = std::hash<std::string>()(position_.match_id) % interval;
  const auto number = [&](absl::Time at) { return (absl::ToUnixMicros(at) + offset) / interval; };
  if (number(time) != number(rules::ChangeTime(state_))) {
    context_.cards.KeepSongs(ownership().app(), *shuffle);
  }
}

void LiveMatch::Commit(stored::Outcome outcome, CommandRequest* request) {
  KeepSongsAt(now_);
  Append append =
      AppendFor(position_, state_, std::move(outcome), context_.scheduler.RandomNumber());
  if (request != nullptr) {
    append.row.receipt = request->receipt;
    append.basis = request->basis;
  }
  if (!append.ends_match && !rules::IsFinished(state_) &&
      IsCheckpointDue(position_, context_.checkpoint_rows)) {
    append.checkpoint = SaveCheckpoint(state_, receipts_);
  }
  busy_ = true;
  jobs_being_checked_ = jobs_arrived_;
  context_.log.Commit(std::move(append), [self = shared_from_this(), for_job = request != nullptr](
                                             const absl::Status& status, const Append& sent) {
    if (!self->retired_) self->OnCommit(status, sent, for_job);
  });
}

void LiveMatch::OnCommit(const absl::Status& status, const Append& append, bool for_job) {
  if (status.ok()) {
    // Nobody had written this version, so the copy was not behind.
    Confirm();
    ApplyRow(append.row);
    Record(append, state_, context_.metrics);
    if (for_job) {
      const CommandRequest request = std::get<CommandRequest>(TakeJob().request);
      if (const auto* move = std::get_if<rules::MakeMove>(&request.command.action)) {
        context_.metrics.CountMove(move->move->kind_case());
        if (move->move->has_correct() && ownership().app().empty()) {
          context_.cards.NoteCorrection(rules::SettingsInForce(state_), rules::SongInPlay(state_),
                                        move->move->correct().year());
        }
      }
      request.done(Accepted{this, append.row.version, &append.row});
    }
    Publish(append.row);
    if (rules::IsStarted(state_) && supply_.songs() == nullptr) FetchCards();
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

// A short read first, which nearly always reaches the end. A match that has more is loaded from
// its checkpoint and in pages, which wait among the reads of history and hold up nobody's moves.
void LiveMatch::CatchUp() {
  busy_ = true;
  jobs_being_checked_ = jobs_arrived_;
  rumoured_version_ = 0;
  auto done = [self = shared_from_this()](const absl::StatusOr<Page>& page) {
    if (self->retired_) return;
    const bool was_new = self->position_.version == 0 && !self->loading_;
    self->OnNewRows(page);
    if (was_new && self->loading_ && !self->retired_) return self->SkipToCheckpoint();
    self->busy_ = false;
    self->Advance();
  };
  if (loading_) {
    context_.log.ReadPage(position_.match_id, position_.version, kAnyVersion, std::move(done));
  } else {
    context_.log.ReadTail(position_, std::move(done));
  }
}

void LiveMatch::OnNewRows(const absl::StatusOr<Page>& page) {
  if (!page.ok()) {
    if (absl::IsDataLoss(page.status())) {
      LogError("the log of a match is damaged", {{"match_id", position_.match_id}});
    }
    loading_ = false;
    EndWatchers(page.status());
    return FailJobs(page.status());
  }
  if (page->fingerprint_before != position_.fingerprint) return StartOver();
  loading_ = page->full;
  if (!loading_) Confirm();
  for (const Row& row : page->rows) {
    ApplyRow(row);
    if (!reloading_) Publish(row);
  }
  if (loading_ || !std::exchange(reloading_, false)) return;
  if (position_.version == 0) return EndWatchers(MatchNotFound());
  if (rules::PlayersErased(state_) <= erased_before_reload_) {
    context_.metrics.history_resets.Increment();
    LogWarning("the database has another history of a match", {{"match_id", position_.match_id}});
  }
  EncodedUpdate snapshot = Snapshot();
  watchers_.Publish(snapshot);
}

// Nobody can be watching yet, so nobody misses the rows that are skipped.
void LiveMatch::SkipToCheckpoint() {
  context_.log.ReadCheckpoint(
      position_.match_id, kAnyVersion,
      [self = shared_from_this()](const absl::StatusOr<std::optional<Checkpoint>>& read) {
        if (self->retired_) return;
        // After a failure, the pages are read from where the copy is, and fail by themselves if
        // need be.
        if (read.ok() && read->has_value()) {
          const Checkpoint& checkpoint = **read;
          if (checkpoint.version > self->position_.version &&
              RestoreCheckpoint(checkpoint, self->state_, &self->receipts_)) {
            self->position_.version = checkpoint.version;
            self->position_.fingerprint = checkpoint.fingerprint;
          }
        }
        self->busy_ = false;
        self->Advance();
      });
}

// The log does not have the copy's last row: the match or one of its players was erased, or the
// database was restored.
void LiveMatch::StartOver() {
  if (!reloading_) erased_before_reload_ = rules::PlayersErased(state_);
  position_ = {.match_id = position_.match_id};
  state_ = {};
  receipts_.clear();
  supply_.Forget();
  jobs_checked_ = 0;
  loading_ = reloading_ = true;
}

void LiveMatch::Confirm() {
  jobs_checked_ = jobs_being_checked_;
  last_check_ = context_.scheduler.Uptime();
}

void LiveMatch::ApplyRow(const Row& row) {
  if (interest_ == Interest::kNone && !retired_) SetInterest(Interest::kHeld);
  // In the lobby, any row may change what a start needs.
  if (!rules::IsStarted(state_) || row.outcome.secret().dealt_size() > 0) supply_.Forget();
  rules::Apply(row.outcome, state_);
  position_.version = row.version;
  position_.fingerprint = row.fingerprint;
  no_retry_before_ = absl::InfinitePast();
  if (row.receipt.key != 0) receipts_[row.receipt.key] = {row.receipt.digest, row.version};
}

void LiveMatch::Publish(const Row& row) {
  if (watchers_.empty()) return;
  EncodedUpdate update(state_, row);
  watchers_.Publish(update);
  context_.metrics.delivery_lag.Observe(
      absl::ToDoubleSeconds(context_.Now() - absl::FromUnixMicros(row.outcome.time_micros())));
}

// For the next clock to run out, or to try a failed reload again.
void LiveMatch::ScheduleWakeUp() {
  const std::optional<absl::Time> deadline =
      reloading_ ? context_.Now() : rules::NextDeadline(state_);
  if (!deadline) return;
  Scheduler& scheduler = context_.scheduler;
  const absl::Duration due = std::max(*deadline, no_retry_before_) - context_.clock.At({});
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
  no_retry_before_ = context_.Now() + kRetryDelay;
  for (size_t left = jobs_.size(); left > 0; --left) {
    MatchRequest request = TakeJob().request;
    Refuse(request, why);
  }
}

}  // namespace yearworm::game
