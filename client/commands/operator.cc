// The commands of whoever runs the servers: `serve` and `admin`.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/cli/environment.h"
#include "client/commands/commands.h"
#include "client/commands/listings.h"
#include "client/launcher/local_servers.h"
#include "client/rpc/game_client.h"
#include "client/text/describe.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

constexpr int kDefaultPort = 7410;

void AppendJson(std::string* out, const Endpoint& endpoint) {
  absl::StrAppend(out, R"({"address":)", JsonString(endpoint.address), R"(,"metrics_url":)",
                  JsonString(endpoint.metrics_url), R"(,"http_url":)",
                  JsonString(endpoint.http_url), R"(,"pid":)", endpoint.pid, "}");
}

std::string ReportAsJson(const ServeReport& report) {
  std::string json =
      absl::StrCat(R"({"game":[)", absl::StrJoin(report.games, ",", AppendJson), R"(],"deck":)");
  AppendJson(&json, report.deck);
  return absl::StrCat(json, R"(,"database_url":)", JsonString(report.database_url),
                      R"(,"admin_token":)", JsonString(report.admin_token), "}");
}

// Without the secrets, since a service's output often ends up in a log.
std::string ReportAsText(const ServeReport& report) {
  std::string text;
  const auto add = [&text](absl::string_view service, const Endpoint& endpoint) {
    absl::StrAppendFormat(&text, "%s service at %s, metrics at %s, process %d, HTTP at %s\n",
                          service, endpoint.address, endpoint.metrics_url, endpoint.pid,
                          endpoint.http_url);
  };
  for (const Endpoint& game : report.games) add("Game", game);
  add("Deck", report.deck);
  return text + "Ready. Play with `yearworm play`, and stop with Ctrl-C.";
}

absl::Status RunServe(const Arguments& arguments, Environment& environment) {
  ServeOptions options = {.database_url = arguments.Text("--database-url")};
  const std::string host = arguments.Text("--host", options.services.host);
  options.services.host = std::string(absl::StripSuffix(absl::StripPrefix(host, "["), "]"));
  options.services.port = arguments.Integer("--port").value_or(kDefaultPort);
  options.services.insist_on_port = arguments.Has("--port");
  options.services.replicas = arguments.Integer("--replicas").value_or(1);
  const Output& output = environment.output();
  return Serve(
      environment.home(), std::move(options),
      [&](const ServeReport& report) {
        output.Line(output.json() ? ReportAsJson(report) : ReportAsText(report));
      },
      [&](const std::string& news) { output.Note("yearworm: " + news); });
}

absl::Status ListAllMatches(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment));
  return PrintAllMatches(client, arguments, environment.output());
}

absl::Status End(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment));
  v1::EndMatchRequest request;
  request.set_match_id(arguments.Text("MATCH"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, DescribeMatch(response.match()));
  return absl::OkStatus();
}

absl::Status Delete(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment));
  v1::DeleteMatchRequest request;
  request.set_match_id(arguments.Text("MATCH"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, "The match is deleted.");
  return absl::OkStatus();
}

absl::Status ErasePlayer(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, AdminClient(environment));
  v1::ErasePlayerRequest request;
  request.set_match_id(arguments.Text("MATCH"));
  request.set_name(arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, DescribeErasure(response.matches()));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<GameClient> AdminClient(Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient client, environment.Game(IfStopped::kFail));
  return client.WithToken(environment.AdminToken());
}

Command ServeCommand() {
  return {
      .name = "serve",
      .summary = "Run a private PostgreSQL and both services until interrupted.",
      .details =
          "The services take their other settings from the environment: see their --help.\n"
          "YEARWORM_APP_KEYS=NAME:KEY,... and YEARWORM_PUBLIC_APP_KEYS give both of them apps.\n"
          "With --json, it also prints the database's URL and the admin token.",
      .example = "yearworm serve --host 0.0.0.0 --replicas 3",
      .parameters = {{.name = "--host",
                      .help = "The address to listen on. Default: 127.0.0.1",
                      .value_name = "HOST"},
                     {.name = "--port",
                      .help = "The game service's port, or 0 for any. Default: 7410 if it is free",
                      .type = Type::kInteger,
                      .max = 65535},
                     {.name = "--replicas",
                      .help = "How many game replicas to run. Default: 1",
                      .type = Type::kInteger,
                      .min = 1,
                      .max = 16},
                     {.name = "--database-url",
                      .help = "Use this PostgreSQL, and start none",
                      .value_name = "URL",
                      .variable = "YEARWORM_DATABASE_URL"}},
      .run = RunServe};
}

Command AdminCommands() {
  // What these do cannot be undone, so a slip of the finger must not find another match.
  const Parameter match = {.name = "MATCH", .help = "The match's whole id", .required = true};
  return {.name = "admin",
          .summary = "Look after matches, players and apps, as the operator.",
          .details = "Set YEARWORM_ADMIN_TOKEN, unless the server is the local one.",
          .example = "yearworm admin list",
          .subcommands = {
              {.name = "list",
               .summary = "List matches, newest first.",
               .example = "yearworm admin list --state unfinished --limit 20",
               .parameters = WithListFlags({}),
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
               .run = ErasePlayer},
              AdminAppsCommand(),
              AdminPurgeAppCommand()}};
}

}  // namespace yearworm::client
