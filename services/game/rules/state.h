// All that is known of a match, secrets included. Only Apply() changes it, and only the rules look
// inside. A plain value: copy it freely, but use each copy on one thread.
//
// A new field of any struct here needs its place in checkpoint.cc too.
#ifndef YEARWORM_SERVICES_GAME_RULES_STATE_H_
#define YEARWORM_SERVICES_GAME_RULES_STATE_H_

#include <algorithm>
#include <array>
#include <bitset>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/game/rules/bounds.h"
#include "services/game/rules/clocks.h"
#include "services/game/rules/outcome.pb.h"
#include "services/game/rules/overview.h"
#include "services/game/rules/timeline.h"
#include "services/game/rules/typed_text.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::game::rules {

using SeatSet = std::bitset<kMaxPlayers>;

// How a player has done in this match, for the standings.
struct Tally {
  int placements = 0;
  int right_placements = 0;
  int guesses = 0;
  int right_guesses = 0;
  int challenges = 0;
  int challenges_won = 0;
};

// A single player, or one member of a team.
struct Person {
  int id = 0;
  std::string name;
  int access_id = 0;
  bool erased = false;
  // The app's id for the person. Empty for a guest.
  std::string person_id;
  // Filled in on first use, since a name can take long to normalise.
  mutable std::string known_key;
  mutable std::shared_ptr<const NameLook> known_look;

  const std::string& key() const {
    if (known_key.empty()) known_key = PlayerNameKey(name);
    return known_key;
  }
  std::shared_ptr<const NameLook> look() const {
    if (!known_look) known_look = std::make_shared<const NameLook>(name);
    return known_look;
  }
};

// Whoever has a seat. A team has an id and a name of its own, and the access id of its first
// member. If it is named after a person, it has their person id too, so that their erasure finds
// its name.
struct Player : Person {
  bool is_team = false;
  // Those who are still in the team.
  std::vector<Person> members;
  Timeline timeline;
  // The same as the field Player.timeline of a running match's view, in binary Protobuf.
  std::string timeline_bytes;
  int tokens = 0;
  int rank = 0;
  bool departed = false;
  // In how many of its last turns in a row the seat was passed over.
  int passed_over = 0;
  Tally tally;

  // The team's members, or the single player.
  std::span<const Person> people() const {
    return is_team ? std::span(members) : std::span(static_cast<const Person*>(this), 1);
  }
  bool IsHeldBy(int access) const {
    return std::ranges::find(people(), access, &Person::access_id) != people().end();
  }
  // Null unless the team has a member with this id.
  const Person* FindMember(int member_id) const {
    const auto found = std::ranges::find(members, member_id, &Person::id);
    return found != members.end() ? &*found : nullptr;
  }
};

// The cards as a view has them, in binary Protobuf. Only a finished match shows their links.
std::string EncodeTimeline(const Timeline& timeline, bool with_links);

// Call it after each change to the timeline, to bring `timeline_bytes` up to date.
inline void EncodeTimeline(Player& player) {
  player.timeline_bytes = EncodeTimeline(player.timeline, false);
}

struct Challenge {
  int seat = 0;
  std::optional<int> slot;
  std::optional<v1::Guess> guess;
  // It failed before the reveal: no answer came, or the challenger departed.
  bool lapsed = false;

  bool AwaitsAnswer() const { return !slot && !lapsed; }
};

// The card in play, and what has been done about it.
struct Draw {
  stored::Song song;
  bool link_released = false;
  bool preview_expired = false;
  std::optional<int> slot;
  std::optional<v1::Guess> guess;
  std::optional<Challenge> challenge;
  SeatSet passed;
  std::optional<v1::Result> result;
  // The moves that can be repeated, counted so that they can be bounded.
  int placements = 0;
  int guesses = 0;
  int corrections = 0;
  // The highest access id that may be shown `guess` before the reveal. See stored::Answer.
  int guess_known_to = 0;
};

// By seat, what a turn has added to the tokens.
using TokenChanges = std::array<int8_t, kMaxPlayers>;

// What it takes to undo a turn that is over (A9).
struct PastTurn {
  int seat = 0;
  int number = 0;
  int round = 0;
  TokenChanges token_changes{};
  std::optional<v1::Result> result;
};

struct State {
  int version = 0;
  // The size of the log: the rows that only change the settings, and all the others.
  size_t settings_bytes = 0;
  size_t play_bytes = 0;
  std::string match_id;
  std::string join_code;
  std::string link_code;
  std::string previous_match_id;
  std::string rematch_id;
  stored::Ownership ownership;
  // The time of the last row, in microseconds since 1970.
  int64_t change_time = 0;

