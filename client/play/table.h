// A match as one terminal sees it.
#ifndef YEARWORM_CLIENT_PLAY_TABLE_H_
#define YEARWORM_CLIENT_PLAY_TABLE_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::play {

namespace v1 = game::v1;

// Ends the name of every bot. Everyone at the table can tell a bot by it, and so can --resume.
inline constexpr char kBotSuffix[] = " (bot)";

bool IsBotName(absl::string_view name);

// A time in which the bots hold back, so that people can challenge or read.
struct BotPause {
  absl::Time end;
  absl::Duration length;
};

struct Table {
  v1::Match view;
  // Of this terminal's access token.
  int access_id = 0;
  // The server's clock.
  absl::Time now;
  // What happened last, in words.
  std::string news;
  bool reconnecting = false;
  std::optional<BotPause> bot_pause;
  // What others type to join. Empty for a match that is not meant to be joined.
  std::string join_command;
  // Whether this computer has a program that plays previews.
  bool can_play_audio = false;

  const std::string& Name(int seat) const { return view.players(seat).name(); }
  bool IsHost() const { return view.host_access_id() == access_id; }
  // The remaining seats that are played from this terminal.
  std::vector<int> People() const;
  std::vector<int> Bots() const;
  bool IsPersonHere(int seat) const;
  // Whether any remaining seat is played from elsewhere.
  bool HasRemotePlayers() const;
  // Whether winning a card takes its name.
  bool NeedsName() const;

  // Null if the move is not allowed now.
  const v1::AllowedMove* Allowed(int seat, v1::MoveKind kind) const;
  const v1::AllowedMove* AllowedToHost(v1::MoveKind kind) const;
  // The people here who may make the move.
  std::vector<int> WhoMay(v1::MoveKind kind) const;

  std::optional<absl::Time> Deadline(v1::Clock clock) const;

  // A move for the card in play, with its details still to be filled in. No seat means the host.
  v1::Move NewMove(v1::MoveKind kind, std::optional<int> seat) const;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TABLE_H_
