#include "services/game/rules/joining.h"

#include <algorithm>
#include <memory>
#include <optional>

#include "api/refusal.h"
#include "services/game/rules/result.h"
#include "services/game/rules/roster.h"
#include "services/game/rules/rules.h"
#include "services/game/rules/seating.h"
#include "services/game/rules/settings.h"
#include "services/game/rules/standings.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

absl::Status CheckLateJoin(const Draft& draft, size_t new_seats) {
  if (!draft.state().settings.allow_late_joins()) {
    return Refusal(REASON_MATCH_STARTED,
                   "The match has started, and takes no latecomers. You can still watch.");
  }
  if (TargetReached(draft)) {
    return Refusal(
        REASON_LAST_ROUND,
        "Someone has reached the target, so it is too late to join. You can still watch.");
  }
  if (!draft.state().IsTogether() && static_cast<size_t>(draft.cards_left()) < new_seats) {
    return Refusal(REASON_DECK_EMPTY, "There are too few cards left to deal you in.");
  }
  return absl::OkStatus();
}

absl::Status CheckPeople(const State& state, const std::vector<std::string>& ids, size_t names) {
  if (!ids.empty() && ids.size() != names) {
    return Refusal(REASON_BAD_PERSON,
                   "Give one person id for each name, and an empty one for a guest.");
  }
  for (const std::string& id : ids) {
    if (id.empty()) continue;
    RETURN_IF_ERROR(CheckPersonId(id));
    if (FindPerson(state, id) != nullptr || std::count(ids.begin(), ids.end(), id) > 1) {
      return Refusal(REASON_PERSON_SEATED,
                     "That person has a seat already. Reassign it to get them back in.");
    }
  }
  return absl::OkStatus();
}

// The names that a newcomer may not have (S5).
class TakenNames {
 public:
  // A member may share the name of `own_team`, the seat that they join.
  TakenNames(const State& state, std::optional<int> own_team) {
    for (int seat = 0; seat < state.seats(); ++seat) {
      const Player& player = state.players[seat];
      if (seat != own_team || !player.is_team) Add(player);
      for (const Person& member : player.members) Add(member);
    }
    for (const Player& team : state.teams_before_co_op) Add(team);
  }

  // Someone with the name as the match keeps it, if that is good and free.
  absl::StatusOr<Person> Check(const std::string& typed) const {
    Person person;
    ASSIGN_OR_RETURN(person.name, CleanPlayerName(typed));
    const std::shared_ptr<const NameLook> look = person.look();
    if (look->IsBlank()) {
      return Refusal(REASON_BAD_NAME, "A name cannot be blank.");
    }
    if (std::ranges::any_of(looks_, [&](const auto& other) { return look->Resembles(*other); })) {
      return Refusal(REASON_NAME_TAKEN,
                     "The name {name} is taken in this match, or looks like one that is.",
                     {{"name", person.name}});
    }
    return person;
  }

  void Add(const Person& person) { looks_.push_back(person.look()); }

 private:
  std::vector<std::shared_ptr<const NameLook>> looks_;
};

// The seat that newcomers to `team` join, if there is one already.
std::optional<int> FindTeam(const State& state, const std::string& team) {
  if (state.IsCoOp()) return state.players.empty() ? std::nullopt : std::optional(0);
  const absl::StatusOr<std::string> name = CleanPlayerName(team);
  if (!name.ok()) return std::nullopt;
  const std::string key = PlayerNameKey(*name);
  for (int seat = 0; seat < state.seats(); ++seat) {
    if (state.IsPlaying(seat) && state.players[seat].key() == key) return seat;
  }
  return std::nullopt;
}

// Nobody joins a guest's own seat uninvited (G1).
absl::Status CheckShared(const State& state, const Player& seat) {
  if (seat.is_team || seat.access_id == state.host_access_id) return absl::OkStatus();
  return Refusal(REASON_NAME_TAKEN,
                 "{name} plays alone, and is not a team. Choose another name for the team, or take "
                 "a seat of your own.",
                 {{"name", seat.name}});
}

// Returns the id for `person`, and stores their person id in the row.
int Register(Draft& draft, const Person& person) {
  const int id = draft.NewPlayerId();
  if (person.person_id.empty()) return id;
  const int earlier_in_row = id - draft.state().players_joined - 1;
  while (draft.secret().person_ids_size() < earlier_in_row) draft.secret().add_person_ids();
  draft.secret().add_person_ids(person.person_id);
  return id;
}

