// Turns a group's name into what the server knows it by: the name itself for an app's secret key,
// and otherwise the secret that the home keeps for that name.
#ifndef YEARWORM_CLIENT_CLI_GROUP_ACCESS_H_
#define YEARWORM_CLIENT_CLI_GROUP_ACCESS_H_

#include <string>

#include "absl/status/statusor.h"
#include "client/cli/environment.h"
#include "client/rpc/game_client.h"

namespace yearworm::client {

// The group of `play` and `group`, unless another is named.
inline constexpr char kDefaultGroup[] = "home";

// The reason of the failure when the home has no secret for a name.
inline constexpr char kGroupNotFound[] = "GROUP_NOT_FOUND";

struct GroupAccess {
  // With the app's key, if there is one: each app has groups of its own.
  GameClient client;
  // For a request's `group`.
  std::string group;
};

enum class IfNew { kFail, kAdd };

absl::StatusOr<GroupAccess> OpenGroup(const std::string& name, IfNew if_new, const GameClient& game,
                                      const Environment& environment);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_GROUP_ACCESS_H_
