// The standings of groups and people, and the songs that groups have heard. The rows of MatchLog
// add to them.
#ifndef YEARWORM_SERVICES_GAME_MATCH_GROUP_RECORDS_H_
#define YEARWORM_SERVICES_GAME_MATCH_GROUP_RECORDS_H_

#include <string>
#include <vector>

#include "services/game/match/match_directory.h"

namespace yearworm::game {

class GroupRecords {
 public:
  // A group remembers this many songs: the latest.
  static constexpr int kMaxHeardSongs = 50'000;

  virtual ~GroupRecords() = default;

  // It only orders a shuffle, so it may include what is not durable yet.
  virtual void ReadHeardSongs(const std::string& owner, const std::string& group_id,
                              Done<stored::HeardSongs> done) = 0;
  // Most wins first, passing over `skip`. The scope has a group, a person or both.
  virtual void ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                             Done<std::vector<v1::Standing>> done) = 0;
  // These give whether there was anything to delete. Many standings go in several commits.
  virtual void DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                                Done<bool> done) = 0;
  virtual void DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_GROUP_RECORDS_H_