  // As the host chose them, and with every default filled in.
  v1::Settings chosen_settings;
  v1::Settings settings;

  // An access id is an index into this, plus one.
  std::vector<std::string> token_hashes;
  // By access id: the version at which the token was revoked, or lost its last seat by being
  // removed (A11).
  std::map<int, int> removal_versions;
  // A revoked token may still be listed as holding seats.
  std::set<int> revoked_access_ids;
  int host_access_id = 0;
  bool locked = false;
  std::vector<Player> players;
  // The teams of a lobby before it changed to Co-op. They form again if it changes back.
  std::vector<Player> teams_before_co_op;
  // Players, teams and members, also those who left again. The latest has this as their id.
  int players_joined = 0;
  int players_erased = 0;

  bool started = false;
  v1::EndReason end_reason = v1::END_REASON_UNSPECIFIED;
  // Every seat in the order of a round, departed ones too.
  std::vector<int> turn_order;
  // In the lobby, who would go first.
  int active_seat = 0;
  int turn_number = 0;
  int round = 0;
  int draw_number = 0;
  Draw draw;
  TokenChanges token_changes{};
  // Unset in the first turn, and after a take-back.
  std::optional<PastTurn> previous_turn;

  std::optional<stored::Shuffle> shuffle;
  // The next cards, each a serialised stored::Song, which takes a third of the memory.
  std::vector<std::string> hand;
  // The cards that have left the hand, starters included.
  int cards_taken = 0;
  // The keys of all songs dealt, kept only where the next deal or a rematch needs them. After the
  // end, those of the cards taken.
  std::vector<uint64_t> dealt_keys;
  // See stored::Secret.
  std::vector<uint64_t> heard_before;
  bool any_card_revealed = false;

  // While the match is paused, a clock has left what lies between `change_time` and its deadline.
  Clocks clocks;
  bool paused = false;
  // Whether the stall clock has run out since the last move.
  bool stalled = false;
  int quiet_turns = 0;

  stored::Rounds rounds;
  // What the watch code is made from. Empty: the match's id.
  std::string watch_seed;

  // Both are filled in on first use, from the fields above.
  mutable std::optional<Overview> known_overview;
  mutable absl::flat_hash_map<std::string, int> known_access_ids;

  const Overview& overview() const {
    if (!known_overview) known_overview = OverviewOf(*this);
    return *known_overview;
  }
  bool IsTogether() const { return chosen_settings.together(); }
  // Whether there are too many seats for a view to list them all.
  bool IsCrowd() const { return seats() > kMaxPlayers; }
  const stored::Answer& AnswerOf(int seat) const { return rounds.sheets(seat).answer(); }

  int seats() const { return static_cast<int>(players.size()); }
  bool finished() const { return end_reason != v1::END_REASON_UNSPECIFIED; }
  // Whether the log has reached its limit, and takes only the moves that end the match.
  bool IsTooLong() const {
    const int answering = rounds.sheets_size();
    return version >= kMaxVersion + answering * kVersionsPerSeat ||
           play_bytes >= kMaxPlayBytes + answering * kPlayBytesPerSeat;
  }
  const Player& active() const { return players[active_seat]; }
  bool IsPlaying(int seat) const { return seat >= 0 && seat < seats() && !players[seat].departed; }
  bool IsRevoked(int access_id) const { return revoked_access_ids.contains(access_id); }
  bool IsCoOp() const { return chosen_settings.mode() == v1::MODE_CO_OP; }
  // The seat of the player or member with this id. -1 if there is none.
  int SeatOf(int player_id) const {
    if (IsCrowd()) return overview().SeatOf(player_id);
    for (int seat = 0; seat < seats(); ++seat) {
      if (players[seat].id == player_id || players[seat].FindMember(player_id) != nullptr)
        return seat;
    }
    return -1;
  }
  // Those that have departed too.
  FewSeats SeatsHeldBy(int access_id) const {
    if (IsCrowd()) return overview().SeatsHeldBy(access_id);
    FewSeats held;
    for (int seat = 0; seat < seats(); ++seat) {
      if (players[seat].IsHeldBy(access_id)) held.push_back(seat);
    }
    return held;
  }
  int cards_dealt() const { return cards_taken + static_cast<int>(hand.size()); }
  // In the hand or not yet dealt.
  int cards_left() const { return started ? shuffle->size() - cards_taken : 0; }
};

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_STATE_H_
