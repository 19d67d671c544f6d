// The subcommands of `yearworm app` that only read.
#include <map>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "client/commands/commands.h"
#include "client/deck/deck_client.h"
#include "client/text/safe_text.h"
#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

std::string LocalTime(const google::protobuf::Timestamp& time) {
  return absl::FormatTime("%F %T", FromProto(time), absl::LocalTimeZone());
}

std::string DescribeApp(const v1::AppSummary& app, const std::vector<std::string>& decks) {
  std::string text =
      absl::StrFormat("%s%s\n  matches: %d, standings: %d, decks: %s", SafeText(app.name()),
                      app.deleting()    ? " (being deleted)"
                      : app.suspended() ? " (suspended)"
                                        : "",
                      app.matches(), app.standings(),
                      decks.empty() ? "none" : SafeText(absl::StrJoin(decks, ", ")));
  if (!app.has_key()) text += "\n  no key";
  if (app.has_key_in_environment()) text += "\n  a key in the environment";
  for (const v1::KeySummary& key : app.keys()) {
    absl::StrAppend(&text, "\n  ", key.is_public() ? "public" : "secret", " key ",
                    SafeText(key.key_id()), ", issued ", LocalTime(key.create_time()));
  }
  if (app.quotas().ByteSizeLong() > 0) text += "\n  quotas: " + ToJson(app.quotas());
  if (!app.has_webhook()) return text;
  const v1::Webhook& hook = app.webhook();
  absl::StrAppend(&text, "\n  webhook ", SafeText(hook.url()), ": ", hook.waiting(), " waiting, ",
                  hook.given_up(), " given up");
  if (hook.has_failing_since()) {
    absl::StrAppend(&text, "\n  FAILING since ", LocalTime(hook.failing_since()), ": ",
                    SafeText(hook.last_failure()));
  }
  return text;
}

absl::Status ListApps(const Arguments& /*arguments*/, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient admin, AdminClient(environment, IfStopped::kStart));
  ASSIGN_OR_RETURN(const v1::ListAppsResponse listed, admin.Call(v1::ListAppsRequest()));
  const Output& output = environment.output();
  // With --server alone there is no deck service to ask, and the rest is still of use.
  std::map<std::string, std::vector<std::string>> decks_by_app;
  deck::v1::ListDecksRequest request;
  request.set_of_apps(true);
  const absl::StatusOr<DeckClient> decks = DeckClient::Open(environment);
  const absl::Status asked =
      !decks.ok() ? decks.status() : decks->ForEachPage(request, [&](const auto& page) {
        for (const auto& deck : page.decks()) decks_by_app[deck.app()].push_back(deck.name());
        return absl::OkStatus();
      });
  if (!asked.ok()) output.Note(absl::StrCat("yearworm: Decks are not shown. ", asked.message()));

  if (listed.apps().empty() && !output.json()) output.Line("There are no apps.");
  for (const v1::AppSummary& app : listed.apps()) {
    const std::vector<std::string>& own = decks_by_app[app.name()];
    std::string json = ToJson(app);
    const auto quote = [](std::string* out, const std::string& deck) { *out += JsonString(deck); };
    if (asked.ok())
      json.insert(json.size() - 1, R"(,"decks":[)" + absl::StrJoin(own, ",", quote) + "]");
    output.Line(output.json() ? json : DescribeApp(app, own));
  }
  return absl::OkStatus();
}

absl::StatusOr<GameClient> AsTheApp(Environment& environment) {
  if (environment.app_key().empty()) {
    return Refusal(absl::StatusCode::kUnauthenticated, "BAD_APP_KEY",
                   "Set YEARWORM_APP_KEY to the app's secret key.");
  }
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  return game.WithToken(environment.app_key());
}

