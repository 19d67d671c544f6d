#include "services/game/postgres/postgres_log.h"

#include "api/refusal.h"
#include "services/game/postgres/directory_statements.h"
#include "services/game/postgres/group_statements.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/write_statements.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxRowsPerCommit = 512;
constexpr size_t kMaxTailsPerRead = 64;
constexpr size_t kMaxWaitingStatements = 4096;

DatabaseOptions ForLookUps(DatabaseOptions options) {
  options.session_settings = kLookupSessionSettings;
  return options;
}

}  // namespace

PostgresLog::PostgresLog(Scheduler& scheduler, GameMetrics& metrics,
                         const DatabaseOptions& database, const DatabaseOptions& listening)
    : scheduler_(scheduler),
      metrics_(metrics),
      health_probe_(database, metrics.registry, "game", kTrialWrite),
      feed_(database, listening, metrics,
            [&scheduler, &listener = listener_](std::vector<Change> changes) {
              scheduler.Post([&listener, changes = std::move(changes)] {
                for (const Change& change : changes) {
                  if (listener) listener(change);
                }
              });
            }),
      writer_(ForLookUps(database), kMaxRowsPerCommit,
              std::bind_front(&PostgresLog::RunWrites, this)),
      reader_(ForLookUps(database), kMaxTailsPerRead,
              std::bind_front(&PostgresLog::RunReads, this)),
      look_ups_(ForLookUps(database), /*threads=*/1, kMaxWaitingStatements),
      long_reads_(ForLookUps(database), /*threads=*/2, kMaxWaitingStatements),
      prober_(ForLookUps(database), /*threads=*/1, /*max_waiting_jobs=*/1) {}

template <typename Result, typename Work>
void PostgresLog::Run(WorkerPool& pool, const std::string& owner, Work work, Done<Result> done) {
  // What `done` holds must be released on the scheduler's thread, so it is moved out when it runs.
  const auto finish = [&scheduler = scheduler_, held = std::make_shared<Done<Result>>(std::move(
                                                    done))](absl::StatusOr<Result> result) {
    scheduler.Post([done = std::exchange(*held, nullptr), result = std::move(result)]() mutable {
      done(std::move(result));
    });
  };
  const absl::Status queued = pool.Submit(
      owner,
      [finish, work = std::move(work)](Connection& connection) { finish(work(connection)); });
  if (!queued.ok()) finish(queued);
}

// Requests that are already in the sockets are waiting too. Without them, the first of a burst
// would go alone, and the rest would wait out its commit.
template <typename Item>
void PostgresLog::Gather(Item item, std::vector<Item>& gathered, Batcher<Item>& batcher) {
  if (gathered.empty()) {
    scheduler_.WhenIdle([&gathered, &batcher] { batcher.Add(std::exchange(gathered, {})); });
  }
  gathered.push_back(std::move(item));
}

void PostgresLog::Commit(Append append, std::function<void(const absl::Status&, Append)> done) {
  auto write = std::make_shared<Write>(Write{std::move(append), std::move(done)});
  Gather(std::move(write), gathered_writes_, writer_);
}

void PostgresLog::RunWrites(Connection& connection, std::vector<WritePtr> writes) {
  std::vector<const Append*> appends(writes.size());
  for (size_t i = 0; i < writes.size(); ++i) appends[i] = &writes[i]->append;
  const absl::Duration start = scheduler_.Uptime();
  std::vector<absl::Status> results = InsertRows(connection, appends);
  metrics_.commit_duration.Observe(absl::ToDoubleSeconds(scheduler_.Uptime() - start));
  metrics_.commit_batch_rows.Observe(writes.size());

  std::vector<const Append*> committed;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (results[i].ok()) committed.push_back(appends[i]);
  }
  feed_.AnnounceRows(committed);

  std::vector<Scheduler::Task> answers(writes.size());
  for (size_t i = 0; i < writes.size(); ++i) {
    answers[i] = [write = std::move(writes[i]), result = std::move(results[i])] {
      write->done(result, std::move(write->append));
    };
  }
  scheduler_.PostAll(std::move(answers));
}

void PostgresLog::ReadTail(Position after, Done<Page> done) {
  Gather({std::move(after), std::move(done)}, gathered_reads_, reader_);
}

void PostgresLog::RunReads(Connection& connection, std::vector<Read> reads) {
  std::vector<Position> positions(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) positions[i] = std::move(reads[i].position);
  std::vector<absl::StatusOr<Page>> tails = SelectTails(connection, positions);
  std::vector<Scheduler::Task> answers(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) {
    answers[i] = [done = std::move(reads[i].done), tail = std::move(tails[i])]() mutable {
      done(std::move(tail));
    };
  }
  scheduler_.PostAll(std::move(answers));
}

void PostgresLog::ReadPage(const std::string& match_id, int after, int through, Done<Page> done) {
  Run(
      long_reads_, match_id,
      [=](Connection& connection) { return SelectPage(connection, match_id, after, through); },
      std::move(done));
}

void PostgresLog::ReadCheckpoint(const std::string& match_id, int through,
                                 Done<std::optional<Checkpoint>> done) {
  Run(
      long_reads_, match_id,
      [=](Connection& connection) { return SelectCheckpoint(connection, match_id, through); },
      std::move(done));
}

void PostgresLog::RunProbe(std::vector<Position> positions, Done<Probe> done) {
  Run(
      prober_, kOperator,
      [&log = *this, positions = std::move(positions)](Connection& connection) {
        absl::StatusOr<Probe> probe = log.TakeProbe(connection, positions);
        // The next check of the health names the cause.
        if (!probe.ok() && log.health_.ok()) log.next_health_check_ = -absl::InfiniteDuration();
        return probe;
      },
      std::move(done));
}

