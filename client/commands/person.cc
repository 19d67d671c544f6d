// `yearworm person`.
#include "api/refusal.h"
#include "client/commands/commands.h"
#include "client/commands/listings.h"
#include "client/text/describe.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

absl::StatusOr<GameClient> AppClient(const Arguments& arguments, Environment& environment) {
  // To the server, an empty id means anyone.
  if (arguments.Text("ID").empty()) return UsageError("A person's id cannot be empty.");
  if (!environment.acts_as_app()) {
    return Refusal(
        absl::StatusCode::kUnauthenticated, "BAD_APP_KEY",
        "People belong to an app: set YEARWORM_APP_KEY to its secret key, and leave "
        "YEARWORM_ADMIN_TOKEN unset. An operator erases a name with `yearworm admin erase`.");
  }
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kFail));
  return game.WithToken(environment.app_key());
}

absl::Status Matches(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient app, AppClient(arguments, environment));
  v1::FindMatchesRequest request;
  request.set_person_id(arguments.Text("ID"));
  request.set_group(arguments.Text("--group"));
  return PrintFoundMatches(app, request, arguments, environment.output());
}

absl::Status PersonStandings(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient app, AppClient(arguments, environment));
  v1::ListStandingsRequest request;
  request.set_person_id(arguments.Text("ID"));
  request.set_group(arguments.Text("--group"));
  return PrintStandings(app, request, environment.output());
}

absl::Status ErasePerson(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient app, AppClient(arguments, environment));
  v1::ErasePersonRequest request;
  request.set_person_id(arguments.Text("ID"));
  ASSIGN_OR_RETURN(const auto response, app.Call(request));
  environment.output().Print(response,
                             response.matches() == 0
                                 ? "No match has that person: the id is unknown, or erased already."
                                 : DescribeErasure(response.matches()));
  return absl::OkStatus();
}

}  // namespace

Command PersonCommands() {
  const Parameter id = {.name = "ID", .help = "The app's id for the person", .required = true};
  const Parameter group = {.name = "--group", .help = "Only in this group", .value_name = "NAME"};
  return {
      .name = "person",
      .summary = "Look up or erase one of an app's people.",
      .details =
          "Set YEARWORM_APP_KEY to the app's secret key. A player gets an id from --person in\n"
          "`match create` and `match join`.",
      .example = "yearworm person matches user-42",
      .subcommands = {
          {.name = "matches",
           .summary = "List the matches in which the person has had a seat, newest first.",
           .example = "yearworm person matches user-42 --state unfinished",
           .parameters = WithListFlags({id, group}),
           .run = Matches},
          {.name = "standings",
           .summary = "Print the person's totals in each group.",
           .example = "yearworm person standings user-42",
           .parameters = {id, group},
           .run = PersonStandings},
          {.name = "erase",
           .summary =
               "Erase the person's name, id and guesses from all of the app's matches, for good.",
           .details = "The matches stay open to the others. It is safe to run again.",
           .example = "yearworm person erase user-42",
           .parameters = {id},
           .run = ErasePerson},
      }};
}

}  // namespace yearworm::client
