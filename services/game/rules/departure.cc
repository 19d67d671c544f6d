#include "services/game/rules/departure.h"

#include <algorithm>

#include "services/game/rules/lobby.h"
#include "services/game/rules/roster.h"
#include "services/game/rules/round.h"
#include "services/game/rules/turn.h"

namespace yearworm::game::rules {
namespace {

// If the host's token has lost its last place, in `seat`, the role goes to a teammate, or else to
// the next seat. Returns the host's access id after that.
int HandOverHost(Draft& draft, int seat) {
  const State& state = draft.state();
  const int host = state.host_access_id;
  if (!state.players[seat].IsHeldBy(host) || OccupantsWith(draft, host) > 0) return host;
  for (int step = 0; step < draft.seats(); ++step) {
    for (const Draft::Occupant& heir : draft.occupants()) {
      if (heir.seat != (seat + step) % draft.seats() || state.IsRevoked(heir.access_id)) continue;
      draft.AddEvent().mutable_host_changed()->set_access_id(heir.access_id);
      return heir.access_id;
    }
  }
  return host;
}

// A lobby must not go on naming a first player who has gone.
void ForgetFirstPlayer(Draft& draft) {
  v1::Settings& settings = *draft.AddEvent().mutable_settings_changed()->mutable_settings();
  settings = draft.state().chosen_settings;
  settings.clear_first_player();
}

void CarryOnWithout(Draft& draft, int seat) {
  const State& state = draft.state();
  if (state.draw.result) return;
  if (state.IsTogether()) return StopAwaiting(draft, seat);
  if (seat == state.active_seat) {
    Discard(draft, v1::DISCARD_REASON_PLAYER_DEPARTED);
    PassTurnOn(draft);
  } else if (state.draw.challenge && state.draw.challenge->seat == seat) {
    draft.clocks().Stop(v1::CLOCK_CHALLENGE_ANSWER);
  } else {
    CloseWindowIfUnwanted(draft, state.draw.passed);
  }
}

template <typename Predicate>
void RemoveOccupants(Draft& draft, Predicate goes) {
  Draft::Occupants& occupants = draft.occupants();
  occupants.erase(std::remove_if(occupants.begin(), occupants.end(), goes), occupants.end());
}

}  // namespace

void Depart(Draft& draft, int seat, bool removed) {
  const State& state = draft.state();
  const Player& player = state.players[seat];
  auto& event = *draft.AddEvent().mutable_player_departed();
  event.set_seat(seat);
  event.set_name(player.name);
  event.set_removed(removed);
  event.set_player_id(player.id);
  draft.seat(seat).departed = true;
  RemoveOccupants(draft, [seat](const Draft::Occupant& occupant) { return occupant.seat == seat; });

  if (!state.started && SeatGoesFirst(state, player)) ForgetFirstPlayer(draft);
  if (draft.RemainingPlayers() > 0) {
    NoteChangeOfSeats(draft, HandOverHost(draft, seat));
    if (state.started) CarryOnWithout(draft, seat);
  } else if (state.started || player.IsHeldBy(state.host_access_id)) {
    // Only a lobby whose host has no seat stays open with nobody in it.
    EndEarly(draft, v1::END_REASON_NOBODY_LEFT);
  }
}

void DepartFromTeam(Draft& draft, int seat, const std::vector<const Person*>& members,
                    bool removed) {
  const State& state = draft.state();
  bool names_first_player = false;
  for (const Person* member : members) {
    auto& event = *draft.AddEvent().mutable_member_departed();
    event.set_seat(seat);
    event.set_player_id(member->id);
    event.set_name(member->name);
    event.set_removed(removed);
    RemoveOccupants(draft, [&](const Draft::Occupant& other) { return other.id == member->id; });
    if (!state.started && GoesFirst(state, *member)) names_first_player = true;
  }
  if (members.size() == state.players[seat].members.size()) {
    Depart(draft, seat, removed);
    return;
  }
  if (names_first_player) ForgetFirstPlayer(draft);
  NoteChangeOfSeats(draft, HandOverHost(draft, seat));
}

}  // namespace yearworm::game::rules
