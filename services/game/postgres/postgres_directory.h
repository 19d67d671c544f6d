// MatchDirectory and GroupRecords on PostgreSQL: each call is one statement, in its owner's turn.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_DIRECTORY_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_DIRECTORY_H_

#include <string>
#include <vector>

#include "services/game/postgres/directory_statements.h"
#include "services/game/postgres/group_statements.h"
#include "services/game/postgres/statement_pool.h"

namespace yearworm::game {

class PostgresDirectory final : public MatchDirectory {
 public:
  // Join codes have a pool of their own, so that no long read holds up a join.
  PostgresDirectory(StatementPool& codes, StatementPool& pool) : codes_(codes), pool_(pool) {}

  void FindByJoinCode(const std::string& owner, const std::string& join_code,
                      Done<std::string> done) override {
    codes_.Run(owner, std::move(done), SelectByJoinCode, join_code);
  }
  void CountLiveMatches(const std::string& app, int limit, Done<int> done) override {
    pool_.Run("app " + app, std::move(done), SelectLiveCount, app, limit);
  }
  void ListMatches(const std::string& owner, const MatchQuery& query,
                   Done<std::vector<DirectoryEntry>> done) override {
    pool_.Run(owner, std::move(done), SelectEntries, query);
  }
  void FindIdleMatches(absl::Duration idle, int limit,
                       Done<std::vector<std::string>> done) override {
    pool_.Run(kOperator, std::move(done), SelectIdle, idle, limit);
  }
  void FindOldMatches(absl::Duration age, int limit, Done<std::vector<std::string>> done) override {
    pool_.Run(kOperator, std::move(done), SelectOld, age, limit);
  }
  void ListApps(Done<std::vector<v1::AppSummary>> done) override {
    pool_.Run(kOperator, std::move(done), SelectApps);
  }

 private:
  StatementPool& codes_;
  StatementPool& pool_;
};

class PostgresGroups final : public GroupRecords {
 public:
  explicit PostgresGroups(StatementPool& pool) : pool_(pool) {}

  void ReadHeardSongs(const std::string& group_id, Done<stored::HeardSongs> done) override {
    pool_.Run(group_id, std::move(done), SelectHeardSongs, group_id);
  }
  void ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                     Done<std::vector<v1::Standing>> done) override {
    pool_.Run(owner, std::move(done), SelectStandings, scope, skip, limit);
  }
  void DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                        Done<bool> done) override {
    pool_.Run(owner, std::move(done), DeleteSongsOfGroup, group_id);
  }
  void DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) override {
    pool_.Run(owner, std::move(done), DeleteStandingsOf, scope);
  }
  void DeleteGroupsOfApp(const std::string& app, Done<bool> done) override {
    pool_.Run(kOperator, std::move(done), DeleteAllGroupsOf, app);
  }

 private:
  StatementPool& pool_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_POSTGRES_DIRECTORY_H_
