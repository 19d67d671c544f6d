// `yearworm group`.
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/group_access.h"
#include "client/commands/commands.h"
#include "client/commands/listings.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

absl::StatusOr<GroupAccess> Open(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  return OpenGroup(arguments.Text("NAME", kDefaultGroup), IfNew::kFail, game, environment);
}

absl::Status Standings(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GroupAccess access, Open(arguments, environment));
  v1::ListStandingsRequest request;
  request.set_group(access.group);
  return PrintStandings(access.client, request, environment.output());
}

absl::Status Reset(const Arguments& arguments, Environment& environment,
                   v1::ResetGroupRequest request, absl::string_view outcome) {
  ASSIGN_OR_RETURN(const GroupAccess access, Open(arguments, environment));
  request.set_group(access.group);
  ASSIGN_OR_RETURN(const auto response, access.client.Call(request));
  const std::string name = SafeText(arguments.Text("NAME", kDefaultGroup));
  environment.output().Print(response, absl::StrCat("The group \"", name, "\" ", outcome));
  return absl::OkStatus();
}

absl::Status Forget(const Arguments& arguments, Environment& environment) {
  v1::ResetGroupRequest request;
  request.set_heard_songs(true);
  return Reset(arguments, environment, request, "has forgotten the songs that it heard.");
}

absl::Status ClearStandings(const Arguments& arguments, Environment& environment) {
  v1::ResetGroupRequest request;
  request.set_standings(true);
  return Reset(arguments, environment, request, "has no standings any more.");
}

}  // namespace

Command GroupCommands() {
  const Parameter name = {
      .name = "NAME",
      .help = absl::StrCat("The group. Default: ", kDefaultGroup, ", as for `yearworm play`")};
  return {
      .name = "group",
      .summary = "See the standings of people who play together, or forget the songs they heard.",
      .details =
          "A group begins with its first match: see --group in `play` and `match create`.\n"
          "It hears no song twice while its decks have others.",
      .example = "yearworm group standings",
      .subcommands = {
          {.name = "standings",
           .summary = "Print each player's wins, and how often they were right.",
           .example = "yearworm group standings fridays",
           .parameters = {name},
           .run = Standings},
          {.name = "forget",
           .summary = "Forget which songs were heard, so that any may come next.",
           .example = "yearworm group forget",
           .parameters = {name},
           .run = Forget},
          {.name = "clear-standings",
           .summary = "Start the standings from nothing, as for a new season.",
           .example = "yearworm group clear-standings fridays",
           .parameters = {name},
           .run = ClearStandings},
      }};
}

}  // namespace yearworm::client
