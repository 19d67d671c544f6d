// The flags that choose a mode, a deck and house rules, for every command that opens a lobby.
#ifndef YEARWORM_CLIENT_CLI_SETTINGS_FLAGS_H_
#define YEARWORM_CLIENT_CLI_SETTINGS_FLAGS_H_

#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"
#include "yearworm/game/v1/settings.pb.h"

namespace yearworm::client {

// `parameters`, followed by the settings' flags.
std::vector<Parameter> WithSettingsFlags(std::vector<Parameter> parameters);

// Sets only the fields whose flags were given. Fails with a usage error on a value that cannot be
// read; whether it is allowed is for the server to say.
absl::StatusOr<game::v1::Settings> SettingsFrom(const Arguments& arguments);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_SETTINGS_FLAGS_H_
