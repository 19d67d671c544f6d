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

class MatchDirectory {
 public:
  static constexpr absl::Duration kCodeLifeAfterEnd = absl::Hours(1);

  virtual ~MatchDirectory() = default;

  // The id of the match that has this code or, failing that, has had it. An empty string if there
  // is none, or it ended more than kCodeLifeAfterEnd ago.
  virtual void FindByJoinCode(const std::string& owner, const std::string& join_code,
                              Done<std::string> done) = 0;
  // Counts the app's unfinished matches, no further than `limit`.
  virtual void CountLiveMatches(const std::string& app, int limit, Done<int> done) = 0;
  // Newest first.
  virtual void ListMatches(const std::string& owner, const MatchQuery& query,
                           Done<std::vector<DirectoryEntry>> done) = 0;
  // The ids of unfinished matches with no row in the last `idle`.
  virtual void FindIdleMatches(absl::Duration idle, int limit,
                               Done<std::vector<std::string>> done) = 0;
  // The ids of matches that ended more than `age` ago.
  virtual void FindOldMatches(absl::Duration age, int limit,
                              Done<std::vector<std::string>> done) = 0;
  // The apps that have matches or standings, by name. `has_key` is not set.
  virtual void ListApps(Done<std::vector<v1::AppSummary>> done) = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_DIRECTORY_H_
