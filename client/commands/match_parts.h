// The subcommands of `yearworm match`, by the file that holds them, and what they share.
#ifndef YEARWORM_CLIENT_COMMANDS_MATCH_PARTS_H_
#define YEARWORM_CLIENT_COMMANDS_MATCH_PARTS_H_

#include <vector>

#include "absl/strings/str_cat.h"
#include "client/cli/environment.h"

namespace yearworm::client {

Command MatchListCommand();
Command MatchReportCommand();
std::vector<Command> MatchReadingCommands();
std::vector<Command> MatchHostingCommands();

inline Parameter RequestIdFlag() {
  return {.name = "--request-id",
          .help = "Makes it safe to run the command again: 20 or more random characters",
          .value_name = "ID"};
}

// The server has already acted, so a home that cannot be written to is no reason to fail.
inline void NoteIfUnsaved(const absl::Status& status, const Environment& environment) {
  if (status.ok()) return;
  environment.output().Note(
      absl::StrCat("yearworm: ", status.message(), " Keep the access token, for --token."));
}

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_COMMANDS_MATCH_PARTS_H_
