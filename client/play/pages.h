// Draws the parts of the screen that are not about a turn. Each returns at most `height` lines.
#ifndef YEARWORM_CLIENT_PLAY_PAGES_H_
#define YEARWORM_CLIENT_PLAY_PAGES_H_

#include <string>

#include "client/play/choices.h"
#include "client/play/styled_text.h"

namespace yearworm::play {

Lines DrawLobby(const Table& table, int width, int height);

// Everyone's cards and tokens: in seat order during the match, and by rank under a headline after.
Lines DrawTimelines(const Table& table, int width, int height);
Lines DrawStandings(const Table& table, int width, int height);

// Who won, in a sentence.
std::string Outcome(const v1::Match& view);

Lines DrawHelp(const Table& table, int width, int height);

Lines DrawMenu(const Choice& menu, int cursor, int width, int height);
Lines DrawForm(const Table& table, const Form& form, int width, int height);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_PAGES_H_
