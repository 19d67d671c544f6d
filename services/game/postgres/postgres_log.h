// The MatchLog on PostgreSQL. Statements run on threads of its own.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_LOG_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_LOG_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "services/common/database_probe.h"
#include "services/common/worker_pool.h"
#include "services/game/match/game_metrics.h"
#include "services/game/match/match_log.h"
#include "services/game/match/scheduler.h"
#include "services/game/postgres/batcher.h"
#include "services/game/postgres/change_feed.h"

namespace yearworm::game {

// Each kind of work has its own connection, so that none waits behind a slower kind: commits,
// tails, look-ups in the directory, long reads, and probes. Commits and tails of different matches
// that wait at the same time go into one statement. Destroy it once the scheduler has stopped.
class PostgresLog final : public MatchLog {
 public:
  // `listening` must be a direct connection, for LISTEN.
  PostgresLog(Scheduler& scheduler, GameMetrics& metrics, const DatabaseOptions& database,
              const DatabaseOptions& listening);

  void Commit(Append append, std::function<void(const absl::Status&, Append)> done) override;
  void ReadTail(Position after, Done<Page> done) override;
  void ReadPage(const std::string& match_id, int after, int through, Done<Page> done) override;
  void ReadCheckpoint(const std::string& match_id, int through,
                      Done<std::optional<Checkpoint>> done) override;
  void RunProbe(std::vector<Position> positions, Done<Probe> done) override;
  void Listen(std::function<void(const Change&)> listener) override;
  void SetInterest(const std::string& match_id, Interest interest) override;
  void Announce(const std::string& match_id, PresenceSignal signal) override;
  void FindByJoinCode(const std::string& owner, const std::string& join_code,
                      Done<std::string> done) override;
  void CountLiveMatches(const std::string& app, int limit, Done<int> done) override;
  void ListMatches(const std::string& owner, const MatchQuery& query,
                   Done<std::vector<DirectoryEntry>> done) override;
  void FindIdleMatches(absl::Duration idle, int limit,
                       Done<std::vector<std::string>> done) override;
  void FindOldMatches(absl::Duration age, int limit, Done<std::vector<std::string>> done) override;
  void Erase(const std::string& match_id, Done<bool> done) override;
  void RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) override;
  void ReadHeardSongs(const std::string& group_id, Done<stored::HeardSongs> done) override;
  void ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                     Done<std::vector<v1::Standing>> done) override;
  void DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                        Done<bool> done) override;
  void DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) override;
  void ListApps(Done<std::vector<v1::AppSummary>> done) override;
  void DeleteGroupsOfApp(const std::string& app, Done<bool> done) override;

 private:
  struct Write {
    Append append;
    std::function<void(const absl::Status&, Append)> done;
  };
  // A write is large, and changes hands several times on its way to the writer and back.
  using WritePtr = std::shared_ptr<Write>;
  struct Read {
    Position position;
    Done<Page> done;
  };

  // Runs `work(Connection&)` on `pool`, and then `done` on the scheduler.
  template <typename Result, typename Work>
  void Run(WorkerPool& pool, const std::string& owner, Work work, Done<Result> done);
  template <typename Item>
  void Gather(Item item, std::vector<Item>& gathered, Batcher<Item>& batcher);
  void RunWrites(Connection& connection, std::vector<WritePtr> writes);
  void RunReads(Connection& connection, std::vector<Read> reads);
  absl::Status CheckHealth(Connection& connection);
  absl::StatusOr<Probe> TakeProbe(Connection& connection, const std::vector<Position>& positions);

  Scheduler& scheduler_;
  GameMetrics& metrics_;
  // For the scheduler's thread.
  std::function<void(const Change&)> listener_;
  std::vector<WritePtr> gathered_writes_;
  std::vector<Read> gathered_reads_;
  // For the prober's thread.
  DatabaseProbe health_probe_;
  absl::Status health_;
  absl::Duration next_health_check_ = -absl::InfiniteDuration();
  std::string id_key_;

  // Last, so that their threads stop first.
  ChangeFeed feed_;
  Batcher<WritePtr> writer_;
  Batcher<Read> reader_;
  WorkerPool look_ups_;
  WorkerPool long_reads_;
  WorkerPool prober_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_LOG_H_
