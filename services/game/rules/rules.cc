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
#include "services/game/rules/round.h"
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
    draft.AddEvent().mutable_clock_expired()->set_clock(*clock);
    draft.clocks().Stop(*clock);
    draft.state().IsTogether() ? AfterRoundClock(draft, *clock) : AfterTurnClock(draft, *clock);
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

bool MayShareCommit(const State& state, const Command& command) {
  if (!state.IsTogether()) return false;
  const auto* make = std::get_if<MakeMove>(&command.action);
  if (make == nullptr) return std::holds_alternative<Join>(command.action);
  const v1::Move& move = *make->move;
  return move.has_place() || move.has_guess() || move.has_withdraw_guess() || move.has_commit() ||
         move.has_buy();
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
  constexpr size_t kFewTokens = 32;
  if (state.token_hashes.size() > kFewTokens) {
    auto& known = state.known_access_ids;
    // Tokens are only ever added. The entry for the empty hash says how many are known.
    for (int id = known[""] + 1; id <= std::ssize(state.token_hashes); ++id) {
      known[state.token_hashes[id - 1]] = id;
      known[""] = id;
    }
    const auto found = known.find(token_hash);
    return found == known.end() || token_hash.empty() ? std::nullopt : std::optional(found->second);
  }
  const auto found = std::find(state.token_hashes.begin(), state.token_hashes.end(), token_hash);
  if (found == state.token_hashes.end()) return std::nullopt;
  return found - state.token_hashes.begin() + 1;
}

bool TakesPart(const State& state, int access_id) {
  if (state.IsRevoked(access_id)) return false;
  return ActsAsHost(state, access_id) ||
         std::ranges::any_of(state.SeatsHeldBy(access_id),
                             [&](int seat) { return state.IsPlaying(seat); });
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
  constexpr size_t kBytesPerSheet = 1024;
  size_t bytes = sizeof(State) + 2 * state.settings.ByteSizeLong() +
                 state.token_hashes.size() * kBytesPerToken +
                 (state.dealt_keys.size() + state.heard_before.size()) * sizeof(uint64_t);
  for (const std::string& song : state.hand) bytes += sizeof(std::string) + song.size();
  for (const Player& player : state.players) bytes += BytesOf(player);
  for (const stored::Rounds::Sheet& sheet : state.rounds.sheets()) {
    bytes += kBytesPerSheet + sheet.answer().guess().ByteSizeLong();
  }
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
    const bool deals_in = state.settings.allow_late_joins() && !state.IsTogether();
    const int free_seats = deals_in ? kMaxPlayers - state.seats() : 0;
    if (static_cast<int>(state.hand.size()) > std::max(kLowHand, free_seats - 1))
      return std::nullopt;
    wanted.count = std::max(wanted.count, free_seats);
  } else {
    wanted.count += Starters(state) + 1;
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
  return IsInCharge(state, access_id) || state.draw.result.has_value();
}

Scene SceneOf(const State& state) {
  return {.draw = state.draw_number,
          .released = state.draw.link_released,
          .revealed = state.draw.result.has_value(),
          .paused = state.paused,
          .finished = state.finished(),
          .has_rematch = !state.rematch_id.empty()};
}

std::vector<int> WhoMayKnow(const State& state, const stored::Outcome& outcome) {
  std::vector<int> access_ids;
  if (!outcome.secret().has_answer()) return access_ids;
  for (const Person& person : state.players[outcome.secret().answer().seat()].people()) {
    access_ids.push_back(person.access_id);
  }
  return access_ids;
}

bool MaySeeWhoIsAway(const State& state, int access_id) {
  return access_id != kViewerAccess && (!state.IsCrowd() || IsInCharge(state, access_id));
}

bool IsInCharge(const State& state, int access_id) {
  return access_id == 0 || ActsAsHost(state, access_id);
}

const std::string& WatchSeed(const State& state) {
  return state.watch_seed.empty() ? state.match_id : state.watch_seed;
}

bool IsTogether(const State& state) { return state.IsTogether(); }
int Seats(const State& state) { return state.seats(); }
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
