#include "services/game/rules/lobby.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/game/rules/joining.h"
#include "services/game/rules/roster.h"
#include "services/game/rules/round.h"
#include "services/game/rules/rules.h"
#include "services/game/rules/seating.h"
#include "services/game/rules/settings.h"
#include "services/game/rules/turn.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

constexpr int kFirstAccessId = 1;

const v1::Settings& OrDefault(const v1::Settings* settings) {
  return settings != nullptr ? *settings : v1::Settings::default_instance();
}

absl::Status CheckHostInLobby(const Draft& draft, int access_id) {
  RETURN_IF_ERROR(CheckHost(draft, access_id));
  if (!draft.state().started) return absl::OkStatus();
  return Refusal(REASON_MATCH_STARTED, "The match has already started.");
}

// Once a lobby has stalled, any player may start it (A2).
absl::Status CheckMayStart(const Draft& draft, int access_id) {
  const State& state = draft.state();
  const bool stands_in =
      !state.started && state.stalled && !state.paused && TakesPart(state, access_id);
  return stands_in ? CheckOpen(draft) : CheckHostInLobby(draft, access_id);
}

absl::Status DeckTooSmall(const State& state, const Supply& supply) {
  std::string message =
      "A match of {players} needs at least {needed} songs, and these settings give {songs}.";
  if (supply.unmarked > 0) {
    message +=
        " Of {unmarked} more, nobody knows if they are explicit: `yearworm deck check DECK "
        "--apply` fetches their marks.";
  }
  if (supply.held_back > 0) {
    message +=
        " Another {held_back} are held back for a doubtful year: `yearworm deck check DECK "
        "--apply` looks them up, and `yearworm deck accept` takes them as they are.";
  }
  return Refusal(REASON_DECK_TOO_SMALL, message,
                 {{"players", state.seats()},
                  {"needed", Starters(state) + 1},
                  {"songs", supply.shuffle.size()},
                  {"unmarked", supply.unmarked},
                  {"held_back", supply.held_back}});
}

// Whether the seat, or one of its members, has a name with this key.
bool BearsName(const Player& player, const std::string& key) {
  return player.key() == key || std::ranges::count(player.members, key, &Person::key) > 0;
}

absl::Status CheckEveryoneFits(const State& state, const v1::Settings& settings) {
  if (settings.mode() != v1::MODE_CO_OP) {
    const int seats = state.IsCoOp() ? std::ssize(SeatsAfterCoOp(state)) : state.seats();
    return seats > MaxSeats(settings) ? TooManySeats(settings) : absl::OkStatus();
  }
  size_t people = 0;
  for (const Player& player : state.players) people += player.people().size();
  if (people <= kMaxCoOpMembers) return absl::OkStatus();
  return Refusal(REASON_TEAM_FULL, "Co-op takes at most {limit} people.",
                 {{"limit", kMaxCoOpMembers}});
}

// Those in `seat` who play the rematch.
std::vector<Person> ReturningPeople(const State& previous, int seat) {
  std::vector<Person> people;
  for (const Person& person : previous.players[seat].people()) {
    if (previous.IsPlaying(seat) && !previous.IsRevoked(person.access_id)) people.push_back(person);
  }
  return people;
}

v1::Settings RematchSettings(const State& previous) {
  v1::Settings settings = previous.chosen_settings;
  // The finished match shows its seed to everyone.
  settings.clear_seed();
  if (!previous.started) {
    const bool first_stays_away = std::ranges::any_of(previous.players, [&](const Player& player) {
      return std::ranges::any_of(player.people(), [&](const Person& person) {
        return previous.IsRevoked(person.access_id) &&
               (GoesFirst(previous, person) || GoesFirst(previous, player));
      });
    });
    if (first_stays_away) settings.clear_first_player();
    return settings;
  }
  settings.clear_first_player();
  if (previous.IsCoOp() || previous.IsTogether()) return settings;
  const int first = previous.turn_order.front();
  for (int step = 1; step <= previous.seats(); ++step) {
    const int seat = (first + step) % previous.seats();
    if (!ReturningPeople(previous, seat).empty()) {
      settings.set_first_player(previous.players[seat].name);
      break;
    }
  }
  return settings;
}

