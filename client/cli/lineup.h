// Who takes a seat from this terminal, and in which team.
#ifndef YEARWORM_CLIENT_CLI_LINEUP_H_
#define YEARWORM_CLIENT_CLI_LINEUP_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "client/cli/command.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::client {

struct Lineup {
  // An empty `team` is a seat of one's own.
  void Add(std::string name, std::string team = "");
  // Each team once, and those who play alone, in order.
  std::vector<std::string> Seats() const;

  void WriteTo(game::v1::CreateMatchRequest& request) const;
  // A usage error unless all are in one team, or all in none.
  absl::Status WriteTo(game::v1::JoinMatchRequest& request) const;

  std::vector<std::string> names;
  // One for each name.
  std::vector<std::string> teams;
  // The team of them all, if it was named without its members.
  std::string common_team;
};

// The flag --team, for a command that seats people.
Parameter TeamParameter();

// `names` with the --team flags, which are one TEAM for all of them, or any number of
// TEAM=NAME,NAME. Several bare TEAMs without any names are a seat each.
absl::StatusOr<Lineup> LineupOf(const std::vector<std::string>& names, const Arguments& arguments);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_LINEUP_H_
