// Draws the foot of the screen: the players, the news and the keys that work now.
#ifndef YEARWORM_CLIENT_PLAY_FOOTER_H_
#define YEARWORM_CLIENT_PLAY_FOOTER_H_

#include "client/play/styled_text.h"
#include "client/play/table.h"
#include "client/play/ui_state.h"

namespace yearworm::play {

// `with_players` is false where the screen shows them elsewhere. The number of lines stays the same
// through a turn, so that the QR code keeps still while a phone is pointed at it.
Lines DrawFooter(const Table& table, const UiState& ui, const Display& display, int width,
                 bool with_players);

// Every key that works on the screen of the match, whether or not the footer has room for it.
Lines KeyHints(const Table& table, const UiState& ui, const Display& display);

Line KeyHint(absl::string_view key, absl::string_view label);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_FOOTER_H_