// Sees to it that a rematch deals the songs not yet heard first (A8).
void HandOnSongs(const State& previous, stored::Secret& secret) {
  // A group's memory already does that, and reaches further back (A12).
  if (!secret.ownership().group_id().empty()) return;
  std::vector<uint64_t> heard = previous.heard_before;
  heard.insert(heard.end(), previous.dealt_keys.begin(), previous.dealt_keys.end());
  secret.mutable_heard_before()->Add(heard.end() - std::min(heard.size(), kMaxHeardBefore),
                                     heard.end());
  if (!previous.shuffle || previous.settings.has_seed() || !heard.empty()) return;
  if (previous.settings.exclude_explicit() && TrustsUnmarkedSongs(previous.shuffle->version()))
    return;
  stored::Shuffle& shuffle = *secret.mutable_shuffle() = *previous.shuffle;
  shuffle.set_start((shuffle.start() + previous.cards_taken) % shuffle.size());
}

}  // namespace

absl::Status CheckRematch(const State& match, int access_id) {
  if (!TakesPart(match, access_id)) {
    return Refusal(REASON_NO_SEAT, "Only the host or a player can ask for a rematch.");
  }
  if (match.finished()) return absl::OkStatus();
  return Refusal(REASON_MATCH_NOT_FINISHED, "The match is not over yet.");
}

bool GoesFirst(const State& state, const Person& person) {
  return PlayerNameKey(state.chosen_settings.first_player()) == person.key();
}

bool SeatGoesFirst(const State& state, const Player& player) {
  return BearsName(player, PlayerNameKey(state.chosen_settings.first_player()));
}

std::optional<int> FirstSeat(const State& state) {
  if (state.chosen_settings.first_player().empty() || state.IsCoOp() || state.IsTogether())
    return 0;
  const std::string key = PlayerNameKey(state.chosen_settings.first_player());
  for (int seat = 0; seat < state.seats(); ++seat) {
    if (BearsName(state.players[seat], key)) return seat;
  }
  return std::nullopt;
}

absl::Status DecideCreate(Draft& draft, const Create& create) {
  auto& event = *draft.AddEvent().mutable_match_created();
  ASSIGN_OR_RETURN(*event.mutable_settings(), CleanSettings(OrDefault(create.settings)));
  event.set_match_id(create.match_id);
  event.set_join_code(create.join_code);
  event.set_link_code(create.link_code);
  event.set_host_access_id(kFirstAccessId);
  draft.secret().add_token_hashes(create.token_hash);
  *draft.secret().mutable_ownership() = create.ownership;
  const Newcomers newcomers{create.player_names, create.person_ids, create.team, kFirstAccessId};
  return create.player_teams.empty()
             ? SeatNewcomers(draft, newcomers, event.settings())
             : SeatInTeams(draft, newcomers, create.player_teams, event.settings());
}

absl::Status DecideUpdateLobby(Draft& draft, int access_id, const UpdateLobby& update) {
  RETURN_IF_ERROR(CheckHostInLobby(draft, access_id));
  const State& state = draft.state();
  if (state.settings_bytes >= kMaxSettingsBytes) {
    return Refusal(REASON_MATCH_TOO_LONG,
                   absl::StrCat("The changes to this lobby's settings have reached the limit of ",
                                kMaxSettingsBytes >> 20, " MiB. Start it, or open a new one."));
  }
  ASSIGN_OR_RETURN(
      v1::Settings settings,
      ChangeSettings(state.chosen_settings, OrDefault(update.settings), update.update_mask));
  RETURN_IF_ERROR(CheckEveryoneFits(state, settings));
  draft.secret().set_shuffle_dropped(state.shuffle && !SameSongs(settings, state.chosen_settings));
  *draft.AddEvent().mutable_settings_changed()->mutable_settings() = std::move(settings);
  RestartLobbyClock(draft, state.host_access_id);
  return absl::OkStatus();
}

