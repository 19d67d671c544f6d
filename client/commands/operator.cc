// `admin`: the operator's commands.
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/environment.h"
#include "client/commands/commands.h"
#include "client/commands/listings.h"
#include "client/rpc/game_client.h"
#include "client/text/describe.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

absl::Status ListAllMatches(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment, IfStopped::kFail));
  return PrintAllMatches(client, arguments, environment.output());
}

absl::Status End(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment, IfStopped::kFail));
  v1::EndMatchRequest request;
  request.set_match_id(arguments.Text("MATCH"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, DescribeMatch(response.match()));
  return absl::OkStatus();
}

absl::Status Delete(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment, IfStopped::kFail));
  v1::DeleteMatchRequest request;
  request.set_match_id(arguments.Text("MATCH"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, "The match is deleted.");
  return absl::OkStatus();
}

absl::Status ErasePlayer(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment, IfStopped::kFail));
  v1::ErasePlayerRequest request;
  request.set_match_id(arguments.Text("MATCH"));
  request.set_name(arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, DescribeErasure(response.matches()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<GameClient> AdminClient(Environment& environment, IfStopped if_stopped) {
  ASSIGN_OR_RETURN(const GameClient client, environment.Game(if_stopped));
  return client.WithToken(environment.AdminToken());
}

Command AdminCommands() {
  // What these do cannot be undone, so a slip of the finger must not find another match.
  const Parameter match = {.name = "MATCH", .help = "The match's whole id", .required = true};
  return {.name = "admin",
          .summary = "Look after matches and players, as the operator.",
          .details = "Set YEARWORM_ADMIN_TOKEN, unless the server is the local one.",
          .example = "yearworm admin list",
          .subcommands = {
              {.name = "list",
               .summary = "List matches, newest first.",
               .example = "yearworm admin list --state unfinished --limit 20",
               .parameters = WithListFlags(
                   {{.name = "--app", .help = "Only this app's", .value_name = "NAME"}}),
               .run = ListAllMatches},
              {.name = "end",
               .summary = "End a match as it stands.",
               .example = "yearworm admin end $MATCH",
               .parameters = {match},
               .run = End},
              {.name = "delete",
               .summary = "Erase a match and its history for good.",
               .example = "yearworm admin delete $MATCH",
               .parameters = {match},
               .run = Delete},
              {.name = "erase",
               .summary = "Erase a player's name and guesses for good.",
               .details = "They leave the match, the rematches before and after it, and its "
                          "group's standings.",
               .example = "yearworm admin erase $MATCH Bo",
               .parameters = {match, {.name = "NAME", .help = "The player", .required = true}},
               .run = ErasePlayer}}};
}

}  // namespace yearworm::client
