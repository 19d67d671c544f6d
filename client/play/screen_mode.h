// Plays a match on the whole terminal.
#ifndef YEARWORM_CLIENT_PLAY_SCREEN_MODE_H_
#define YEARWORM_CLIENT_PLAY_SCREEN_MODE_H_

#include "client/play/session.h"

namespace yearworm::play {

// Returns, with the terminal restored, when the players quit or the session fails.
void PlayOnScreen(Session& session);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_SCREEN_MODE_H_