absl::Status DecideStart(Draft& draft, int access_id) {
  RETURN_IF_ERROR(CheckMayStart(draft, access_id));
  const State& state = draft.state();
  const int players = state.seats();
  if (players == 0) return Refusal(REASON_NO_PLAYERS, "Nobody has taken a seat yet.");
  const std::optional<int> first = FirstSeat(state);
  if (!first) {
    return Refusal(REASON_FIRST_PLAYER_NOT_FOUND,
                   "{player} is to go first, but is not in the match.",
                   {{"player", state.chosen_settings.first_player()}});
  }
  const stored::Shuffle* shuffle = draft.FixShuffle();
  if (shuffle == nullptr) return OutOfCards();
  if (shuffle->size() <= Starters(state)) return DeckTooSmall(state, draft.supply());

  if (state.paused) SetPaused(draft, false);
  auto& event = *draft.AddEvent().mutable_match_started();
  *event.mutable_settings() = state.settings;
  event.set_deck_size(shuffle->size());
  event.set_held_back_songs(draft.supply().held_back);
  event.set_unmarked_songs(draft.supply().unmarked);
  draft.StartClock(v1::CLOCK_STALL, kStallSeconds);
  if (state.IsTogether()) {
    BeginFirstRound(draft);
    return absl::OkStatus();
  }
  for (int step = 0; step < players; ++step) event.add_turn_order((*first + step) % players);
  for (int seat = 0; seat < players; ++seat) DealStarter(draft, seat);
  BeginTurn(draft, *first);
  return absl::OkStatus();
}

absl::Status DecideCreateRematch(Draft& draft, int access_id, const CreateRematch& rematch) {
  const State& previous = *rematch.previous;
  RETURN_IF_ERROR(CheckRematch(previous, access_id));
  auto& event = *draft.AddEvent().mutable_match_created();
  event.set_match_id(rematch.match_id);
  event.set_join_code(rematch.join_code);
  event.set_link_code(rematch.link_code);
  *event.mutable_settings() = RematchSettings(previous);
  event.set_host_access_id(previous.host_access_id);
  event.set_previous_match_id(previous.match_id);

  for (const std::string& hash : previous.token_hashes) draft.secret().add_token_hashes(hash);
  // No token has an empty hash, and the others keep their access ids.
  for (const auto& [removed, version] : previous.removal_versions) {
    draft.secret().mutable_token_hashes(removed - 1)->clear();
  }
  *draft.secret().mutable_ownership() = rematch.ownership;
  draft.secret().set_watch_seed(WatchSeed(previous));
  for (int seat = 0; seat < previous.seats(); ++seat) {
    const std::vector<Person> people = ReturningPeople(previous, seat);
    if (people.empty()) continue;
    const Player& player = previous.players[seat];
    player.is_team ? SeatTeam(draft, player, people) : SeatPlayer(draft, player);
  }
  if (previous.locked) draft.AddEvent().mutable_lock_changed()->set_locked(true);
  HandOnSongs(previous, draft.secret());
  RestartLobbyClock(draft, previous.host_access_id);
  return absl::OkStatus();
}

absl::Status DecideNameRematch(Draft& draft, int access_id, const NameRematch& name) {
  const State& state = draft.state();
  RETURN_IF_ERROR(CheckRematch(state, access_id == 0 ? state.host_access_id : access_id));
  if (!state.rematch_id.empty()) {
    return Refusal(REASON_REMATCH_EXISTS, "The match has its rematch already.");
  }
  draft.AddEvent().mutable_rematch_created()->set_match_id(name.rematch_id);
  return absl::OkStatus();
}

}  // namespace yearworm::game::rules
