// Draws the parts of the screen that are not about a turn. A page tries to fit into
// `height` lines, and is longer rather than leave anything out.
#ifndef YEARWORM_CLIENT_PLAY_PAGES_H_
#define YEARWORM_CLIENT_PLAY_PAGES_H_

#include <string>

#include "client/play/choices.h"
#include "client/play/styled_text.h"

namespace yearworm::play {

Lines DrawLobby(const Table& table, int width, int height);

// Everyone's years and tokens, in seat order.
Lines DrawPlayerRows(const Table& table, int width, int height);
// The same, and then everyone's cards with their titles.
Lines DrawTimelines(const Table& table, int width, int height);
// The same by rank, under a headline.
Lines DrawStandings(const Table& table, int width, int height);

// Who won, in a sentence.
std::string Outcome(const v1::Match& view);

Lines DrawHelp(const Table& table, const Lines& keys, int width);

// These two keep to `height`.
Lines DrawMenu(const Choice& menu, int cursor, int width, int height);
Lines DrawForm(const Table& table, const Form& form, int width, int height);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_PAGES_H_
