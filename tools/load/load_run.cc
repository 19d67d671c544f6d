#include "tools/load/load_run.h"

#include <ctime>
#include <deque>

#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "tools/load/bot_match.h"

namespace yearworm::client {
namespace {

using std::chrono::seconds;

// Without a bound, the set-ups at the start would be a burst of load that nobody asked for.
constexpr int kSetUpsAtOnce = 256;
// The report's plots have ten points a second, up to this many.
constexpr int64_t kMaxIntervals = 200;
constexpr auto kProgressInterval = seconds(5);
// How long the moves under way at the end have to reach every player.
constexpr auto kGrace = seconds(15);

absl::Duration DriverCpuTime() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return absl::DurationFromTimespec(used);
}

class LoadRun {
 public:
  LoadRun(const LoadPlan& plan, TlsContext tls,
          const std::function<void(const std::string&)>& progress)
      : plan_(plan),
        progress_(progress),
        tables_(plan.matches),
        network_(plan, std::move(tls), result_) {}

  absl::StatusOr<LoadResult> Run() {
    RETURN_IF_ERROR(SetUp());
    Play();
    WindDown();
    return result_;
  }

 private:
  enum class Phase { kSettingUp, kPlaying, kWaitingForMoves, kFinishing };

  // A place where one match follows another.
  struct Table {
    // Null while it waits its turn to be set up.
    std::shared_ptr<BotMatch> match;
    // Counts its matches, so that late news of an earlier one is ignored.
    int generation = 0;
    bool setting_up = false;
    bool ever_ready = false;
    // The first match is finished early, at this random version. Otherwise all the matches would
    // end together, as they began.
    int last_version = INT32_MAX;
    // At a fixed rate: how many moves have come due here, and how many of them were sent.
    int64_t moves_due = 0;
    int64_t moves_sent = 0;
    // When the move under way was due, and when it was sent.
    std::optional<Instant> due;
    Instant sent;
    // Whether it is waiting as a refusal advised.
    bool backing_off = false;
    int refusals_in_a_row = 0;
  };

  absl::Status SetUp() {
    for (int table = 0; table < plan_.matches; ++table) Replace(table);
    const auto done = [this] { return tables_ready_ == plan_.matches || !failure_.ok(); };
    for (int ready = -1, stalls = 0; !done();) {
      network_.RunUntil(Now() + kProgressInterval, done);
      progress_(absl::StrFormat(
          "Set up %d of %d matches.%s", tables_ready_, plan_.matches,
          last_refusal_.ok() || done() ? "" : " The server says: " + MessageOf(last_refusal_)));
      stalls = std::exchange(ready, tables_ready_) == tables_ready_ ? stalls + 1 : 0;
      // A rate limit lets a match through now and then. A full server never does.
      const bool full = HasReason(last_refusal_, REASON_TOO_MANY_MATCHES) ||
                        HasReason(last_refusal_, REASON_TOO_MANY_STREAMS);
      if (stalls * kProgressInterval >= (full ? kProgressInterval : seconds(60))) {
        const std::string count =
            absl::StrFormat("Only %d of %d matches could be set up.", tables_ready_, plan_.matches);
        if (last_refusal_.ok())
          return absl::DeadlineExceededError(count + " The server has not answered for a minute.");
        return Reworded(last_refusal_,
                        absl::StrCat(count, " The server says: ", last_refusal_.message()));
      }
    }
    return failure_;
  }

  void Play() {
    result_.intervals.resize(std::min(10 * absl::ToInt64Seconds(plan_.duration), kMaxIntervals));
    phase_ = Phase::kPlaying;
    start_ = Now();
    measure_from_ = start_ + absl::ToChronoNanoseconds(plan_.warm_up);
    measure_until_ = measure_from_ + absl::ToChronoNanoseconds(plan_.duration);
    if (plan_.rate) Offer();
    for (int table = 0; table < plan_.matches; ++table) Proceed(table);
    network_.RunUntil(measure_from_);
    const absl::Duration cpu_before = DriverCpuTime();
    while (Now() < measure_until_) {
      const Instant from = Now();
      const int64_t moves_before = result_.moves;
      network_.RunUntil(std::min(from + kProgressInterval, measure_until_));
      progress_(absl::StrFormat(
          "%4.0f s: %.0f moves/s, p99 so far %.1f ms, %d errors, %d matches finished",
          absl::ToDoubleSeconds(absl::FromChrono(Now() - measure_from_)),
          (result_.moves - moves_before) / absl::ToDoubleSeconds(absl::FromChrono(Now() - from)),
          result_.latencies.Milliseconds(0.99), result_.errors(), result_.matches_finished));
    }
    result_.driver_cpu_share = absl::FDivDuration(DriverCpuTime() - cpu_before, plan_.duration);
  }

