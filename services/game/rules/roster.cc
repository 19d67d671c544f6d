#include "services/game/rules/roster.h"

#include <algorithm>

#include "api/refusal.h"
#include "services/game/rules/legality.h"
#include "services/game/rules/settings.h"

namespace yearworm::game::rules {
namespace {

absl::Status Refuse(const Draft& draft, Obstacle obstacle) {
  return Explain(obstacle, draft.state(), v1::MOVE_KIND_UNSPECIFIED, draft.now());
}

bool AllShare(const Draft& draft, int access_id) {
  return OccupantsWith(draft, access_id) == std::ssize(draft.occupants());
}

}  // namespace

absl::StatusOr<int> Grant(Draft& draft, const std::string& token_hash, int limit) {
  const int granted = draft.state().token_hashes.size();
  if (granted >= limit) {
    return Refusal(
        REASON_TOO_MANY_ACCESS_TOKENS,
        "The match has reached its limit of {limit} players, spectators and reissued seats.",
        {{"limit", limit}});
  }
  draft.secret().add_token_hashes(token_hash);
  return granted + 1;
}

int OccupantsWith(const Draft& draft, int access_id) {
  return std::ranges::count(draft.occupants(), access_id, &Draft::Occupant::access_id);
}

const Person* FindPerson(const State& state, const std::string& person_id) {
  for (const Player& player : state.players) {
    for (const Person& person : player.people()) {
      if (!player.departed && person.person_id == person_id) return &person;
    }
  }
  return nullptr;
}

void HandOver(Draft& draft, Draft::Occupant& occupant, int access_id) {
  auto& event = *draft.AddEvent().mutable_seat_reassigned();
  event.set_seat(occupant.seat);
  event.set_access_id(access_id);
  if (draft.state().players[occupant.seat].is_team) event.set_member_player_id(occupant.id);
  occupant.access_id = access_id;
}

void NoteChangeOfSeats(Draft& draft, int host_access_id) {
  const State& state = draft.state();
  if (!state.started) {
    RestartLobbyClock(draft, host_access_id);
  } else if (!state.IsTogether() && !state.chosen_settings.has_challenge_window_seconds()) {
    const bool one_screen = AllShare(draft, draft.occupants().front().access_id);
    const int seconds = DefaultChallengeWindowSeconds(one_screen);
    if (seconds != state.settings.challenge_window_seconds()) {
      draft.secret().set_challenge_window_seconds(seconds);
    }
  }
}

void RestartLobbyClock(Draft& draft, int host_access_id) {
  if (!AllShare(draft, host_access_id)) {
    draft.StartClock(v1::CLOCK_STALL, kStallSeconds);
  } else {
    draft.clocks().Stop(v1::CLOCK_STALL);
  }
}

absl::Status CheckOpen(const Draft& draft) {
  if (draft.state().finished()) return Refuse(draft, Obstacle::kFinished);
  if (draft.state().IsTooLong()) return Refuse(draft, Obstacle::kMatchTooLong);
  return absl::OkStatus();
}

absl::Status CheckHost(const Draft& draft, int access_id) {
  if (!ActsAsHost(draft.state(), access_id)) return Refuse(draft, Obstacle::kHostOnly);
  return CheckOpen(draft);
}

absl::Status DecideReassignSeat(Draft& draft, int access_id, const ReassignSeat& reassign) {
  RETURN_IF_ERROR(CheckHost(draft, access_id));
  const State& state = draft.state();
  int player_id = reassign.player_id;
  const Person* person = nullptr;
  if (!reassign.person_id.empty()) {
    person = FindPerson(state, reassign.person_id);
    if (person == nullptr) return Refuse(draft, Obstacle::kNoSuchPlayer);
    player_id = person->id;
  }
  const std::optional<int> seat = player_id != 0 ? state.SeatOf(player_id) : reassign.seat;
  if (!seat) {
    return Refusal(REASON_BAD_SEAT, "Say which seat to reassign.");
  }
  if (!state.IsPlaying(*seat)) return Refuse(draft, Obstacle::kNoSuchPlayer);
  ASSIGN_OR_RETURN(const int holder, Grant(draft, reassign.token_hash, MaxAccessTokens(state)));
  const bool one_member = state.players[*seat].FindMember(player_id) != nullptr;
  for (Draft::Occupant& occupant : draft.occupants()) {
    if (one_member ? occupant.id == player_id : occupant.seat == seat) {
      HandOver(draft, occupant, holder);
    }
  }
  int host = state.host_access_id;
  if (person != nullptr && person->access_id == host && OccupantsWith(draft, host) == 0) {
    host = holder;
    draft.AddEvent().mutable_host_changed()->set_access_id(host);
  }
  NoteChangeOfSeats(draft, host);
  return absl::OkStatus();
}

}  // namespace yearworm::game::rules
