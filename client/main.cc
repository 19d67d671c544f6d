// The `yearworm` program.
#include <algorithm>
#include <cstdio>

#include "api/refusal.h"
#include "client/cli/environment.h"
#include "client/cli/parser.h"
#include "client/commands/commands.h"
#include "client/deck/deck_commands.h"
#include "client/launcher/local_servers.h"
#include "client/load/load_command.h"
#include "client/play/play_command.h"

namespace yearworm::client {
namespace {

Command Program();

Command CompletionCommand() {
  return {.name = "completion",
          .summary = "Print the script that completes commands in bash.",
          .example = "source <(yearworm completion)",
          .parameters = {{.name = "SHELL", .help = "Default: bash", .choices = {"bash"}}},
          .run = [](const Arguments&, Environment& environment) {
            environment.output().Line(BashCompletion(Program(), Environment::Parameters()));
            return absl::OkStatus();
          }};
}

Command Program() {
  return {.name = "yearworm",
          .summary = "Hear a song, and put it on your timeline: a party game and its servers.",
          .details =
              "Exit status: 0 done, 1 refused or failed, 2 wrong usage, 3 server unreachable.\n"
              "The local database and saved tokens are in YEARWORM_HOME, by default\n"
              "~/.local/share/yearworm.",
          .example = "yearworm play Ann Bo Cy",
          .subcommands = {PlayCommand(), ServeCommand(), MatchCommands(), MoveCommand(),
                          DeckCommand(), LoadCommand(), AdminCommands(), CompletionCommand()}};
}

absl::Status Run(const std::vector<std::string>& words) {
  const Command program = Program();
  const absl::StatusOr<Invocation> invocation = Parse(program, Environment::Parameters(), words);
  if (!invocation.ok()) {
    const bool json = std::find(words.begin(), words.end(), "--json") != words.end();
    Output(json).Failure(invocation.status());
    return invocation.status();
  }
  if (invocation->command == nullptr) {
    Output(/*json=*/false).Line(invocation->text);
    return absl::OkStatus();
  }
  Environment environment(invocation->arguments);
  absl::Status status = invocation->command->run(invocation->arguments, environment);
  environment.output().Failure(status);
  if (status.ok() && (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)) {
    status =
        absl::DataLossError("The command was carried out, but its output could not be written.");
    Output(/*json=*/false).Failure(status);
  }
  return status;
}

}  // namespace
}  // namespace yearworm::client

int main(int argc, char** argv) {
  namespace client = yearworm::client;
  const std::vector<std::string> words(argv + 1, argv + argc);
  if (words.size() == 3 && words[0] == client::kKeepFlag) {
    client::RunKeeper(words[1], words[2]);
    return 0;
  }
  return client::ExitStatusOf(client::Run(words));
}
