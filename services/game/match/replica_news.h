// What the replicas tell each other of their matches. Any of it can be late or get lost, and the
// log is always right.
#ifndef YEARWORM_SERVICES_GAME_MATCH_REPLICA_NEWS_H_
#define YEARWORM_SERVICES_GAME_MATCH_REPLICA_NEWS_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "services/game/match/match_log.h"

namespace yearworm::game {

// What replicas tell each other of a token's streams. See Presence.
struct PresenceSignal {
  enum Kind : char { kHere = 'h', kGone = 'g', kWhoHasGone = 'w', kViewers = 'v' };

  Kind kind;
  // With kViewers, a number that stands for the sender.
  int access_id = 0;
  // With kViewers, how many the sender has. See Audience.
  int viewers = 0;
};

// A durable row, with the fingerprint of the one that it follows.
struct NextRow {
  uint64_t fingerprint_before = 0;
  Row row;
};

// A hint that a match's log has reached a version or, with `presence`, of who is connected.
struct Change {
  std::string match_id;
  int version = 0;
  std::optional<PresenceSignal> presence;
  // The row of that version, which spares a read. May be null.
  std::shared_ptr<const NextRow> next;
};

// What a replica has to do with a match.
enum class Interest {
  kNone,
  // It has a copy, and may commit rows that other replicas have to hear of.
  kHeld,
  // It has watchers too, who wait for the rows that other replicas commit.
  kWatched,
};

class ReplicaNews {
 public:
  virtual ~ReplicaNews() = default;

  // `listener` hears of the rows that other replicas commit to the matches that are watched here,
  // and of every erasure.
  virtual void Listen(std::function<void(const Change&)> listener) = 0;
  // A match is kHeld first. Say kWatched again after a change was lost, since the other replicas
  // may not know of it.
  virtual void SetInterest(const std::string& match_id, Interest interest) = 0;
  // Passes the signal to the other replicas' listeners. It writes nothing.
  virtual void Announce(const std::string& match_id, PresenceSignal signal) = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_REPLICA_NEWS_H_
