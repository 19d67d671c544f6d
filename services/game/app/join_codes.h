// Finds the match of a join code, from memory if the code was used here lately.
#ifndef YEARWORM_SERVICES_GAME_APP_JOIN_CODES_H_
#define YEARWORM_SERVICES_GAME_APP_JOIN_CODES_H_

#include <array>
#include <string>

#include "services/game/match/match_cache.h"

namespace yearworm::game {

class JoinCodes {
 public:
  explicit JoinCodes(MatchCache& matches) : matches_(matches) {}

  // As MatchDirectory::FindByJoinCode(), but the match may have lost the code, or be gone. Whoever
  // finds that out calls Forget().
  void Find(const std::string& owner, const std::string& code, Done<std::string> done) {
    // Guesses are counted as they are answered. So a right one must not overtake any. And only
    // the database knows whether the code of a finished match has expired.
    if (const Entry& entry = PlaceOf(code);
        entry.code == code && lookups_ == 0 && matches_.HoldsUnfinished(entry.match_id)) {
      return done(entry.match_id);
    }
    ++lookups_;
    matches_.context().directory.FindByJoinCode(
        owner, code, [this, code, done = std::move(done)](absl::StatusOr<std::string> found) {
          --lookups_;
          if (found.ok() && !found->empty()) Remember(code, *found);
          done(std::move(found));
        });
  }

  void Remember(const std::string& code, const std::string& match_id) {
    PlaceOf(code) = {code, match_id};
  }
  void Forget(const std::string& code) {
    if (Entry& entry = PlaceOf(code); entry.code == code) entry = {};
  }

 private:
  struct Entry {
    std::string code;
    std::string match_id;
  };

  // A new code pushes out the one that has its place.
  Entry& PlaceOf(const std::string& code) {
    return entries_[std::hash<std::string>()(code) % entries_.size()];
  }

  MatchCache& matches_;
  std::array<Entry, 1024> entries_;
  int lookups_ = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_JOIN_CODES_H_