  void WindDown() {
    phase_ = Phase::kWaitingForMoves;
    // However late the last timer ran, every move that came due is counted.
    if (plan_.rate) Offer();
    for (int index = 0; index < plan_.matches; ++index) GiveUpDueMoves(index, /*keep=*/0);
    network_.RunUntil(Now() + kGrace, [this] { return moves_under_way_ == 0; });
    for (const Table& table : tables_) {
      if (!table.due) continue;
      result_.latencies.Add(absl::FromChrono(Now() - *table.due));
      ++result_.errors_by_reason[table.match->AwaitsUpdate() ? "NO_UPDATE" : "NO_ANSWER"];
    }

    // So that a run leaves no unfinished matches behind.
    phase_ = Phase::kFinishing;
    const Instant deadline = Now() + kGrace;
    for (int index = 0; index < plan_.matches; ++index) {
      Proceed(index);
      network_.RunUntil(deadline, [this] { return moves_under_way_ < kSetUpsAtOnce; });
    }
    network_.RunUntil(deadline, [this] { return moves_under_way_ == 0; });
  }

  // The moves go to the tables in turn.
  Instant DueTime(int64_t move) const {
    return start_ + absl::ToChronoNanoseconds(absl::Seconds(move / *plan_.rate));
  }

  void Offer() {
    for (const Instant now = std::min(Now(), measure_until_); DueTime(moves_offered_) <= now;) {
      const int table = moves_offered_++ % plan_.matches;
      ++tables_[table].moves_due;
      Proceed(table);
    }
    if (DueTime(moves_offered_) < measure_until_) {
      network_.At(DueTime(moves_offered_), [this] { Offer(); });
    }
  }

  void Replace(int table) {
    tables_[table].match.reset();
    tables_[table].last_version = INT32_MAX;
    ++tables_[table].generation;
    empty_tables_.push_back(table);
    BeginSetUps();
  }

  void BeginSetUps() {
    if (phase_ != Phase::kSettingUp && phase_ != Phase::kPlaying) return;
    while (set_ups_under_way_ < kSetUpsAtOnce && !empty_tables_.empty()) {
      const int index = empty_tables_.front();
      empty_tables_.pop_front();
      ++set_ups_under_way_;
      Table& table = tables_[index];
      table.setting_up = true;
      table.match = std::make_shared<BotMatch>(
          network_, plan_, result_, static_cast<size_t>(index) * plan_.players, ListenerFor(index));
      table.match->SetUp();
    }
  }

  void EndSetUp(int table) {
    if (!std::exchange(tables_[table].setting_up, false)) return;
    --set_ups_under_way_;
    BeginSetUps();
  }

  BotMatch::Listener ListenerFor(int table) {
    const auto while_current = [this, table](auto method) {
      return [this, table, method, generation = tables_[table].generation](const auto&... news) {
        if (tables_[table].generation == generation) (this->*method)(table, news...);
      };
    };
    return {.on_idle = while_current(&LoadRun::OnIdle),
            .on_move_done = while_current(&LoadRun::OnMoveDone),
            .on_failure = while_current(&LoadRun::OnFailure)};
  }

  void OnIdle(int table) {
    BotMatch& match = *tables_[table].match;
    if (phase_ == Phase::kSettingUp && match.version() < plan_.first_version && match.Move())
      return;
    EndSetUp(table);
    if (!std::exchange(tables_[table].ever_ready, true)) {
      ++tables_ready_;
      tables_[table].last_version =
          match.version() +
          std::uniform_int_distribution(0, match.UsualLength())(network_.random());
    }
    Proceed(table);
  }

  void Proceed(int index) {
    Table& table = tables_[index];
    if (phase_ == Phase::kSettingUp || phase_ == Phase::kWaitingForMoves) return;
    if (!table.match || !table.match->idle()) return;
    if (table.backing_off && phase_ == Phase::kPlaying) return;
    if (table.match->finished()) {
      if (phase_ == Phase::kFinishing) return;
      if (Now() >= measure_from_) ++result_.matches_finished;
      return Replace(index);
    }
    table.sent = Now();
    if (phase_ == Phase::kPlaying && plan_.rate && table.moves_sent == table.moves_due) return;
    if (phase_ == Phase::kFinishing || table.match->version() >= table.last_version) {
      table.match->Finish();
    } else if (!table.match->Move()) {
      return;
    }
    table.due = plan_.rate ? DueTime(table.moves_sent++ * plan_.matches + index) : table.sent;
    ++moves_under_way_;
  }

