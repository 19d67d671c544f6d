// `yearworm load`, which hands over to the program yearworm-load.
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "client/cli/environment.h"
#include "client/cli/load_flags.h"
#include "client/commands/commands.h"
#include "client/launcher/process.h"

namespace yearworm::client {
namespace {

absl::Status RunDriver(const Arguments& arguments, Environment& /*environment*/) {
  std::vector<std::string> words = {OwnPath().parent_path() / "yearworm-load"};
  for (const auto& parameters : {Environment::Parameters(), LoadDriverCommand().parameters}) {
    for (const Parameter& parameter : parameters) {
      // The driver needs no token, and a command line is there for every user to read.
      if (parameter.name == "--token") continue;
      for (const std::string& value : arguments.List(parameter.name)) {
        words.push_back(parameter.type == Type::kSwitch ? parameter.name
                                                        : absl::StrCat(parameter.name, "=", value));
      }
      // Otherwise the variable would turn a switch back on that the command line has turned off.
      if (!parameter.variable.empty()) unsetenv(parameter.variable.c_str());
    }
  }
  std::vector<char*> pointers(words.size() + 1);
  for (size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  execv(pointers[0], pointers.data());
  return SystemError(absl::StrCat("run ", words[0], ", which has to lie beside yearworm"));
}

}  // namespace

Command LoadCommand() {
  Command command = LoadDriverCommand();
  command.run = RunDriver;
  return command;
}

}  // namespace yearworm::client
