// Lays out the whole screen. Pure: the same arguments give the same lines.
#ifndef YEARWORM_CLIENT_PLAY_SCREEN_H_
#define YEARWORM_CLIENT_PLAY_SCREEN_H_

#include "client/play/styled_text.h"
#include "client/play/table.h"
#include "client/play/ui_state.h"

namespace yearworm::play {

// Exactly `display.rows` lines, none wider than `display.columns`.
Lines DrawScreen(const Table& table, const UiState& ui, Display display);

// The most that `ui.scroll` can usefully be.
int HiddenLines(const Table& table, const UiState& ui, const Display& display);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_SCREEN_H_
