// The commands for scripts and operators.
#ifndef YEARWORM_CLIENT_COMMANDS_COMMANDS_H_
#define YEARWORM_CLIENT_COMMANDS_COMMANDS_H_

#include "client/cli/command.h"
#include "client/rpc/game_client.h"

namespace yearworm::client {

Command AdminCommands();
Command GroupCommands();
Command MatchCommands();
Command MoveCommand();
Command PartyCommand();
Command PersonCommands();
Command LoadCommand();
Command ServeCommand();

// Parts of `admin`.
Command AdminAppsCommand();
Command AdminPurgeAppCommand();
// With the admin token, for servers that are running.
absl::StatusOr<GameClient> AdminClient(Environment& environment);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_COMMANDS_COMMANDS_H_
