#include "services/game/postgres/postgres_log.h"

#include "api/refusal.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/write_statements.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxTailsPerRead = 64;

DatabaseOptions ForLookUps(DatabaseOptions options) {
  options.session_settings = kLookupSessionSettings;
  return options;
}

}  // namespace

PostgresLog::PostgresLog(EventLoop& loop, GameMetrics& metrics, const DatabaseOptions& database,
                         const DatabaseOptions& listening)
    : scheduler_(loop),
      health_probe_(database, metrics.registry, "game", kTrialWrite),
      feed_(loop, database, listening, metrics),
      committer_(loop, ForLookUps(database), metrics, feed_),
      reader_(ForLookUps(database), kMaxTailsPerRead,
              std::bind_front(&PostgresLog::RunReads, this)),
      look_ups_(loop, ForLookUps(database), /*threads=*/1),
      long_reads_(loop, ForLookUps(database), /*threads=*/2),
      prober_(loop, ForLookUps(database), /*threads=*/1, /*max_waiting=*/1) {}

void PostgresLog::ReadTail(Position after, Done<Page> done) {
  // Posted, so that the reads that are in the sockets already join this one.
  if (gathered_reads_.empty())
    scheduler_.Post([this] { reader_.Add(std::exchange(gathered_reads_, {})); });
  gathered_reads_.push_back({std::move(after), std::move(done)});
}

void PostgresLog::RunReads(Connection& connection, std::vector<Read> reads) {
  std::vector<Position> positions(reads.size());
  for (size_t i = 0; i < reads.size(); ++i) positions[i] = std::move(reads[i].position);
  scheduler_.Post([tails = SelectTails(connection, positions), reads = std::move(reads)]() mutable {
    for (size_t i = 0; i < reads.size(); ++i) reads[i].done(std::move(tails[i]));
  });
}

void PostgresLog::ReadPage(const std::string& match_id, int after, int through, Done<Page> done) {
  long_reads_.Run(match_id, std::move(done), SelectPage, match_id, after, through);
}

void PostgresLog::ReadCheckpoint(const std::string& match_id, int through,
                                 Done<std::optional<Checkpoint>> done) {
  long_reads_.Run(match_id, std::move(done), SelectCheckpoint, match_id, through);
}

void PostgresLog::RunProbe(std::vector<Position> positions, Done<Probe> done) {
  prober_.Run(kOperator, std::move(done),
              [this, positions = std::move(positions)](Connection& connection) {
                absl::StatusOr<Probe> probe = TakeProbe(connection, positions);
                // The next check of the health names the cause.
                if (!probe.ok() && health_.ok()) next_health_check_ = -absl::InfiniteDuration();
                return probe;
              });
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

void PostgresLog::Delete(const std::string& match_id, Done<bool> done) {
  long_reads_.Run(kOperator, std::move(done), [this, match_id](Connection& connection) {
    absl::StatusOr<bool> existed = DeleteRows(connection, match_id);
    if (existed.value_or(false)) feed_.AnnounceToAll({match_id, kAnyVersion});
    return existed;
  });
}

void PostgresLog::RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) {
  long_reads_.Run(owner, std::move(done),
                  [this, rewrite = std::move(rewrite)](Connection& connection) {
                    absl::StatusOr<bool> written = RewriteRows(connection, rewrite);
                    if (written.value_or(false))
                      feed_.AnnounceToAll({rewrite.notice.after.match_id, kAnyVersion});
                    return written;
                  });
}

}  // namespace yearworm::game