std::string DescribeAppEvent(const v1::AppEvent& event) {
  std::vector<std::string> details;
  for (const v1::SeatResults& seat : event.results().seats()) {
    if (seat.rank() == 1)
      details.push_back("won by " +
                        (seat.player().erased() ? "someone erased" : seat.player().name()));
  }
  if (event.report().has_card()) details.push_back(event.report().card().title());
  return SafeText(absl::StrFormat("%s  %-13s  %s  %s  %s", LocalTime(event.time()), event.kind(),
                                  event.match_id(), event.cursor(), absl::StrJoin(details, ", ")));
}

absl::Status PrintEvents(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(GameClient app, AsTheApp(environment));
  const bool follow = arguments.Has("--follow");
  if (follow) app = app.WithPatience(absl::InfiniteDuration());
  v1::ListEventsRequest request;
  request.set_after(arguments.Text("--after"));
  request.set_page_size(1000);
  // Well within the time that one try of a call has.
  request.set_wait_seconds(follow ? 1 : 0);
  for (;;) {
    ASSIGN_OR_RETURN(const v1::ListEventsResponse page, app.Call(request));
    if (page.events().empty() && !follow) return absl::OkStatus();
    for (const v1::AppEvent& event : page.events()) {
      environment.output().Print(event, DescribeAppEvent(event));
      request.set_after(event.cursor());
    }
  }
}

template <typename Request>
absl::Status PrintUsageDays(const GameClient& client, Request request, const Arguments& arguments,
                            const Output& output) {
  request.set_first_day(arguments.Text("--from"));
  request.set_last_day(arguments.Text("--to"));
  ASSIGN_OR_RETURN(const auto usage, client.Call(request));
  if (!output.json()) {
    output.Line(usage.days().empty() ? "There was no usage on those days."
                                     : "DAY (UTC)   MATCHES  PLAYERS      MOVES  STORED BYTES");
  }
  for (const v1::DayOfUsage& day : usage.days()) {
    output.Print(day, absl::StrFormat("%-10s  %7d  %7d  %9d  %12d", SafeText(day.day()),
                                      day.matches_started(), day.players(), day.moves(),
                                      day.stored_bytes()));
  }
  return absl::OkStatus();
}

absl::Status PrintUsage(const Arguments& arguments, Environment& environment) {
  if (!arguments.Has("NAME")) {
    ASSIGN_OR_RETURN(const GameClient app, AsTheApp(environment));
    return PrintUsageDays(app, v1::GetUsageRequest(), arguments, environment.output());
  }
  ASSIGN_OR_RETURN(const GameClient admin, AdminClient(environment, IfStopped::kStart));
  v1::GetAppUsageRequest request;
  request.set_app(arguments.Text("NAME"));
  return PrintUsageDays(admin, request, arguments, environment.output());
}

}  // namespace

std::vector<Command> AppReadingCommands() {
  return {{.name = "list",
           .summary = "List the apps, with their keys, what they have stored, and their webhooks.",
           .example = "yearworm app list",
           .run = ListApps},
          {.name = "events",
           .summary = "Print the app's events, oldest first.",
           .details = "Set YEARWORM_APP_KEY to the app's secret key.",
           .example = "yearworm app events --json --after $CURSOR",
           .parameters = {{.name = "--after",
                           .help = "The cursor of the last event that you have",
                           .value_name = "CURSOR"},
                          {.name = "--follow",
                           .help = "Wait for more, until interrupted",
                           .type = Type::kSwitch}},
           .run = PrintEvents},
          {.name = "usage",
           .summary = "Print an app's matches, players, moves and stored bytes for each day.",
           .example = "yearworm app usage quizbot --from 2027-01-01 --to 2027-01-31",
           .parameters =
               {{.name = "NAME", .help = "The app's name. Default: that of YEARWORM_APP_KEY"},
                {.name = "--from", .help = "Default: 30 days before the last", .value_name = "DAY"},
                {.name = "--to", .help = "Default: today", .value_name = "DAY"}},
           .run = PrintUsage}};
}

}  // namespace yearworm::client
