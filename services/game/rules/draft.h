// An outcome in the making. One decision owns it, and drops it if the command is refused.
#ifndef YEARWORM_SERVICES_GAME_RULES_DRAFT_H_
#define YEARWORM_SERVICES_GAME_RULES_DRAFT_H_

#include <cstdint>
#include <optional>

#include "absl/container/inlined_vector.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/game/rules/command.h"
#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// Collects events, and tracks the few facts that a later event of the same row depends on, so that
// deciding never copies a State. The state and the supply must outlive it.
class Draft {
 public:
  struct Seat {
    int tokens = 0;
    bool departed = false;
  };
  // A single player or a team's member, who is still in the match.
  struct Occupant {
    int seat = 0;
    int id = 0;
    int access_id = 0;
  };
  using Occupants = absl::InlinedVector<Occupant, kMaxPlayers>;

  // `supply` may be null.
  Draft(const State& state, const Supply* supply, absl::Time now);

  // The state before the command.
  const State& state() const { return state_; }
  int64_t now() const { return now_; }

  v1::Event& AddEvent() { return *outcome_.add_events(); }
  stored::Secret& secret() { return *outcome_.mutable_secret(); }

  // The seats as they are after the events so far.
  int seats() const { return std::ssize(table().seats); }
  Seat& seat(int index) { return table().seats[index]; }
  const Seat& seat(int index) const { return table().seats[index]; }
  int AddSeat() {
    table().seats.emplace_back();
    return seats() - 1;
  }
  Occupants& occupants() { return table().occupants; }
  const Occupants& occupants() const { return table().occupants; }
  // The id for one more player, team or member.
  int NewPlayerId() { return ++players_joined_; }
  int RemainingPlayers() const;
  void ChangeTokens(int seat, int change, v1::TokenReason reason);

  Clocks& clocks() { return clocks_; }
  void StartClock(v1::Clock clock, int seconds);
  // Stops all but the stall clock.
  void StopCardClocks();
  int& quiet_turns() { return quiet_turns_; }

  // Fixes the shuffle in a start's row. Null if the supply has none that the match may use.
  const stored::Shuffle* FixShuffle();
  // Only once FixShuffle() has given one.
  const Supply& supply() const { return *supply_; }
  int cards_left() const { return shuffle_->size() - cards_taken_; }
  bool HasCardAtHand() const;
  // The next card. If it is not at hand, a blank one, and Finish() will refuse.
  stored::Song TakeCard();

  // Stops the clocks, and leaves the supply alone.
  void MarkEnded();

  absl::StatusOr<stored::Outcome> Finish();

 private:
  struct Table {
    absl::InlinedVector<Seat, kMaxPlayers> seats;
    Occupants occupants;
  };

  // Made on first use, since an answer in a crowd must not cost more for each seat.
  Table& table() const;
  // Null unless the supply holds the match's song number `index`.
  const stored::Song* Supplied(int index) const;

  const State& state_;
  const Supply* supply_;
  const int64_t now_;
  stored::Outcome outcome_;
  mutable std::optional<Table> table_;
  int players_joined_;
  Clocks clocks_;
  int quiet_turns_;
  // Null in the lobby and after the end.
  const stored::Shuffle* shuffle_ = nullptr;
  int cards_taken_;
  bool out_of_cards_ = false;
};

absl::Status OutOfCards();

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_DRAFT_H_
