// Reads a move that is written in the words of `yearworm move`.
#ifndef YEARWORM_CLIENT_PLAY_TYPED_MOVE_H_
#define YEARWORM_CLIENT_PLAY_TYPED_MOVE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/play/table.h"

namespace yearworm::play {

// For a line such as `guess --title Waterloo --artist "ABBA" --as Ann`, where quotes are optional.
// Without --as, the move is that of whoever here may make it, and `pass` is one move for each of
// them. Fails if the line cannot be read; whether the move is allowed is for the server to say.
absl::StatusOr<std::vector<v1::Move>> ParseTypedMove(const Table& table, absl::string_view line);

// The moves that the people here may type now, such as "place SLOT | skip". May be empty.
std::string DescribeTypedMoves(const Table& table);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TYPED_MOVE_H_
