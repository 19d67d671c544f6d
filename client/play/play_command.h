// `yearworm play`: the game in a terminal.
#ifndef YEARWORM_CLIENT_PLAY_PLAY_COMMAND_H_
#define YEARWORM_CLIENT_PLAY_PLAY_COMMAND_H_

#include "client/cli/command.h"

namespace yearworm::client {

Command PlayCommand();

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_PLAY_PLAY_COMMAND_H_
