// Draws what is said about the turn: whose move it is, the clock, and how it came out.
#ifndef YEARWORM_CLIENT_PLAY_TURN_PICTURE_H_
#define YEARWORM_CLIENT_PLAY_TURN_PICTURE_H_

#include "client/play/styled_text.h"
#include "client/play/table.h"
#include "client/play/ui_state.h"

namespace yearworm::play {

// What is going on, what to do about it, and the countdown or else a blank line. If
// `brief`, only the first and any countdown.
Lines DrawHeading(const Table& table, const UiState& ui, int width, bool brief);

// Each player's slot and name, judged.
Lines DrawVerdicts(const Table& table, int width);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TURN_PICTURE_H_
