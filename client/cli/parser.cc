#include "client/cli/parser.h"

#include <CLI/CLI.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/cli/output.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

// CLI11 reads [a,b] as a list, and after --flag= takes the next word for the value. A NUL, which no
// argument can hold, keeps both literal until Accept removes it.
void KeepLiteral(std::string& word) {
  const bool empty_value = absl::StartsWith(word, "--") && word.find('=') == word.size() - 1;
  if (empty_value || absl::StartsWith(word, "[")) word.push_back('\0');
}

// "Quick Fire", "quickfire" and "quick_fire" all mean "quick-fire".
std::string Squeezed(absl::string_view choice) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(choice), {{"-", ""}, {"_", ""}, {" ", ""}});
}

std::string ValueName(const Parameter& parameter) {
  if (!absl::StartsWith(parameter.name, "--")) return "";
  if (!parameter.value_name.empty()) return parameter.value_name;
  if (!parameter.choices.empty()) return absl::StrJoin(parameter.choices, "|");
  if (parameter.type == Type::kPath) return "FILE";
  return parameter.type == Type::kText ? "TEXT" : "N";
}

CLI::Option* Declare(const Parameter& parameter, CLI::App& app) {
  const std::string help = parameter.variable.empty()
                               ? parameter.help
                               : absl::StrCat(parameter.help, " [", parameter.variable, "]");
  if (parameter.type == Type::kSwitch) return app.add_flag(parameter.name)->description(help);
  CLI::Option* option = app.add_option(parameter.name)->description(help);
  option->type_name(ValueName(parameter))->required(parameter.required);
  const bool is_flag = absl::StartsWith(parameter.name, "--");
  if (is_flag || parameter.repeated) option->take_all();
  if (!is_flag && parameter.repeated) option->expected(1, -1)->allow_extra_args();
  return option;
}

void Declare(const Command& command, const std::vector<Parameter>& common, CLI::App& app) {
  for (const Parameter& parameter : command.parameters) Declare(parameter, app);
  for (const Parameter& parameter : common) Declare(parameter, app)->group("For every command");
  app.require_subcommand(0, 1);
  for (const Command& subcommand : command.subcommands) {
    Declare(subcommand, common,
            *app.add_subcommand(subcommand.name, subcommand.summary)->group("Commands"));
  }
}

// What follows the flags in a command's help. It is not CLI11's footer, whose columns newer
// versions of CLI11 close up.
std::string EndOfHelp(const Command& command) {
  return absl::StrCat(
      command.details, command.details.empty() ? "" : "\n\n", "Example:\n  ",
      absl::StrReplaceAll(absl::StripAsciiWhitespace(command.example), {{"\n", "\n  "}}));
}

absl::Status Accept(const Parameter& parameter, std::string value, Arguments& arguments) {
  std::erase(value, '\0');
  const auto complaint = [&](absl::string_view expected) {
    return UsageError(absl::StrCat(parameter.name, " takes ", expected, ", not \"",
                                   SafeText(value.substr(0, 80)), "\"."));
  };
  const std::string range = absl::StrCat(" from ", parameter.min, " to ", parameter.max);
  switch (parameter.type) {
    case Type::kSwitch: {
      bool on = true;
      if (!value.empty() && !absl::SimpleAtob(value, &on)) return complaint("true or false");
      if (!on) return absl::OkStatus();
      break;
    }
    case Type::kText:
      if (!IsUtf8(value)) return UsageError(parameter.name + " is not valid UTF-8.");
      break;
    case Type::kInteger: {
      int64_t number = 0;
      if (absl::SimpleAtoi(value, &number) && number >= parameter.min && number <= parameter.max) {
        break;
      }
      return complaint("a whole number" + range);
    }
    case Type::kNumber: {
      double number = 0;
      if (absl::SimpleAtod(value, &number) && number >= parameter.min && number <= parameter.max) {
        break;
      }
      return complaint("a number" + range);
    }
    case Type::kPath:
      break;
  }
  if (!parameter.choices.empty()) {
    const auto choice =
        std::find_if(parameter.choices.begin(), parameter.choices.end(),
                     [&](const std::string& word) { return Squeezed(word) == Squeezed(value); });
    if (choice == parameter.choices.end()) {
      return complaint("one of " + absl::StrJoin(parameter.choices, ", "));
    }
    value = *choice;
  }
  arguments.Add(parameter.name, std::move(value));
  return absl::OkStatus();
}

