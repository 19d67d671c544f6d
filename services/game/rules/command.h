// What can be asked of a match. A command borrows its messages, which must outlive it.
#ifndef YEARWORM_SERVICES_GAME_RULES_COMMAND_H_
#define YEARWORM_SERVICES_GAME_RULES_COMMAND_H_

#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/time/time.h"
#include "google/protobuf/field_mask.pb.h"
#include "services/game/rules/outcome.pb.h"
#include "yearworm/game/v1/move.pb.h"

namespace yearworm::game::rules {

struct State;

// Stands in for an access id when the match's app acts by its secret key. It has the host's role,
// and may move for any seat that it names.
inline constexpr int kAppAccess = -1;
// The same for someone who has the watch code, and can send no command (V1).
inline constexpr int kViewerAccess = -2;

// The first command of a match. The host's token gets access id 1.
struct Create {
  std::string match_id;
  std::string join_code;
  std::string token_hash;
  std::vector<std::string> player_names;
  const v1::Settings* settings;
  // One for each name, or none.
  std::vector<std::string> person_ids;
  stored::Ownership ownership;
  // The team that the players form. Empty: each takes a seat.
  std::string team;
  // In place of `team`, one for each player.
  std::vector<std::string> player_teams;
  std::string link_code;
};

// The first command of a rematch, asked for by an access token of `previous`.
struct CreateRematch {
  std::string match_id;
  std::string join_code;
  const State* previous;
  stored::Ownership ownership;
  std::string link_code;
};

struct Join {
  std::string token_hash;
  // None for a spectator.
  std::vector<std::string> player_names;
  // One for each name, or none.
  std::vector<std::string> person_ids;
  // The code by which the caller found the match, which may have changed since. Empty: any.
  std::string join_code;
  // The seat that the players join, or the team that they form. Empty: each takes a seat.
  std::string team;
};

struct UpdateLobby {
  const v1::Settings* settings;
  const google::protobuf::FieldMask* update_mask;
};

struct Start {};

struct MakeMove {
  const v1::Move* move;
};

// Of the three ways to name the seat, the last one that is given counts.
struct ReassignSeat {
  std::optional<int> seat;
  std::string token_hash;
  int player_id = 0;
  std::string person_id;
};

// The host's ways to keep order among strangers (A11).
struct Lock {
  bool locked = true;
};
struct ChangeJoinCode {
  std::string join_code;
  std::string link_code;
};
struct ChangeWatchCode {};
struct RevokeAccess {
  int access_id = 0;
};
struct TransferHost {
  int access_id = 0;
};
struct ReissueHostToken {
  std::string token_hash;
};

// Records in a finished match which match follows it.
struct NameRematch {
  std::string rematch_id;
};

// Runs out the earliest clock, once NextDeadline() has come.
struct TimeOut {};

// Ends a match from outside: for an operator, or because it was idle.
struct End {
  v1::EndReason reason;
  // Refused if the match has changed within this time.
  absl::Duration idle_for = -absl::InfiniteDuration();
};

// Songs that the deck service dealt, and that the log does not hold yet.
struct Supply {
  stored::Shuffle shuffle;
  // How many of the match's songs come before these.
  int dealt_before = 0;
  std::vector<stored::Song> songs;
  // The shuffle that a rematch inherited is gone from the deck service, and this is a new one.
  bool replaces_shuffle = false;
  // The songs that are not in the shuffle for a doubtful year, and for want of a clean mark.
  int held_back = 0;
  int unmarked = 0;
};

struct Command {
  // The caller's token, or kAppAccess. 0 for Create, Join, TimeOut and End, which have none.
  int access_id = 0;
  std::variant<Create, CreateRematch, Join, UpdateLobby, Start, MakeMove, ReassignSeat, NameRematch,
               Lock, ChangeJoinCode, ChangeWatchCode, RevokeAccess, TransferHost, ReissueHostToken,
               TimeOut, End>
      action;
  // An accepted command takes these into the hand, if they are the match's next songs.
  const Supply* supply = nullptr;
};

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_COMMAND_H_
