// `yearworm deck` and its subcommands.
#ifndef YEARWORM_CLIENT_DECK_DECK_COMMANDS_H_
#define YEARWORM_CLIENT_DECK_DECK_COMMANDS_H_

#include "client/cli/command.h"

namespace yearworm::client {

Command DeckCommand();

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_DECK_COMMANDS_H_