Draft::Occupant OpenSeat(Draft& draft, const Person& player) {
  auto& event = *draft.AddEvent().mutable_player_joined();
  event.set_seat(draft.AddSeat());
  event.set_name(player.name);
  event.set_access_id(player.access_id);
  event.set_player_id(Register(draft, player));
  event.set_erased(player.erased);
  return {event.seat(), event.player_id(), player.access_id};
}

void SeatMember(Draft& draft, int seat, const Person& person) {
  auto& event = *draft.AddEvent().mutable_member_joined();
  event.set_seat(seat);
  v1::Member& member = *event.mutable_member();
  member.set_name(person.name);
  member.set_access_id(person.access_id);
  member.set_player_id(Register(draft, person));
  member.set_erased(person.erased);
  draft.occupants().push_back({seat, member.player_id(), person.access_id});
}

void JoinTeam(Draft& draft, int seat, const std::vector<Person>& people) {
  const Player& player = draft.state().players[seat];
  if (!player.is_team) {
    draft.occupants().erase(std::ranges::find(draft.occupants(), seat, &Draft::Occupant::seat));
    SeatMember(draft, seat, player);
  }
  for (const Person& person : people) SeatMember(draft, seat, person);
}

void FormTeam(Draft& draft, Person team, const std::vector<Person>& people) {
  for (const Person& person : people) {
    if (person.key() == team.key()) team.person_id = person.person_id;
  }
  SeatTeam(draft, team, people);
}

// Checks the name of the newcomer at `index`, and takes it.
absl::StatusOr<Person> Admit(const Newcomers& newcomers, size_t index, TakenNames& taken) {
  ASSIGN_OR_RETURN(Person person, taken.Check(newcomers.names[index]));
  person.access_id = newcomers.access_id;
  if (!newcomers.person_ids.empty()) person.person_id = newcomers.person_ids[index];
  taken.Add(person);
  return person;
}

absl::Status TeamFull(size_t limit) {
  return Refusal(REASON_TEAM_FULL, "A team has at most {limit} members.", {{"limit", limit}});
}

// A view has all of its caller's seats.
absl::Status TooManySeatsAtOneScreen() {
  return Refusal(REASON_MATCH_FULL, "One screen takes at most {limit} seats. Join in several goes.",
                 {{"limit", kMaxPlayers}});
}

size_t NewSeats(const Newcomers& newcomers, bool co_op, std::optional<int> joined_seat) {
  if (joined_seat) return 0;
  return co_op || !newcomers.team.empty() ? 1 : newcomers.names.size();
}

}  // namespace

absl::Status TooManySeats(const v1::Settings& settings) {
  return Refusal(REASON_MATCH_FULL,
                 settings.together()
                     ? "A match has at most {limit} seats. More people can play in teams."
                     : "A match has at most {limit} seats. More people can play Together, in "
                       "teams, or in Co-op.",
                 {{"limit", MaxSeats(settings)}});
}

void SeatPlayer(Draft& draft, const Person& player) {
  draft.occupants().push_back(OpenSeat(draft, player));
}

void SeatTeam(Draft& draft, Person team, const std::vector<Person>& members) {
  team.access_id = members.front().access_id;
  const int seat = OpenSeat(draft, team).seat;
  for (const Person& member : members) SeatMember(draft, seat, member);
}

absl::Status SeatNewcomers(Draft& draft, const Newcomers& newcomers, const v1::Settings& settings) {
  const State& state = draft.state();
  const std::vector<std::string>& names = newcomers.names;
  RETURN_IF_ERROR(CheckPeople(state, newcomers.person_ids, names.size()));
  if (names.empty()) {
    if (newcomers.team.empty()) return absl::OkStatus();
    return Refusal(REASON_BAD_NAME, "Give the name of at least one person for the team.");
  }
  const bool co_op = settings.mode() == v1::MODE_CO_OP;
  const bool in_team = co_op || !newcomers.team.empty();
  const std::optional<int> seat = in_team ? FindTeam(state, newcomers.team) : std::nullopt;
  if (seat) RETURN_IF_ERROR(CheckShared(state, state.players[*seat]));
  const size_t new_seats = NewSeats(newcomers, co_op, seat);
  if (state.started) RETURN_IF_ERROR(CheckLateJoin(draft, new_seats));
  if (draft.seats() + static_cast<int>(new_seats) > MaxSeats(settings))
    return TooManySeats(settings);
  if (new_seats > kMaxPlayers) return TooManySeatsAtOneScreen();
  const size_t limit = co_op ? kMaxCoOpMembers : kMaxMembers;
  if (in_team && names.size() + (seat ? state.players[*seat].people().size() : 0) > limit) {
    return TeamFull(limit);
  }

  TakenNames taken(state, seat);
  Person team{.name = kCoOpTeamName};
  if (in_team && !seat && !co_op) {
    ASSIGN_OR_RETURN(team, taken.Check(newcomers.team));
  }
  std::vector<Person> people;
  for (size_t i = 0; i < names.size(); ++i) {
    ASSIGN_OR_RETURN(people.emplace_back(), Admit(newcomers, i, taken));
  }
  if (seat) {
    JoinTeam(draft, *seat, people);
  } else if (in_team) {
    FormTeam(draft, team, people);
  } else {
    for (const Person& person : people) SeatPlayer(draft, person);
  }
  return absl::OkStatus();
}

