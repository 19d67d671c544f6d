// One replica's Storage on a MemoryDatabase.
#ifndef YEARWORM_TESTS_SIMULATOR_MEMORY_LOG_H_
#define YEARWORM_TESTS_SIMULATOR_MEMORY_LOG_H_

#include <set>

#include "services/game/match/match_context.h"
#include "tests/simulator/memory_database.h"

namespace yearworm::game::simulator {

// Each call travels to the database, takes effect there even if the replica has crashed meanwhile,
// and travels back.
class MemoryLog final : public MatchLog,
                        public ReplicaNews,
                        public MatchDirectory,
                        public GroupRecords,
                        public EventFeed {
 public:
  MemoryLog(World& world, MemoryDatabase& database, Process& process)
      : world_(world), database_(database), process_(process) {}

  Storage storage() { return {*this, *this, *this, *this, *this}; }

  void Commit(Append append, Committed done) override;
  void ReadTail(Position after, Done<Page> done) override;
  void ReadPage(const std::string& owner, VersionRange range, Done<Page> done) override;
  void ReadCheckpoint(const std::string& owner, const std::string& match_id, int through,
                      Done<std::optional<Checkpoint>> done) override;
  void RunProbe(std::vector<Position> positions, Done<Probe> done) override;
  void Listen(std::function<void(const Change&)> listener) override;
  void SetInterest(const std::string& match_id, Interest interest) override;
  void Announce(const std::string& match_id, PresenceSignal signal) override;
  void FindByJoinCode(const std::string& owner, const std::string& join_code,
                      Done<std::string> done) override;
  void CountLiveMatches(const std::string& owner, LiveQuery query, Done<LiveMatches> done) override;
  void ListMatches(const std::string& owner, const MatchQuery& query,
                   Done<std::vector<DirectoryEntry>> done) override;
  void FindIdleMatches(absl::Duration idle, int skip, int limit,
                       Done<std::vector<std::string>> done) override;
  void FindOldMatches(absl::Duration age, int skip, int limit,
                      Done<std::vector<std::string>> done) override;
  void Delete(const std::string& match_id, Done<bool> done) override;
  void RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) override;
  void ReadHeardSongs(const std::string& owner, const std::string& group_id,
                      Done<stored::HeardSongs> done) override;
  void ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                     Done<std::vector<v1::Standing>> done) override;
  void DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                        Done<bool> done) override;
  void DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) override;
  void ReadEvents(const std::string& owner, const std::string& app, Cursor after, int limit,
                  Done<std::vector<v1::AppEvent>> done) override;
  void HasEventsAfter(const std::string& owner, const std::string& app, int64_t position,
                      Done<bool> done) override;
  void AddReport(const std::string& owner, NewReport report, Done<bool> done) override;
  void EraseNames(const std::string& owner, NamesToErase names, Done<bool> done) override;

  // Smaller pages, so that short matches take several.
  int tail_rows = kTailRows;
  int page_rows = kPageRows;
  // The replica runs an older release, and can read no row at all that others wrote.
  bool outdated = false;

  // Runs when a statement has taken effect, and before its answer travels back.
  std::function<void()> after_statement;

 private:
  // The match whose lock a statement needs, if any, and how long it then holds it.
  struct Lock {
    std::string match_id;
    absl::Duration time;
  };

  template <typename Result, typename Statement>
  void Run(Statement statement, Done<Result> done, const Lock& lock = {});
  absl::Status Insert(const Append& append);
  absl::StatusOr<Page> Select(const std::string& match_id, int after, int through, int most_rows,
                              std::optional<uint64_t> known_fingerprint);
  void FindByAge(bool finished, absl::Duration age, int skip, int limit,
                 Done<std::vector<std::string>> done);

  World& world_;
  MemoryDatabase& database_;
  Process& process_;
  std::set<std::string> watched_;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_MEMORY_LOG_H_