  void OnMoveDone(int index, const absl::Status& status) {
    Table& table = tables_[index];
    if (!table.due) return;  // It was a move of the set-up.
    const Instant due = *std::exchange(table.due, std::nullopt);
    const Instant now = Now();
    --moves_under_way_;
    if (phase_ == Phase::kFinishing) return;
    if (!status.ok()) ++result_.errors_by_reason[ReasonOf(status)];
    if (status.ok()) table.refusals_in_a_row = 0;
    if (RetryDelayOf(status)) BackOff(index, status);
    if (now < measure_from_) return;
    if (!status.ok()) {
      if (now < measure_until_) ++IntervalAt(now).refusals;
      return result_.refusal_latencies.Add(absl::FromChrono(now - table.sent));
    }
    result_.latencies.Add(absl::FromChrono(now - due));
    if (now >= measure_until_) return;
    ++result_.moves;
    ++IntervalAt(now).moves;
    IntervalAt(now).latencies.Add(absl::FromChrono(now - due));
  }

  LoadResult::Interval& IntervalAt(Instant time) {
    const auto count = static_cast<int64_t>(result_.intervals.size());
    return result_.intervals[(time - measure_from_) * count / (measure_until_ - measure_from_)];
  }

  // As the terminal would, the bot waits and then tries again. The refused move is still due. If
  // more are due by then, all but one are given up, and not sent in a burst.
  void BackOff(int index, const absl::Status& refusal) {
    Table& table = tables_[index];
    table.backing_off = true;
    if (plan_.rate && phase_ == Phase::kPlaying) --table.moves_sent;
    network_.At(network_.RetryTime(refusal, table.refusals_in_a_row++), [this, index] {
      tables_[index].backing_off = false;
      if (phase_ != Phase::kPlaying) return;
      GiveUpDueMoves(index, /*keep=*/1);
      Proceed(index);
    });
  }

  // Each has waited at least until now. Leaving it out would flatter a server that has fallen
  // behind.
  void GiveUpDueMoves(int index, int keep) {
    for (Table& table = tables_[index]; table.moves_sent + keep < table.moves_due;
         ++table.moves_sent) {
      if (Now() < measure_from_) continue;
      const Instant due = DueTime(table.moves_sent * plan_.matches + index);
      result_.latencies.Add(absl::FromChrono(Now() - due));
      ++result_.unsent_moves;
    }
  }

  void OnFailure(int table, const absl::Status& why) {
    EndSetUp(table);
    const std::optional<absl::Duration> wait = RetryDelayOf(why);
    if (phase_ == Phase::kSettingUp) {
      if (!wait) return failure_.Update(why);
      last_refusal_ = why;
    } else if (tables_[table].due) {
      OnMoveDone(table, why);
    } else if (phase_ != Phase::kFinishing) {
      ++result_.errors_by_reason[ReasonOf(why)];
    }
    network_.At(Now() + absl::ToChronoNanoseconds(wait.value_or(absl::Seconds(1))), [this, table] {
      if (phase_ == Phase::kSettingUp || phase_ == Phase::kPlaying) Replace(table);
    });
  }

  const LoadPlan& plan_;
  const std::function<void(const std::string&)>& progress_;
  LoadResult result_;
  std::vector<Table> tables_;
  Phase phase_ = Phase::kSettingUp;
  absl::Status failure_;
  // The last one during the set-up that advised a wait.
  absl::Status last_refusal_;
  std::deque<int> empty_tables_;
  int set_ups_under_way_ = 0;
  int tables_ready_ = 0;
  int64_t moves_offered_ = 0;
  int moves_under_way_ = 0;
  Instant start_;
  Instant measure_from_;
  Instant measure_until_;
  Network network_;
};

}  // namespace

absl::StatusOr<LoadResult> RunLoad(const LoadPlan& plan,
                                   const std::function<void(const std::string&)>& progress) {
  ASSIGN_OR_RETURN(TlsContext tls, MakeTlsContext(plan.tls));
  return LoadRun(plan, std::move(tls), progress).Run();
}

}  // namespace yearworm::client
