#include "services/game/rules/rules.h"

#include <algorithm>

#include "api/refusal.h"
#include "services/game/rules/draft.h"
#include "services/game/rules/hosting.h"
#include "services/game/rules/joining.h"
#include "services/game/rules/legality.h"
#include "services/game/rules/lobby.h"
#include "services/game/rules/move.h"
#include "services/game/rules/roster.h"
#include "services/game/rules/turn.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

absl::Status Refuse(const State& state, Obstacle obstacle) {
  return Explain(obstacle, state, v1::MOVE_KIND_UNSPECIFIED, /*now=*/0);
}

size_t TextBytesOf(const Person& person) {
  return person.name.size() + person.person_id.size() + person.known_key.size() +
         (person.known_look ? person.known_look->EstimateBytes() : 0);
}

size_t BytesOf(const Player& player) {
  size_t bytes = sizeof(Player) + TextBytesOf(player) + player.timeline_bytes.size();
  for (const Person& member : player.members) bytes += sizeof(Person) + TextBytesOf(member);
  for (const Card& card : player.timeline) {
    bytes += sizeof(Card) + card.title.size() + card.artist.size() + card.link.size() +
             card.song_key.size();
  }
  return bytes;
}

// Sends each kind of command to the file that decides it.
struct Decider {
  Draft& draft;
  int access_id;

  absl::Status operator()(const Create& create) { return DecideCreate(draft, create); }
  absl::Status operator()(const CreateRematch& rematch) {
    return DecideCreateRematch(draft, access_id, rematch);
  }
  absl::Status operator()(const Join& join) { return DecideJoin(draft, join); }
  absl::Status operator()(const UpdateLobby& update) {
    return DecideUpdateLobby(draft, access_id, update);
  }
  absl::Status operator()(Start) { return DecideStart(draft, access_id); }
  absl::Status operator()(const ReassignSeat& reassign) {
    return DecideReassignSeat(draft, access_id, reassign);
  }
  absl::Status operator()(const NameRematch& name) {
    return DecideNameRematch(draft, access_id, name);
  }

  template <typename Hosting>
  absl::Status operator()(const Hosting& hosting) {
    return DecideHosting(draft, access_id, hosting);
  }

  absl::Status operator()(MakeMove make) {
    if (OverdueClock()) {
      return Refusal(REASON_TIME_OUT_PENDING, "A clock has just run out. Try again.");
    }
    return DecideMove(draft, access_id, *make.move);
  }

  absl::Status operator()(TimeOut) {
    const std::optional<v1::Clock> clock = OverdueClock();
    if (!clock) return Refusal(REASON_NO_CLOCK_DUE, "No clock has run out.");
    Expire(draft, *clock);
    return absl::OkStatus();
  }

  absl::Status operator()(End end) {
    if (draft.state().finished()) return Refuse(draft.state(), Obstacle::kFinished);
    if (absl::Microseconds(draft.now() - draft.state().change_time) < end.idle_for) {
      return absl::AbortedError("The match is in use again.");
    }
    EndEarly(draft, end.reason);
    return absl::OkStatus();
  }

  std::optional<v1::Clock> OverdueClock() const {
    const Clocks& clocks = draft.state().clocks;
    const std::optional<v1::Clock> clock = clocks.Earliest();
    return clock && !draft.state().paused && clocks.Deadline(*clock) <= draft.now() ? clock
                                                                                    : std::nullopt;
  }
};

}  // namespace

bool Creates(const Command& command) {
  return std::holds_alternative<Create>(command.action) ||
         std::holds_alternative<CreateRematch>(command.action);
}

absl::StatusOr<stored::Outcome> Decide(const State& state, const Command& command, absl::Time now) {
  const bool creates = Creates(command);
  if (creates && state.version > 0) {
    return Refusal(REASON_MATCH_EXISTS, "The match exists already.");
  }
  if (!creates && state.version == 0) {
    return Refusal(REASON_MATCH_NOT_FOUND, "There is no such match.");
  }
  Draft draft(state, command.supply, now);
  RETURN_IF_ERROR(std::visit(Decider{draft, command.access_id}, command.action));
  return draft.Finish();
}

std::optional<absl::Time> NextDeadline(const State& state) {
  const std::optional<v1::Clock> clock = state.clocks.Earliest();
  if (!clock || state.paused) return std::nullopt;
  return absl::FromUnixMicros(state.clocks.Deadline(*clock));
}

std::optional<int> FindAccess(const State& state, absl::string_view token_hash) {
  const auto found = std::find(state.token_hashes.begin(), state.token_hashes.end(), token_hash);
  if (found == state.token_hashes.end()) return std::nullopt;
  return found - state.token_hashes.begin() + 1;
}

