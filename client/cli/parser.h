// Reads a command line by the commands' declarations, and completes one.
#ifndef YEARWORM_CLIENT_CLI_PARSER_H_
#define YEARWORM_CLIENT_CLI_PARSER_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/command.h"

namespace yearworm::client {

struct Invocation {
  // Points into the program's declaration. Null if there is only `text` to print.
  const Command* command = nullptr;
  Arguments arguments;
  // The help or the version, if that was asked for.
  std::string text;
};

// `common` may stand anywhere on the line. `words` leaves out the program's name. Fails with a
// usage error.
absl::StatusOr<Invocation> Parse(const Command& program, const std::vector<Parameter>& common,
                                 std::vector<std::string> words);

// A script for bash to source.
std::string BashCompletion(const Command& program, const std::vector<Parameter>& common);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_PARSER_H_