// `levels` are the program and each subcommand that was named.
absl::Status Collect(const Parameter& parameter, const std::vector<CLI::App*>& levels,
                     Arguments& arguments) {
  std::vector<std::string> values;
  for (CLI::App* level : levels) {
    if (const CLI::Option* option = level->get_option_no_throw(parameter.name)) {
      values.insert(values.end(), option->results().begin(), option->results().end());
    }
  }
  const char* variable = std::getenv(parameter.variable.c_str());
  if (values.empty() && variable != nullptr && *variable != '\0') values.emplace_back(variable);
  for (std::string& value : values) RETURN_IF_ERROR(Accept(parameter, std::move(value), arguments));
  return absl::OkStatus();
}

std::vector<CLI::App*> NamedLevels(CLI::App& app) {
  std::vector<CLI::App*> levels = {&app};
  while (!levels.back()->get_subcommands().empty()) {
    levels.push_back(levels.back()->get_subcommands().front());
  }
  return levels;
}

const Command* NamedCommand(const Command& program, const std::vector<CLI::App*>& levels) {
  const Command* command = &program;
  for (size_t i = 1; i < levels.size(); ++i) {
    command = &*std::find_if(
        command->subcommands.begin(), command->subcommands.end(),
        [&](const Command& subcommand) { return subcommand.name == levels[i]->get_name(); });
  }
  return command;
}

absl::Status Mistake(absl::string_view what, const std::vector<CLI::App*>& levels) {
  std::string command;
  for (const CLI::App* level : levels) absl::StrAppend(&command, level->get_name(), " ");
  return UsageError(
      absl::StrCat(SafeText(absl::StripSuffix(what, ".")), "; see `", command, "--help`."));
}

}  // namespace

absl::StatusOr<Invocation> Parse(const Command& program, const std::vector<Parameter>& common,
                                 std::vector<std::string> words) {
  CLI::App app(program.summary, program.name);
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", program.name + " " YEARWORM_VERSION, "Show the version");
  app.get_formatter()->label("SUBCOMMAND", "COMMAND");
  app.get_formatter()->label("Positionals", "Arguments");
  Declare(program, common, app);

  Invocation invocation;
  try {
    for (std::string& word : words) KeepLiteral(word);
    std::reverse(words.begin(), words.end());
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    invocation.text = absl::StrCat(absl::StripAsciiWhitespace(app.help()), "\n\n",
                                   EndOfHelp(*NamedCommand(program, NamedLevels(app))));
    return invocation;
  } catch (const CLI::Success& request) {
    std::ostringstream text;
    app.exit(request, text, text);
    invocation.text = std::string(absl::StripTrailingAsciiWhitespace(text.str()));
    return invocation;
  } catch (const CLI::ParseError& error) {
    return Mistake(error.what(), NamedLevels(app));
  }

  const std::vector<CLI::App*> levels = NamedLevels(app);
  const Command* command = NamedCommand(program, levels);
  if (!command->run) {
    const auto name = [](std::string* out, const Command& choice) { out->append(choice.name); };
    return Mistake("Choose one of " + absl::StrJoin(command->subcommands, ", ", name), levels);
  }
  for (const auto* parameters : {&common, &command->parameters}) {
    for (const Parameter& parameter : *parameters) {
      RETURN_IF_ERROR(Collect(parameter, levels, invocation.arguments));
    }
  }
  invocation.command = command;
  return invocation;
}

}  // namespace yearworm::client
