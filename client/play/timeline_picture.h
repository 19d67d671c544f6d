// Draws timelines.
#ifndef YEARWORM_CLIENT_PLAY_TIMELINE_PICTURE_H_
#define YEARWORM_CLIENT_PLAY_TIMELINE_PICTURE_H_

#include "client/play/styled_text.h"
#include "client/play/table.h"
#include "client/play/ui_state.h"

namespace yearworm::play {

// The year on the colour of its decade.
Line YearChip(int year);

// The active player's cards from left to right, in rows like text, with a number over each slot
// between them. It takes at most `height` lines. Where titles do not fit on the cards, they are
// listed below.
Lines DrawTimeline(const Table& table, const UiState& ui, int width, int height);

// Anyone's cards in the same way, without slots. Empty if their titles do not fit.
Lines DrawCards(const v1::Player& player, int width, int height);

// A player's years, each in `columns` columns and a space: 6 for a chip, 4, or 2 for "84".
Lines YearChips(const v1::Player& player, int columns);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TIMELINE_PICTURE_H_
