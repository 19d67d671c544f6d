// A match as one terminal sees it.
#ifndef YEARWORM_CLIENT_PLAY_TABLE_H_
#define YEARWORM_CLIENT_PLAY_TABLE_H_

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/play/bot_levels.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::play {

namespace v1 = game::v1;

// A time in which the bots hold back, so that people can challenge or read.
struct BotPause {
  absl::Time end;
  absl::Duration length;
};

struct Table {
  // In Together, as ArrangeTogether() has left it.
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
  // Why the card in play makes no sound here. Empty if it does, or nobody has asked for any.
  std::string silence;
  // A search for the card in play, which spells it out. Only a host has it, and only if there is
  // no other link.
  std::string search;
  // Who made the audio that is playing, if they ask to be named.
  std::string credit;
  // Whether this terminal's bots have read the deck.
  bool bots_know_songs = false;
  // The access ids of the tokens whose connection has gone.
  std::set<int> away;

  const std::string& Name(int seat) const { return view.players(seat).name(); }
  bool InPlay() const { return !view.finished() && view.phase() != v1::PHASE_LOBBY; }
  bool IsHost() const { return view.host_access_id() == access_id; }
  // The remaining seats in which a person plays from this terminal, and those in which a bot does.
  // A team can be among both.
  std::vector<int> People() const;
  std::vector<int> Bots() const;
  bool IsPersonHere(int seat) const;
  // Whether any remaining seat is played from elsewhere.
  bool HasRemotePlayers() const;
  // Whether the connection of everyone in the seat has gone.
  bool IsAway(int seat) const;
  bool IsTogether() const { return view.has_crowd(); }
  // Of a leader too, whose timeline the view lacks.
  int Cards(int seat) const {
    return std::max(view.players(seat).timeline_size(), view.players(seat).card_count());
  }
  bool SharesGuess(int seat) const {
    return seat < view.players_size() && !view.players(seat).members().empty();
  }
  bool IsCoOp() const { return view.settings().mode() == v1::MODE_CO_OP; }
  // Whether the card in play is face down, and its song has started.
  bool HasSong() const;
  // What the QR code says when it is asked for. May be empty.
  const std::string& Code() const { return search.empty() ? view.turn().qr_payload() : search; }
  // Whether this terminal could start the match now.
  bool MayStart() const;
  // Whether the card in play is one of the deck's own clips.
  bool HasClip() const;
  // Whether winning a card takes its name or its year.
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
