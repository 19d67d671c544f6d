#include "services/game/rules/seating.h"

#include <algorithm>
#include <utility>

namespace yearworm::game::rules {
namespace {

void AddMember(Person member, Player& team) {
  team.is_team = true;
  team.members.push_back(std::move(member));
  team.access_id = team.members.front().access_id;
}

void FormCoOpTeam(State& state) {
  if (state.players.empty()) return;
  Player everyone{{.id = ++state.players_joined, .name = kCoOpTeamName}};
  for (const Player& player : state.players) {
    for (const Person& person : player.people()) AddMember(person, everyone);
    if (player.is_team) state.teams_before_co_op.push_back(player);
  }
  state.players = {std::move(everyone)};
}

}  // namespace

void ApplyJoin(const v1::Event::PlayerJoined& join, std::string person_id, State& state) {
  if (state.started && !state.IsTogether()) state.turn_order.push_back(state.seats());
  state.players.push_back({{.id = ++state.players_joined,
                            .name = join.name(),
                            .access_id = join.access_id(),
                            .erased = join.erased(),
                            .person_id = std::move(person_id)}});
}

void ApplyJoin(const v1::Event::MemberJoined& join, std::string person_id, State& state) {
  AddMember({.id = ++state.players_joined,
             .name = join.member().name(),
             .access_id = join.member().access_id(),
             .erased = join.member().erased(),
             .person_id = std::move(person_id)},
            state.players[join.seat()]);
}

void ApplyDeparture(const v1::Event::PlayerDeparted& departure, State& state) {
  const int seat = departure.seat();
  Player& player = state.players[seat];
  for (const Person& person : player.people()) {
    if (departure.removed()) state.removal_versions.try_emplace(person.access_id, state.version);
  }
  if (!state.started) {
    state.players.erase(state.players.begin() + seat);
    return;
  }
  player.departed = true;
  player.members.clear();
  Draw& draw = state.draw;
  if (!draw.result && draw.challenge && draw.challenge->seat == seat) draw.challenge->lapsed = true;
}

void ApplyDeparture(const v1::Event::MemberDeparted& departure, State& state) {
  Player& team = state.players[departure.seat()];
  const auto member = std::ranges::find(team.members, departure.player_id(), &Person::id);
  if (departure.removed()) state.removal_versions.try_emplace(member->access_id, state.version);
  team.members.erase(member);
  if (!team.members.empty()) team.access_id = team.members.front().access_id;
}

void ApplyReassignment(const v1::Event::SeatReassigned& reassignment, State& state) {
  Player& player = state.players[reassignment.seat()];
  for (Person& member : player.members) {
    if (member.id == reassignment.member_player_id()) member.access_id = reassignment.access_id();
  }
  player.access_id = player.is_team ? player.members.front().access_id : reassignment.access_id();
}

void ApplySettings(const v1::Settings& chosen, State& state) {
  const bool was_co_op = state.IsCoOp();
  state.chosen_settings = chosen;
  if (state.IsCoOp() && !was_co_op) FormCoOpTeam(state);
  if (was_co_op && !state.IsCoOp()) {
    state.players = SeatsAfterCoOp(state);
    state.teams_before_co_op.clear();
  }
}

std::vector<Player> SeatsAfterCoOp(const State& state) {
  std::vector<Player> seats;
  if (state.players.empty()) return seats;
  for (const Person& person : state.players.front().members) {
    const auto team = std::ranges::find_if(state.teams_before_co_op, [&](const Player& earlier) {
      return earlier.FindMember(person.id) != nullptr;
    });
    if (team == state.teams_before_co_op.end()) {
      seats.push_back({person});
      continue;
    }
    // Those who were a team are still next to each other.
    if (seats.empty() || seats.back().id != team->id) {
      seats.push_back({static_cast<const Person&>(*team)});
    }
    AddMember(person, seats.back());
  }
  return seats;
}

}  // namespace yearworm::game::rules
