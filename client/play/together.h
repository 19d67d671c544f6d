// Together on a terminal, whose screens are those of a turn.
#ifndef YEARWORM_CLIENT_PLAY_TOGETHER_H_
#define YEARWORM_CLIENT_PLAY_TOGETHER_H_

#include "client/play/table.h"

namespace yearworm::play {

// Rearranges the view that the server sent. The leaders of a crowd follow the terminal's own seats,
// and every seat's number becomes its index; moves reach the right seat by its player id. The
// people here answer one after the other, and the first who has yet to commit is the active seat.
void ArrangeTogether(Table& table);

// Whether a person is known to have yet to commit. Bots wait for them, since a card is turned
// without someone who missed the last one.
bool AwaitsPeople(const Table& table);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TOGETHER_H_
