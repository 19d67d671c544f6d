// What all the matches of a replica share.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_CONTEXT_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_CONTEXT_H_

#include <functional>
#include <string>

#include "services/common/fair_pool.h"
#include "services/common/server/scheduler.h"
#include "services/game/match/card_source.h"
#include "services/game/match/database_clock.h"
#include "services/game/match/event_feed.h"
#include "services/game/match/game_metrics.h"
#include "services/game/match/group_records.h"
#include "services/game/match/match_request.h"
#include "services/game/match/replica_news.h"

namespace yearworm::game {

// All that the core takes from the database.
struct Storage {
  MatchLog& log;
  ReplicaNews& news;
  MatchDirectory& directory;
  GroupRecords& groups;
  EventFeed& events;
};

struct MatchContext {
  Scheduler& scheduler;
  MatchLog& log;
  ReplicaNews& news;
  MatchDirectory& directory;
  GroupRecords& groups;
  EventFeed& events;
  CardSource& cards;
  GameMetrics& metrics;

  // A place for each call that waits for its answer, in any match.
  FairPool waiting_calls;
  // The bytes that streams hold for clients that have not read them yet.
  FairPool stream_bytes;
  // How often a match that is being played tells the deck service that it needs its songs.
  absl::Duration keep_songs_interval;
  // How many rows a match has between two checkpoints.
  int checkpoint_rows;
  // How many rows an erasure rewrites in one commit, so that no move waits long behind it.
  int erasure_rows;

  // These three follow the probes of the database.
  bool database_available = false;
  DatabaseClock clock;
  std::string id_key;

  // Tells the cache that nobody is asking any more for a match that does not exist.
  std::function<void(const std::string& match_id)> forget;

  // May refuse a row that the rules have accepted. `ownership` is that of the match before the row.
  std::function<absl::Status(const CommandRequest& request, const stored::Ownership& ownership,
                             const stored::Outcome& row)>
      admit_row;

  // The time against which deadlines run.
  absl::Time Now() const { return clock.At(scheduler.Uptime()); }
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_CONTEXT_H_