absl::Status SeatInTeams(Draft& draft, const Newcomers& newcomers,
                         const std::vector<std::string>& teams, const v1::Settings& settings) {
  if (teams.size() != newcomers.names.size() || !newcomers.team.empty()) {
    return Refusal(REASON_BAD_NAME,
                   "Give player_teams an entry for each name, and leave team out.");
  }
  if (settings.mode() == v1::MODE_CO_OP) return SeatNewcomers(draft, newcomers, settings);
  RETURN_IF_ERROR(CheckPeople(draft.state(), newcomers.person_ids, teams.size()));
  TakenNames taken(draft.state(), std::nullopt);
  for (size_t first = 0; first < teams.size(); ++first) {
    const std::string& name = teams[first];
    if (!name.empty() && std::ranges::find(teams, name) != teams.begin() + first) continue;
    if (draft.seats() == kMaxPlayers) return TooManySeatsAtOneScreen();
    if (name.empty()) {
      ASSIGN_OR_RETURN(const Person player, Admit(newcomers, first, taken));
      SeatPlayer(draft, player);
      continue;
    }
    ASSIGN_OR_RETURN(const Person team, taken.Check(name));
    std::vector<Person> members;
    for (size_t i = first; i < teams.size(); ++i) {
      if (teams[i] != name) continue;
      if (members.size() == kMaxMembers) return TeamFull(kMaxMembers);
      ASSIGN_OR_RETURN(members.emplace_back(), Admit(newcomers, i, taken));
    }
    taken.Add(team);
    FormTeam(draft, team, members);
  }
  return absl::OkStatus();
}

void DealStarter(Draft& draft, int seat) {
  auto& event = *draft.AddEvent().mutable_starter_dealt();
  event.set_seat(seat);
  if (draft.state().IsTogether()) {
    *event.mutable_card() = draft.state().rounds.starter();
  } else {
    ShowCard(draft.TakeCard(), *event.mutable_card());
  }
  draft.ChangeTokens(seat, draft.state().settings.starting_tokens(), v1::TOKEN_REASON_START);
}

absl::Status DecideJoin(Draft& draft, const Join& join) {
  const State& state = draft.state();
  if (!join.join_code.empty() && join.join_code != state.join_code) return JoinCodeNotFound();
  if (state.locked) {
    return Refusal(REASON_MATCH_LOCKED, "The host has locked this match. Ask them to open it.");
  }
  if (join.player_names.empty() && join.person_ids.empty() && join.team.empty()) {
    const int limit =
        kMaxAccessTokensForSpectators + (state.IsTogether() ? kMaxTogetherPlayers : 0);
    ASSIGN_OR_RETURN(const int id, Grant(draft, join.token_hash, limit));
    draft.AddEvent().mutable_spectator_joined()->set_access_id(id);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(CheckOpen(draft));
  ASSIGN_OR_RETURN(const int access_id, Grant(draft, join.token_hash, MaxAccessTokens(state)));
  RETURN_IF_ERROR(SeatNewcomers(draft, {join.player_names, join.person_ids, join.team, access_id},
                                state.settings));
  for (int seat = state.seats(); state.started && seat < draft.seats(); ++seat) {
    DealStarter(draft, seat);
  }
  NoteChangeOfSeats(draft, state.host_access_id);
  return absl::OkStatus();
}

int FreeSeats(const State& state) {
  const Draft draft(state, /*supply=*/nullptr, absl::UnixEpoch());
  if (state.locked || !CheckOpen(draft).ok()) return 0;
  if (state.started && !CheckLateJoin(draft, 0).ok()) return 0;
  if (state.IsCoOp()) return kMaxCoOpMembers - std::ssize(draft.occupants());
  const int free = MaxSeats(state.settings) - state.seats();
  return state.started && !state.IsTogether() ? std::min(free, draft.cards_left()) : free;
}

}  // namespace yearworm::game::rules
