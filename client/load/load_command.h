// `yearworm load`.
#ifndef YEARWORM_CLIENT_LOAD_LOAD_COMMAND_H_
#define YEARWORM_CLIENT_LOAD_LOAD_COMMAND_H_

#include "client/cli/command.h"

namespace yearworm::client {

Command LoadCommand();

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LOAD_LOAD_COMMAND_H_
