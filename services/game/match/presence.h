// Which players of one match have lost their connection. It is a hint, and is never stored.
#ifndef YEARWORM_SERVICES_GAME_MATCH_PRESENCE_H_
#define YEARWORM_SERVICES_GAME_MATCH_PRESENCE_H_

#include <map>
#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/time/time.h"
#include "services/game/match/replica_news.h"

namespace yearworm::game {

// One replica's knowledge, by access id. A replica sees only its own streams, so when a token's
// last one closes, it tells the others that the token has gone. Any replica that still has a stream
// of that token answers that it is here. If no answer comes within kGrace, the token is away.
//
// A signal can get lost, so "gone" is repeated for as long as a token is away.
//
// Call Settle() after each of the other functions, and again when it asks for it. Times are
// uptimes.
class Presence {
 public:
  // Long enough for a client to reload its page, or to move to another replica.
  static constexpr absl::Duration kGrace = absl::Seconds(3);
  static constexpr absl::Duration kRepeatInterval = absl::Seconds(15);

  struct Effects {
    // For the other replicas.
    std::vector<PresenceSignal> signals;
    bool away_changed = false;
    // When to call Settle() again. Unset: no need.
    std::optional<absl::Duration> next;
  };

  void OpenStream(int access_id);
  void CloseStream(int access_id, absl::Duration now);
  void Hear(const PresenceSignal& signal, absl::Duration now);

  // `plays` says whether a token's absence would matter to the others.
  Effects Settle(absl::Duration now, absl::FunctionRef<bool(int)> plays);

  // In ascending order, as of the last Settle().
  const std::vector<int>& away() const { return away_; }

 private:
  struct Absence {
    absl::Duration since;
    // When the other replicas are next told of it.
    absl::Duration tell_at;
  };

  // How many streams each token has on this replica.
  std::map<int, int> streams_;
  std::map<int, Absence> absences_;
  std::vector<int> away_;
  std::vector<PresenceSignal> unsent_;
  bool has_asked_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_PRESENCE_H_
