#include "services/game/postgres/postgres_log.h"

#include "api/refusal.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/removal_statements.h"

namespace yearworm::game {
namespace {

// A match has one tail under way at most, so the cache bounds their number.
constexpr BatchLimits kTails = {.size = 64, .in_flight = 1, .places = size_t{1} << 30};
// Each may be large, and all in a batch wait for the whole of it.
constexpr BatchLimits kLongReads = {.size = 8, .in_flight = 2, .places = 1 << 16};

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
      short_reads_(loop, ForLookUps(database), /*threads=*/1),
      look_ups_(loop, ForLookUps(database), /*threads=*/2),
      long_reads_(loop, ForLookUps(database), /*threads=*/2),
      prober_(loop, ForLookUps(database), /*threads=*/1, /*max_waiting=*/1),
      tails_(short_reads_.Batching<Position, Page>("tails", kTails, SelectTails)),
      pages_(long_reads_.Batching<VersionRange, Page>("pages", kLongReads, SelectPages)),
      checkpoints_(long_reads_.Batching<VersionRange, std::optional<Checkpoint>>(
          "checkpoints", kLongReads, SelectCheckpoints)) {}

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
                    if (rewrite.notice && written.value_or(false))
                      feed_.AnnounceToAll({rewrite.match_id, kAnyVersion});
                    return written;
                  });
}

}  // namespace yearworm::game