bool TakesPart(const State& state, int access_id) {
  if (state.IsRevoked(access_id)) return false;
  return ActsAsHost(state, access_id) ||
         std::any_of(state.players.begin(), state.players.end(), [&](const Player& player) {
           return player.IsHeldBy(access_id) && !player.departed;
         });
}

std::optional<int> RemovalVersion(const State& state, int access_id) {
  const auto removal = state.removal_versions.find(access_id);
  if (removal == state.removal_versions.end()) return std::nullopt;
  return removal->second;
}

bool IsUsableId(absl::string_view text) {
  return !text.empty() && text.size() <= kMaxIdBytes && IsPrintable(text);
}

absl::Status CheckPersonId(absl::string_view id) {
  if (IsUsableId(id)) return absl::OkStatus();
  return Refusal(REASON_BAD_PERSON,
                 "A person's id has 1 to {limit} bytes, and no control characters.",
                 {{"limit", kMaxIdBytes}});
}

absl::Status JoinCodeNotFound() {
  return Refusal(REASON_JOIN_CODE_NOT_FOUND,
                 "No match has that join code. A code looks like 7K3M-9QXD.");
}

size_t EstimateBytes(const State& state) {
  constexpr size_t kBytesPerToken = 64;
  size_t bytes = sizeof(State) + 2 * state.settings.ByteSizeLong() +
                 state.token_hashes.size() * kBytesPerToken +
                 (state.dealt_keys.size() + state.heard_before.size()) * sizeof(uint64_t);
  for (const std::string& song : state.hand) bytes += sizeof(std::string) + song.size();
  for (const Player& player : state.players) bytes += BytesOf(player);
  for (const Player& team : state.teams_before_co_op) bytes += BytesOf(team);
  return bytes;
}

std::optional<DealWanted> NextDeal(const State& state) {
  if (state.finished()) return std::nullopt;
  DealWanted wanted{.dealt_before = state.cards_dealt(),
                    .count = kTopUpCards,
                    .dealt_keys = &state.dealt_keys,
                    .heard_before = state.heard_before};
  if (state.started) {
    // One join may fill every free seat, and each needs a starter.
    const int free_seats = state.settings.allow_late_joins() ? kMaxPlayers - state.seats() : 0;
    if (static_cast<int>(state.hand.size()) > std::max(kLowHand, free_seats - 1))
      return std::nullopt;
    wanted.count = std::max(wanted.count, free_seats);
  } else {
    wanted.count += state.seats() + 1;
  }
  if (state.shuffle) {
    wanted.shuffle = &*state.shuffle;
    wanted.count = std::min(wanted.count, state.shuffle->size() - wanted.dealt_before);
  }
  if (wanted.count == 0) return std::nullopt;
  return wanted;
}

absl::StatusOr<const stored::Song*> AudibleSong(const State& state, std::optional<int> draw) {
  if (state.finished()) return Refuse(state, Obstacle::kFinished);
  if (!state.started) return Refuse(state, Obstacle::kNotStarted);
  if (draw && *draw != state.draw_number) return StaleDraw();
  if (!state.draw.link_released) return Refuse(state, Obstacle::kNotPlayed);
  return &state.draw.song;
}

bool MaySeeSearch(const State& state, int access_id) {
  return access_id == 0 || ActsAsHost(state, access_id) || state.draw.result.has_value();
}

int Version(const State& state) { return state.version; }
int CurrentDraw(const State& state) { return state.draw_number; }
const stored::Song& SongInPlay(const State& state) { return state.draw.song; }
bool IsStarted(const State& state) { return state.started; }
bool IsFinished(const State& state) { return state.finished(); }
const std::string& RematchId(const State& state) { return state.rematch_id; }
const std::string& PreviousMatchId(const State& state) { return state.previous_match_id; }
absl::Time ChangeTime(const State& state) { return absl::FromUnixMicros(state.change_time); }
int PlayersErased(const State& state) { return state.players_erased; }
const v1::Settings& SettingsInForce(const State& state) { return state.settings; }

const stored::Ownership& OwnershipOf(const State& state) { return state.ownership; }

const stored::Shuffle* ShuffleInUse(const State& state) {
  return state.shuffle && !state.finished() ? &*state.shuffle : nullptr;
}

std::vector<v1::SeatedPerson> People(const State& state) {
  std::vector<v1::SeatedPerson> people;
  for (const Player& player : state.players) {
    for (const Person& person : player.people()) {
      if (person.person_id.empty()) continue;
      people.emplace_back().set_player_id(person.id);
      people.back().set_person_id(person.person_id);
    }
  }
  return people;
}

}  // namespace yearworm::game::rules
