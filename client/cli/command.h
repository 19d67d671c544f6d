// A command of the `yearworm` program, declared as data. Parsing, help and bash completion all come
// from these declarations.
#ifndef YEARWORM_CLIENT_CLI_COMMAND_H_
#define YEARWORM_CLIENT_CLI_COMMAND_H_

#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/status.h"

namespace yearworm::client {

class Environment;

enum class Type {
  kSwitch,   // A flag without a value.
  kText,     // Valid UTF-8.
  kPath,     // Any bytes, completed as a file's name.
  kInteger,  // Decimal, from `min` to `max`.
  kNumber,   // The same, with a fraction.
};

// A flag or a positional argument. A value that does not fit is a usage error, and the command is
// not run.
struct Parameter {
  // "--like-this" for a flag, and "LIKE_THIS" for a positional argument.
  std::string name;
  std::string help;
  Type type = Type::kText;
  // What the help calls a flag's value. Empty: a word for its type.
  std::string value_name;
  bool required = false;
  // Whether it may be given several times. Of positional arguments, only the last can be.
  bool repeated = false;
  // Empty: any value.
  std::vector<std::string> choices;
  int64_t min = 0;
  int64_t max = std::numeric_limits<int32_t>::max();
  // The environment variable that stands in for a flag that is not given.
  std::string variable;
};

// What the user gave, by the parameters' names: "--seconds", "MATCH".
class Arguments {
 public:
  void Add(const std::string& name, std::string value);

  bool Has(const std::string& name) const;
  // The last value, or `fallback` if there is none.
  std::string Text(const std::string& name, const std::string& fallback = "") const;
  // Every value, in order.
  std::vector<std::string> List(const std::string& name) const;
  // Every value, split at commas and trimmed, without the empty pieces.
  std::vector<std::string> CommaList(const std::string& name) const;
  std::optional<int64_t> Integer(const std::string& name) const;
  std::optional<double> Number(const std::string& name) const;

 private:
  std::map<std::string, std::vector<std::string>> values_;
};

// Every command also takes the flags of Environment::Parameters().
struct Command {
  std::string name;
  // One sentence, for the list of commands.
  std::string summary;
  // More for the command's own help. May be empty.
  std::string details;
  // Whole command lines, one a line.
  std::string example;
  std::vector<Parameter> parameters;
  // A failure is printed for the command, and becomes the exit status: see output.h.
  std::function<absl::Status(const Arguments&, Environment&)> run;
  // A command has these or `run`.
  std::vector<Command> subcommands;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_COMMAND_H_
