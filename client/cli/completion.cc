#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "client/cli/parser.h"

namespace yearworm::client {
namespace {

// $0 is the program, and $1 to $3 fill the tables, whose keys begin with a command's whole name.
constexpr char kScript[] = R"(_$0() {
  # The flags of each command, the commands under it, and what follows a flag or is the Nth argument.
  local -A flags=($1
  ) commands=($2
  ) values=($3
  )
  local command=$0 position=0 flag='' word i
  for ((i = 1; i < COMP_CWORD; i++)); do
    word=$${COMP_WORDS[i]}
    if [[ -n $$flag ]]; then
      # Bash splits --flag=VALUE and HOST:PORT into three words.
      [[ $$word == [=:] || $${COMP_WORDS[i + 1]} == : ]] || flag=''
    elif [[ $$word == -* ]]; then
      [[ -n $${values["$$command $$word"]+set} ]] && flag=$$word
    elif [[ " $${commands[$$command]-} " == *" $$word "* ]]; then
      command+=" $$word"
    else
      position=$$((position + 1))
    fi
  done
  word=$${COMP_WORDS[COMP_CWORD]}
  [[ $$word == = ]] && word=''
  local choices=$${commands[$$command]-$${values["$$command $$position"]-}}
  if [[ -n $$flag ]]; then
    choices=$${values["$$command $$flag"]}
  elif [[ $$word == -* ]]; then
    choices=$${flags[$$command]}
  fi
  if [[ $$choices == FILE ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -f -- "$$word")
  else
    mapfile -t COMPREPLY < <(compgen -W "$$choices" -- "$$word")
  fi
}
complete -F _$0 $0)";

struct Tables {
  std::string flags;
  std::string commands;
  std::string values;
};

void AddRow(const std::string& key, const std::vector<std::string>& words, std::string& table) {
  absl::StrAppend(&table, "\n    ['", key, "']='", absl::StrJoin(words, " "), "'");
}

void AddCommand(const Command& command, const std::string& name,
                const std::vector<Parameter>& common, Tables& tables) {
  std::vector<std::string> flags = {"--help"};
  if (name == command.name) flags.emplace_back("--version");
  int position = 0;
  for (const auto* parameters : {&command.parameters, &common}) {
    for (const Parameter& parameter : *parameters) {
      const bool is_flag = absl::StartsWith(parameter.name, "--");
      if (is_flag) flags.push_back(parameter.name);
      if (parameter.type == Type::kSwitch) continue;
      AddRow(
          is_flag ? absl::StrCat(name, " ", parameter.name) : absl::StrCat(name, " ", position++),
          parameter.type == Type::kPath ? std::vector<std::string>{"FILE"} : parameter.choices,
          tables.values);
    }
  }
  AddRow(name, flags, tables.flags);
  std::vector<std::string> subcommands;
  for (const Command& subcommand : command.subcommands) {
    subcommands.push_back(subcommand.name);
    AddCommand(subcommand, absl::StrCat(name, " ", subcommand.name), common, tables);
  }
  if (!subcommands.empty()) AddRow(name, subcommands, tables.commands);
}

}  // namespace

std::string BashCompletion(const Command& program, const std::vector<Parameter>& common) {
  Tables tables;
  AddCommand(program, program.name, common, tables);
  return absl::Substitute(kScript, program.name, tables.flags, tables.commands, tables.values);
}

}  // namespace yearworm::client
