// Which other replicas have watchers of the matches that this replica holds. Those replicas are a
// match's "subscribers", and only they are told of its rows.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_SUBSCRIBERS_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_SUBSCRIBERS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/time/time.h"
#include "services/game/match/replica_news.h"

namespace yearworm::game {

// One thing that a replica says about a match.
struct Word {
  // The `news` about subscribers.
  static constexpr char kWhoWatches[] = "?";
  static constexpr char kIWatch[] = "+";
  static constexpr char kIDoNotWatch[] = "-";
  // Follows the version in news of a row that is meant for one replica. The row itself may follow.
  static constexpr char kRowMark = '=';

  // The replica that it goes to, or comes from. Empty: it goes to all.
  std::string replica;
  std::string match_id;
  std::string news;
};

// Not thread-safe. A replica asks who watches a match when it loads it, and says so when it begins
// to watch one. It unsubscribes by answering news that it no longer needs.
//
// Any word may be lost. The sweep then finds the row that nobody told of, and the replica says
// again that it watches. Times are uptimes.
class Subscribers {
 public:
  // A replica that has said nothing for this long has gone.
  static constexpr absl::Duration kLongestSilence = absl::Seconds(3);

  // Each of these two gives what to say in turn.
  std::optional<Word> SetInterest(const std::string& match_id, Interest interest);
  std::optional<Word> Hear(const Word& word);

  void NoteAlive(const std::string& replica, absl::Duration now) { last_heard_[replica] = now; }
  // Forgets the replicas that have gone, and counts the others.
  int CountOthers(absl::Duration now);

  // Notes that this replica has committed a row, and gives the replicas to tell of it.
  std::vector<std::string> NoteCommit(const std::string& match_id, int version);

 private:
  struct Held {
    bool watched = false;
    // Of the last row that this replica committed.
    int version = 0;
    std::vector<std::string> subscribers;
  };

  absl::flat_hash_map<std::string, Held> held_;
  absl::flat_hash_map<std::string, absl::Duration> last_heard_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_SUBSCRIBERS_H_