absl::Status PostgresLog::CheckHealth(Connection& connection) {
  if (scheduler_.Uptime() < next_health_check_) return health_;
  // The key is read first, so that the check vouches for it. A restored backup may have another, or
  // none yet, and then the old one serves.
  const absl::StatusOr<std::string> id_key = health_.ok() ? SelectIdKey(connection) : id_key_;
  health_ = health_probe_.Check();
  if (health_.ok() && id_key.ok() && *id_key != id_key_) {
    id_key_ = *id_key;
    feed_.SetSecret(id_key_);
  }
  next_health_check_ = scheduler_.Uptime() + absl::Milliseconds(health_.ok() ? 1000 : 200);
  return health_;
}

absl::StatusOr<Probe> PostgresLog::TakeProbe(Connection& connection,
                                             const std::vector<Position>& positions) {
  RETURN_IF_ERROR(CheckHealth(connection));
  if (id_key_.empty()) return DatabaseUnavailable();
  Probe probe{.clock = {.asked = scheduler_.Uptime()}, .id_key = id_key_};
  ASSIGN_OR_RETURN(probe.clock.time, SelectTime(connection));
  probe.clock.answered = scheduler_.Uptime();
  if (positions.empty()) return probe;
  const std::vector<absl::StatusOr<Page>> tails = SelectTails(connection, positions);
  for (size_t i = 0; i < tails.size(); ++i) {
    const absl::StatusOr<Page>& tail = tails[i];
    if (tail.status() == DatabaseUnavailable()) return tail.status();
    if (!tail.ok() || tail->fingerprint_before != positions[i].fingerprint || !tail->rows.empty()) {
      probe.changed_matches.push_back(positions[i].match_id);
    }
  }
  return probe;
}

void PostgresLog::Listen(std::function<void(const Change&)> listener) {
  listener_ = std::move(listener);
}

void PostgresLog::SetInterest(const std::string& match_id, Interest interest) {
  feed_.SetInterest(match_id, interest);
}

void PostgresLog::Announce(const std::string& match_id, PresenceSignal signal) {
  feed_.AnnounceToAll({.match_id = match_id, .presence = signal});
}

void PostgresLog::FindByJoinCode(const std::string& owner, const std::string& join_code,
                                 Done<std::string> done) {
  Run(
      look_ups_, owner,
      [=](Connection& connection) { return SelectByJoinCode(connection, join_code); },
      std::move(done));
}

void PostgresLog::CountLiveMatches(const std::string& app, int limit, Done<int> done) {
  Run(
      long_reads_, "app " + app,
      [=](Connection& connection) { return SelectLiveCount(connection, app, limit); },
      std::move(done));
}

void PostgresLog::ListMatches(const std::string& owner, const MatchQuery& query,
                              Done<std::vector<DirectoryEntry>> done) {
  Run(
      long_reads_, owner, [=](Connection& connection) { return SelectEntries(connection, query); },
      std::move(done));
}

void PostgresLog::FindIdleMatches(absl::Duration idle, int limit,
                                  Done<std::vector<std::string>> done) {
  Run(
      long_reads_, kOperator,
      [=](Connection& connection) { return SelectIdle(connection, idle, limit); }, std::move(done));
}

void PostgresLog::FindOldMatches(absl::Duration age, int limit,
                                 Done<std::vector<std::string>> done) {
  Run(
      long_reads_, kOperator,
      [=](Connection& connection) { return SelectOld(connection, age, limit); }, std::move(done));
}

void PostgresLog::Erase(const std::string& match_id, Done<bool> done) {
  Run(
      long_reads_, kOperator,
      [&feed = feed_, match_id](Connection& connection) {
        absl::StatusOr<bool> existed = DeleteRows(connection, match_id);
        if (existed.value_or(false)) feed.AnnounceToAll({match_id, kAnyVersion});
        return existed;
      },
      std::move(done));
}

void PostgresLog::RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) {
  Run(
      long_reads_, owner,
      [&feed = feed_,
       rewrite = std::make_shared<Rewrite>(std::move(rewrite))](Connection& connection) {
        absl::StatusOr<bool> written = RewriteRows(connection, *rewrite);
        if (written.value_or(false)) {
          feed.AnnounceToAll({rewrite->notice.after.match_id, kAnyVersion});
        }
        return written;
      },
      std::move(done));
}

void PostgresLog::ReadHeardSongs(const std::string& group_id, Done<stored::HeardSongs> done) {
  Run(
      long_reads_, group_id,
      [=](Connection& connection) { return SelectHeardSongs(connection, group_id); },
      std::move(done));
}

void PostgresLog::ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                                Done<std::vector<v1::Standing>> done) {
  Run(
      long_reads_, owner,
      [=](Connection& connection) { return SelectStandings(connection, scope, skip, limit); },
      std::move(done));
}

void PostgresLog::DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                                   Done<bool> done) {
  Run(
      long_reads_, owner,
      [=](Connection& connection) { return DeleteSongsOfGroup(connection, group_id); },
      std::move(done));
}

void PostgresLog::DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) {
  Run(
      long_reads_, owner,
      [=](Connection& connection) { return DeleteStandingsOf(connection, scope); },
      std::move(done));
}

void PostgresLog::ListApps(Done<std::vector<v1::AppSummary>> done) {
  Run(long_reads_, kOperator, &SelectApps, std::move(done));
}

void PostgresLog::DeleteGroupsOfApp(const std::string& app, Done<bool> done) {
  Run(
      long_reads_, kOperator,
      [=](Connection& connection) { return DeleteAllGroupsOf(connection, app); }, std::move(done));
}

}  // namespace yearworm::game
