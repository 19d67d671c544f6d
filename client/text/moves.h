// The words by which commands and plain lines name moves.
#ifndef YEARWORM_CLIENT_TEXT_MOVES_H_
#define YEARWORM_CLIENT_TEXT_MOVES_H_

#include <string>

#include "absl/strings/string_view.h"
#include "yearworm/game/v1/move.pb.h"

namespace yearworm::client {

// Such as "place" or "take-back".
std::string MoveWord(game::v1::MoveKind kind);

// The opposite, for a word in any case. Unspecified if it names no move.
game::v1::MoveKind MoveKindOf(absl::string_view word);

// A move of this kind, with nothing else filled in.
game::v1::Move EmptyMove(game::v1::MoveKind kind);

// Whether, in Together, moves of this kind are a seat's own answer.
bool IsAnswer(game::v1::MoveKind kind);

// Makes a guess change only the fields that it fills in, so that team-mates can share it.
void LeaveTheRest(game::v1::Move& guess);

// Whether moves of this kind are the host's to make.
bool IsHostsMove(game::v1::MoveKind kind);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_TEXT_MOVES_H_
