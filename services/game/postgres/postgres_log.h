// The MatchLog on PostgreSQL, and with it the rest of a replica's Storage.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_LOG_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_LOG_H_

#include <string>
#include <vector>

#include "services/common/batcher.h"
#include "services/common/database_probe.h"
#include "services/game/match/match_context.h"
#include "services/game/postgres/committer.h"
#include "services/game/postgres/directory_statements.h"
#include "services/game/postgres/event_statements.h"
#include "services/game/postgres/group_statements.h"

namespace yearworm::game {

// Each kind of work has its own connection, so that none waits behind a slower kind: commits,
// tails, look-ups for joins and creates, long reads, and probes. Commits, reads of the log and
// look-ups that wait at the same time go into one statement of their kind. Destroy it once the loop
// has stopped.
class PostgresLog final : public MatchLog {
 public:
  // `listening` must be a direct connection, for LISTEN.
  PostgresLog(EventLoop& loop, GameMetrics& metrics, const DatabaseOptions& database,
              const DatabaseOptions& listening);

  Storage storage() { return {*this, feed_, *directory_, *groups_, *events_}; }

  void Commit(Append append, Committed done) override {
    committer_.Commit(std::move(append), std::move(done));
  }
  void ReadTail(Position after, Done<Page> done) override {
    tails_.Ask("", std::move(after), std::move(done));
  }
  void ReadPage(const std::string& owner, VersionRange range, Done<Page> done) override {
    pages_.Ask(owner, std::move(range), std::move(done));
  }
  void ReadCheckpoint(const std::string& owner, const std::string& match_id, int through,
                      Done<std::optional<Checkpoint>> done) override {
    checkpoints_.Ask(owner, {match_id, 0, through}, std::move(done));
  }
  void RunProbe(std::vector<Position> positions, Done<Probe> done) override;
  void Delete(const std::string& match_id, Done<bool> done) override;
  void RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) override;

 private:
  absl::Status CheckHealth(Connection& connection);
  absl::StatusOr<Probe> TakeProbe(Connection& connection, const std::vector<Position>& positions);

  Scheduler& scheduler_;

  // For the prober's thread.
  DatabaseProbe health_probe_;
  absl::Status health_;
  absl::Duration next_health_check_ = -absl::InfiniteDuration();
  std::string id_key_;

  // These come last, so that their threads stop first.
  ChangeFeed feed_;
  Committer committer_;
  StatementPool short_reads_;
  StatementPool look_ups_;
  StatementPool long_reads_;
  StatementPool prober_;
  Batcher<Position, Page> tails_;
  Batcher<VersionRange, Page> pages_;
  Batcher<VersionRange, std::optional<Checkpoint>> checkpoints_;
  const std::unique_ptr<MatchDirectory> directory_ = MakeDirectory(look_ups_, long_reads_);
  const std::unique_ptr<GroupRecords> groups_ = MakeGroupRecords(long_reads_);
  const std::unique_ptr<EventFeed> events_ = MakeEventFeed(look_ups_, long_reads_);
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_LOG_H_
