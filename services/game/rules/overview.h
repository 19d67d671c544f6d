// What follows from all of a match's seats, kept so that an answer need not look at each of them.
#ifndef YEARWORM_SERVICES_GAME_RULES_OVERVIEW_H_
#define YEARWORM_SERVICES_GAME_RULES_OVERVIEW_H_

#include <vector>

#include "absl/container/inlined_vector.h"
#include "services/game/rules/outcome.pb.h"

namespace yearworm::game::rules {

struct State;

using FewSeats = absl::InlinedVector<int, 4>;

struct Overview {
  // The remaining seats, best first (E7).
  std::vector<int> order;
  // By seat: its place, from 1. 0 in the lobby, and after a departure.
  std::vector<int> places;
  std::vector<FewSeats> seats_by_access_id;
  std::vector<int> seats_by_player_id;

  // Of the remaining seats of a Together match: those that have committed, those that the reveal
  // waits for (E4), and those whose guess the host could override (E6).
  int committed = 0;
  int awaited = 0;
  int overridable = 0;

  int SeatOf(int player_id) const {
    const bool known = player_id > 0 && player_id < std::ssize(seats_by_player_id);
    return known ? seats_by_player_id[player_id] : -1;
  }
  FewSeats SeatsHeldBy(int access_id) const {
    const bool known = access_id > 0 && access_id < std::ssize(seats_by_access_id);
    return known ? seats_by_access_id[access_id] : FewSeats();
  }
  // Adds a remaining seat to the three counts or, with a `sign` of -1, takes it out again.
  void Count(const stored::Rounds::Sheet& sheet, int sign);
};

Overview OverviewOf(const State& state);

inline bool IsAwaited(const stored::Rounds::Sheet& sheet) {
  return !sheet.asleep() && !sheet.answer().committed();
}

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_OVERVIEW_H_
