// The game, as pure functions: no I/O, no clock, no random source.
#ifndef YEARWORM_SERVICES_GAME_RULES_RULES_H_
#define YEARWORM_SERVICES_GAME_RULES_RULES_H_

#include <optional>
#include <span>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "services/game/rules/command.h"
#include "services/game/rules/outcome.pb.h"
#include "services/game/rules/state.h"
#include "yearworm/game/v1/game_service.pb.h"
#include "yearworm/game/v1/group.pb.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::game::rules {

// What `command` would do at `now`, or a refusal. A default State is a match before its Create.
// A legal command that needs more songs than the hand and the supply hold is refused with
// DECK_UNAVAILABLE. NextDeal() then says what to fetch.
// Commit TimeOut first for as long as NextDeadline() is at or before `now`.
absl::StatusOr<stored::Outcome> Decide(const State& state, const Command& command, absl::Time now);

// Whether the command is the first of a match.
bool Creates(const Command& command);

// Whether the command is one that a crowd sends at once. Its row draws no card, ends no match and
// takes no access away, so it can be committed together with others of its kind.
bool MayShareCommit(const State& state, const Command& command);

// Moves `state` on by one version. Judges nothing, so a change to the rules leaves old logs alone.
void Apply(const stored::Outcome& outcome, State& state);

// For whom a view is. By default, for anyone who is in the match.
struct Onlooker {
  int access_id = 0;
  // Whether to show their seat's guess outside Together too (G5).
  bool own_guess = false;
};

// Whether the view for `onlooker` may differ from the one for anyone.
bool HasOwnView(const State& state, Onlooker onlooker);

// Adds all that `onlooker` may see to `out`, as a v1::Match in binary Protobuf.
void AppendView(const State& state, std::string& out, Onlooker onlooker = {});

// The same in two parts, of which the first is alike for all but viewers.
void AppendAllButPlayers(const State& state, std::string& out);
void AppendPlayers(const State& state, std::string& out, Onlooker onlooker);

// The whole view, parsed.
void FillView(const State& state, v1::Match& view, Onlooker onlooker = {});

// Up to `count` of the remaining seats, best first, after the first `skip`.
void ListPlayers(const State& state, int access_id, int skip, int count,
                 v1::ListPlayersResponse& page);

// The same for one seat, with its timeline.
absl::Status ListOnePlayer(const State& state, int access_id, int player_id,
                           v1::ListPlayersResponse& page);

// What decides which screen a match shows. A stream of the latest view tells of a change at once.
struct Scene {
  int draw = 0;
  bool released = false;
  bool revealed = false;
  bool paused = false;
  bool finished = false;
  bool has_rematch = false;

  bool operator==(const Scene&) const = default;
};
Scene SceneOf(const State& state);

// The access ids of the seat whose sealed answer `outcome` has changed, if any. `state` is the one
// that it led to.
std::vector<int> WhoMayKnow(const State& state, const stored::Outcome& outcome);

// A stored event may hold a seed, or a link that spells out a face-down song. Nothing if this one
// can be published as it is, and otherwise what to publish in its place.
std::optional<v1::Event> Redacted(const v1::Event& event);

// When the earliest running clock runs out.
std::optional<absl::Time> NextDeadline(const State& state);

// The access id of the token with this hash, if it is one of the match's.
std::optional<int> FindAccess(const State& state, absl::string_view token_hash);

// Whether the caller acts as host, or has a working token with a seat that has not departed.
bool TakesPart(const State& state, int access_id);

// The version at which the token was revoked, or its last player removed, if either has happened.
// It may hear of that version, and of nothing later (A11).
std::optional<int> RemovalVersion(const State& state, int access_id);

// Whether the token may ask for a rematch of `match` now.
absl::Status CheckRematch(const State& match, int access_id);

// How many more players could join now.
int FreeSeats(const State& state);

// Whether `text` can be a person's id, or a group's name or secret.
bool IsUsableId(absl::string_view text);
absl::Status CheckPersonId(absl::string_view id);

absl::Status JoinCodeNotFound();

// Roughly the memory that `state` takes.
size_t EstimateBytes(const State& state);

// The songs that the match could take next.
struct DealWanted {
  // Null until a shuffle is fixed: the supplier then makes one from the settings.
  const stored::Shuffle* shuffle = nullptr;
  int dealt_before = 0;
  int count = 0;
  // The songs dealt so far, for a shuffle that goes by a group's memory.
  const std::vector<uint64_t>* dealt_keys = nullptr;
  // What stands in for a group's memory in some rematches. See stored::Secret.
  std::span<const uint64_t> heard_before;
};

// In the lobby, what a start needs. Later, a top-up once the hand runs low, and otherwise nothing.
std::optional<DealWanted> NextDeal(const State& state);

// The song in play, if its link is released and `draw` is unset or names it. Otherwise a refusal.
absl::StatusOr<const stored::Song*> AudibleSong(const State& state, std::optional<int> draw);

// Whether the caller may be given a link that spells out the song in play. 0 is an operator.
bool MaySeeSearch(const State& state, int access_id);

// Whether the caller is the host, the match's app or an operator.
bool IsInCharge(const State& state, int access_id);

// A crowd's list of who is away is too long to send to everyone.
bool MaySeeWhoIsAway(const State& state, int access_id);

// What the watch code is made from. It changes when the host asks for a new code (V1).
const std::string& WatchSeed(const State& state);

// Small facts for the live match, which does not look inside a State.
bool IsTogether(const State& state);
int Seats(const State& state);
int Version(const State& state);
int CurrentDraw(const State& state);
// Blank if there is none.
const stored::Song& SongInPlay(const State& state);
bool IsStarted(const State& state);
bool IsFinished(const State& state);
// Empty until NameRematch.
const std::string& RematchId(const State& state);
// Empty unless the match is a rematch.
const std::string& PreviousMatchId(const State& state);
const stored::Ownership& OwnershipOf(const State& state);
// Null until a shuffle is fixed, and after the end.
const stored::Shuffle* ShuffleInUse(const State& state);
absl::Time ChangeTime(const State& state);
int PlayersErased(const State& state);
// The players who have a person id.
std::vector<v1::SeatedPerson> People(const State& state);
// With every default filled in.
const v1::Settings& SettingsInForce(const State& state);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_RULES_H_
