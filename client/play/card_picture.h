// Draws one card, large.
#ifndef YEARWORM_CLIENT_PLAY_CARD_PICTURE_H_
#define YEARWORM_CLIENT_PLAY_CARD_PICTURE_H_

#include "client/play/styled_text.h"
#include "client/play/table.h"

namespace yearworm::play {

inline constexpr int kCardWidth = 36;

// A face-up card, kCardWidth wide, with the year in large figures.
Lines DrawCard(const v1::Card& card);

// The back of a card, of the same size.
Lines DrawCardBack();

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_CARD_PICTURE_H_
