// The `yearworm` program.
#include "client/cli/environment.h"
#include "client/cli/parser.h"
#include "client/cli/run.h"
#include "client/commands/commands.h"
#include "client/deck/deck_commands.h"
#include "client/launcher/local_servers.h"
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
          .example = "yearworm party\nyearworm play Ann Bo Cy",
          .subcommands = {PartyCommand(), PlayCommand(), ServeCommand(), MatchCommands(),
                          MoveCommand(), GroupCommands(), PersonCommands(), DeckCommand(),
                          AppCommands(), LoadCommand(), AdminCommands(), StatusCommand(),
                          BackupCommand(), RestoreCommand(), CompletionCommand()}};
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
  return client::RunProgram(client::Program(), words);
}
