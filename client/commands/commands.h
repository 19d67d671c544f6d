// The commands for scripts and operators.
#ifndef YEARWORM_CLIENT_COMMANDS_COMMANDS_H_
#define YEARWORM_CLIENT_COMMANDS_COMMANDS_H_

#include <vector>

#include "client/cli/command.h"
#include "client/cli/environment.h"
#include "client/rpc/game_client.h"

namespace yearworm::client {

Command AdminCommands();
Command AppCommands();
Command BackupCommand();
Command GroupCommands();
Command MatchCommands();
Command MoveCommand();
Command PartyCommand();
Command PersonCommands();
Command LoadCommand();
Command RestoreCommand();
Command ServeCommand();
Command StatusCommand();

// Parts of `app`.
std::vector<Command> AppReadingCommands();

// With the admin token.
absl::StatusOr<GameClient> AdminClient(Environment& environment, IfStopped if_stopped);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_COMMANDS_COMMANDS_H_
