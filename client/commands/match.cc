// `yearworm match`, and its subcommands that lead into a match.
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/group_access.h"
#include "client/cli/lineup.h"
#include "client/cli/match_access.h"
#include "client/cli/match_finder.h"
#include "client/cli/saved_views.h"
#include "client/cli/settings_flags.h"
#include "client/commands/commands.h"
#include "client/commands/match_parts.h"
#include "client/deck/song_advice.h"
#include "client/text/describe.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

// Saves and prints the token of a create or a join.
template <typename Response>
void Welcome(const Response& response, const Environment& environment) {
  const SavedMatches saved = environment.saved();
  absl::Status status =
      saved.Save(response.match_id(), {response.access_token(), response.access_id()});
  if (status.ok()) status = saved.SetLast({response.match_id(), environment.server()});
  NoteIfUnsaved(status, environment);
  environment.output().Print(response,
                             absl::StrCat("Match:         ", response.match_id(),
                                          "\nJoin code:     ", response.match().join_code(),
                                          "\nAccess token:  ", response.access_token()));
}

// For the request of a create or a join, once it has its names.
template <typename Request>
absl::Status AddPeople(const Arguments& arguments, Request& request) {
  for (const std::string& id : arguments.List("--person")) request.add_person_ids(id);
  if (request.person_ids().empty() || request.person_ids_size() == request.player_names_size()) {
    return absl::OkStatus();
  }
  return UsageError("Give one --person for each player, in order, with --person '' for a guest.");
}

absl::Status Create(const Arguments& arguments, Environment& environment) {
  v1::CreateMatchRequest request;
  request.set_request_id(arguments.Text("--request-id"));
  ASSIGN_OR_RETURN(const Lineup lineup, LineupOf(arguments.CommaList("--players"), arguments));
  lineup.WriteTo(request);
  RETURN_IF_ERROR(AddPeople(arguments, request));
  ASSIGN_OR_RETURN(*request.mutable_settings(), SettingsFrom(arguments));
  ASSIGN_OR_RETURN(const GameClient client, environment.Game(IfStopped::kFail));
  if (arguments.Has("--group")) {
    ASSIGN_OR_RETURN(const GroupAccess access,
                     OpenGroup(arguments.Text("--group"), IfNew::kAdd, client, environment));
    request.set_group(access.group);
  }
  const auto response = client.WithToken(environment.app_key()).Call(request);
  RETURN_IF_ERROR(WithSongAdvice(response.status(), request.settings(), environment));
  Welcome(*response, environment);
  return absl::OkStatus();
}

absl::Status Join(const Arguments& arguments, Environment& environment) {
  if (arguments.Has("--name") && arguments.Has("--spectate")) {
    return UsageError("A spectator has no name: give --name or --spectate, not both.");
  }
  v1::JoinMatchRequest request;
  request.set_request_id(arguments.Text("--request-id"));
  request.set_join_code(arguments.Text("CODE"));
  ASSIGN_OR_RETURN(const Lineup lineup, LineupOf(arguments.List("--name"), arguments));
  RETURN_IF_ERROR(lineup.WriteTo(request));
  RETURN_IF_ERROR(AddPeople(arguments, request));
  ASSIGN_OR_RETURN(GameClient client, environment.Game(IfStopped::kFail));
  if (arguments.Has("--person")) client = client.WithToken(environment.app_key());
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  Welcome(response, environment);
  return absl::OkStatus();
}

absl::Status Preview(const Arguments& arguments, Environment& environment) {
  v1::PreviewMatchRequest request;
  request.set_join_code(arguments.Text("CODE"));
  ASSIGN_OR_RETURN(const GameClient client, environment.Game(IfStopped::kFail));
  ASSIGN_OR_RETURN(const auto preview, client.Call(request));
  environment.output().Print(preview, DescribePreview(preview));
  return absl::OkStatus();
}

absl::Status Rematch(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access, MatchAccess::ToChange(arguments, environment));
  v1::CreateRematchRequest request;
  request.set_match_id(access.match_id());
  // A spectator's token is refused, as is a revoked one, so each gets its try.
  absl::StatusOr<v1::CreateRematchResponse> response;
  for (const SavedToken& token : access.tokens()) {
    response = access.As(token.access_id).Call(request);
    if (!IsShutOut(response.status())) break;
  }
  RETURN_IF_ERROR(response.status());
  if (!environment.saved().Tokens(access.match_id()).empty()) {
    const std::string& rematch_id = response->match().match_id();
    absl::Status status = environment.saved().CarryOver(access.match_id(), rematch_id);
    if (status.ok()) status = environment.saved().SetLast({rematch_id, environment.server()});
    NoteIfUnsaved(status, environment);
  }
  environment.output().Print(*response, DescribeMatch(response->match()));
  return absl::OkStatus();
}

}  // namespace

Command MatchCommands() {
  const Parameter code = {.name = "CODE", .help = "The match's join code", .required = true};
  const Parameter person = {
      .name = "--person",
      .help = "The app's id for a player: one for each name, in order, with '' for a guest",
      .value_name = "ID",
      .repeated = true};
  Command match = {
      .name = "match",
      .summary = "Create, join, start and follow a match from a script.",
      .example = "yearworm match create --players Ann,Bo",
      .subcommands = {
          {.name = "create",
           .summary = "Open a lobby, as its host.",
           .details =
               "Where the server asks for an app key, and for --person, set YEARWORM_APP_KEY.",
           .example = "yearworm match create --players Ann,Bo --mode chill --years 1980-1999\n"
                      "yearworm match create --players Ann,Bo --group fridays",
           .parameters = WithSettingsFlags(
               {{.name = "--players",
                 .help = "The seats that the host's token holds. Default: none",
                 .value_name = "NAME,NAME",
                 .repeated = true},
                TeamParameter(),
                {.name = "--group",
                 .help = "The group, which keeps standings and repeats no song. Default: none",
                 .value_name = "NAME"},
                person,
                RequestIdFlag()}),
           .run = Create},
          {.name = "join",
           .summary = "Take a seat, or come to watch.",
           .details = "--person needs the secret key of the match's app in YEARWORM_APP_KEY.",
           .example = "yearworm match join 7K3M-9QXD --name Cy\n"
                      "yearworm match join 7K3M-9QXD --name Cy --team Owls\n"
                      "yearworm match join 7K3M-9QXD --name Cy --person user-42",
           .parameters = {code,
                          {.name = "--name",
                           .help = "The player; repeat it for people who share a screen",
                           .value_name = "NAME",
                           .repeated = true},
                          {.name = "--team",
                           .help = "Join the seat of this name, or open it as a team",
                           .value_name = "NAME",
                           .repeated = true},
                          {.name = "--spectate",
                           .help = "Take no seat, as when there is no --name",
                           .type = Type::kSwitch},
                          person,
                          RequestIdFlag()},
           .run = Join},
          {.name = "preview",
           .summary = "See who is in a match and how it is played, without joining it.",
           .example = "yearworm match preview 7K3M-9QXD",
           .parameters = {code},
           .run = Preview},
          {.name = "rematch",
           .summary = "Open a lobby with the players and settings of a finished match.",
           .example = "yearworm match rematch $MATCH",
           .parameters = {MatchParameter()},
           .run = Rematch},
          MatchListCommand(),
      }};
  for (const std::vector<Command>& more : {MatchHostingCommands(), MatchReadingCommands()}) {
    match.subcommands.insert(match.subcommands.end(), more.begin(), more.end());
  }
  match.subcommands.push_back(MatchReportCommand());
  return match;
}

}  // namespace yearworm::client
