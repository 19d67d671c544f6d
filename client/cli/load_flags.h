// The flags and the help of the load driver.
#ifndef YEARWORM_CLIENT_CLI_LOAD_FLAGS_H_
#define YEARWORM_CLIENT_CLI_LOAD_FLAGS_H_

#include "client/cli/command.h"

namespace yearworm::client {

// Without `run`, which `yearworm load` and yearworm-load each fill in.
Command LoadDriverCommand();

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_LOAD_FLAGS_H_
