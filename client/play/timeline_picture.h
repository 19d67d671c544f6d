// Draws cards: the active player's timeline, the revealed card, and everyone's years.
#ifndef YEARWORM_CLIENT_PLAY_TIMELINE_PICTURE_H_
#define YEARWORM_CLIENT_PLAY_TIMELINE_PICTURE_H_

#include "client/play/styled_text.h"
#include "client/play/table.h"
#include "client/play/ui_state.h"

namespace yearworm::play {

// The year on the colour of its decade.
Line YearChip(int year);

// The active player's cards with the numbered slots between them, in at most `height` lines. With
// room it has a line for each card and slot; otherwise the years run across like text.
Lines DrawTimeline(const Table& table, const UiState& ui, int width, int height);

inline constexpr int kCardWidth = 36;

// A face-up card, kCardWidth wide, with the year in large figures.
Lines DrawCard(const v1::Card& card);

// The back of a card, of the same size.
Lines DrawCardBack();

// As many of a player's years as fit.
Line DrawYears(const v1::Player& player, int width);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TIMELINE_PICTURE_H_
