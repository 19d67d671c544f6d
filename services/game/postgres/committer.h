// Commits the rows of all of a replica's matches, many to a statement, on the event loop.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_COMMITTER_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_COMMITTER_H_

#include <bitset>
#include <optional>
#include <vector>

#include "services/common/server/loop_connection.h"
#include "services/game/match/game_metrics.h"
#include "services/game/postgres/change_feed.h"

namespace yearworm::game {

// One statement is under way at a time, and the rows that come meanwhile go into the next. A
// replica with many matches in play also lets rows gather for a moment, since a commit costs far
// more than a row. For the event loop only. Destroy it once that has stopped.
class Committer {
 public:
  Committer(EventLoop& loop, const DatabaseOptions& database, GameMetrics& metrics,
            ChangeFeed& feed);

  // See MatchLog::Commit().
  void Commit(Append append, MatchLog::Committed done);

 private:
  struct Write {
    Append append;
    MatchLog::Committed done;
  };
  using Writes = std::vector<std::unique_ptr<Write>>;

  bool ShouldGather(const std::string& match_id);
  void SendNextBatch();
  void Send(bool expects_race);
  void OnResult(const absl::StatusOr<LoopConnection::Column>& added, bool expected_race);

  EventLoop& loop_;
  LoopConnection connection_;
  GameMetrics& metrics_;
  ChangeFeed& feed_;
  Writes waiting_;
  // The rows of a statement that failed, each of which now gets one of its own.
  Writes suspects_;
  Writes sent_;
  absl::Duration sent_at_;
  bool will_send_ = false;
  // Set while the waiting rows are left to gather.
  std::optional<Scheduler::Timer> gathering_;
  // A bit for each match that has had a row lately, by its id's hash.
  std::bitset<64> recent_matches_;
  absl::Duration recent_since_;
  bool busy_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_COMMITTER_H_
