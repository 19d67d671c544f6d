// Finds matches by something other than their id. The rows of MatchLog enter them.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_DIRECTORY_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_DIRECTORY_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "services/game/match/match_log.h"
#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::game {

struct DirectoryEntry {
  std::string match_id;
  std::string app;
  int version = 0;
  bool finished = false;
  absl::Time create_time;
  absl::Time update_time;
  std::string join_code;
  std::string group_name;
  // As in v1::MatchSummary.
  std::optional<bool> started;
  v1::EndReason end_reason = v1::END_REASON_UNSPECIFIED;
  std::optional<int> players;
};

// Whose matches or standings are meant. An empty field chooses nothing. A person needs an app.
struct Scope {
  std::string app;
  std::string group_id;
  std::string person_id;
};

struct MatchQuery {
  Scope scope;
  std::optional<bool> finished;
  // The lowest and the highest id to list. Unset: any.
  std::optional<std::pair<std::string, std::string>> id_range;
  // The list goes on after this entry, of which only the creation time and the id matter.
  std::optional<DirectoryEntry> after;
  int limit = 0;
};

// Asks about an app's unfinished matches, of which it counts no more than `limit`.
struct LiveQuery {
  std::string app;
  int limit = 0;
  // As in Listing.
  int creator = 0;
};

struct LiveMatches {
  int all = 0;
  int without_secret_key = 0;
  int of_creator = 0;
};

// Whether the asker may make one more. As in a FairPool, one address leaves some for the others.
// And all who lack the app's secret key leave some for those who have it.
inline bool HasRoom(const LiveQuery& query, const LiveMatches& live) {
  const int free = query.limit - live.all - 1;
  if (free < 0 || query.creator == 0) return free >= 0;
  return (live.of_creator == 0 || live.of_creator < 3 * free) &&
         live.without_secret_key < query.limit - query.limit / 8;
}

class MatchDirectory {
 public:
  static constexpr absl::Duration kCodeLifeAfterEnd = absl::Hours(1);

  virtual ~MatchDirectory() = default;

  // The id of the match that has this code or, failing that, has had it. An empty string if there
  // is none, or it ended more than kCodeLifeAfterEnd ago.
  virtual void FindByJoinCode(const std::string& owner, const std::string& join_code,
                              Done<std::string> done) = 0;
  // Those who asked just before, and share the round trip, count as having made their matches
  // if there was room.
  virtual void CountLiveMatches(const std::string& owner, LiveQuery query,
                                Done<LiveMatches> done) = 0;

  // Newest first.
  virtual void ListMatches(const std::string& owner, const MatchQuery& query,
                           Done<std::vector<DirectoryEntry>> done) = 0;
  // The ids of unfinished matches with no row in the last `idle`. Both keep to one order, and pass
  // over the first `skip`.
  virtual void FindIdleMatches(absl::Duration idle, int skip, int limit,
                               Done<std::vector<std::string>> done) = 0;
  // The ids of matches that ended more than `age` ago.
  virtual void FindOldMatches(absl::Duration age, int skip, int limit,
                              Done<std::vector<std::string>> done) = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_DIRECTORY_H_
