// `yearworm admin apps` and `purge-app`: what apps have stored in both services.
#include <map>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/cli/environment.h"
#include "client/commands/commands.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/rpc/game_client.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

struct StoredByApp {
  game::v1::AppSummary summary;
  std::vector<std::string> decks;
};

absl::StatusOr<std::map<std::string, StoredByApp>> StoredByApps(const GameClient& games,
                                                                const DeckClient& decks) {
  std::map<std::string, StoredByApp> apps;
  ASSIGN_OR_RETURN(const game::v1::ListAppsResponse listed,
                   games.Call(game::v1::ListAppsRequest()));
  for (const game::v1::AppSummary& app : listed.apps()) apps[app.name()].summary = app;
  deck::v1::ListDecksRequest request;
  request.set_of_apps(true);
  RETURN_IF_ERROR(decks.ForEachPage(request, [&](const deck::v1::ListDecksResponse& page) {
    for (const deck::v1::Deck& deck : page.decks()) apps[deck.app()].decks.push_back(deck.name());
    return absl::OkStatus();
  }));
  return apps;
}

absl::Status ListApps(const Arguments& /*arguments*/, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient games, AdminClient(environment));
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const auto apps, StoredByApps(games, decks));
  const Output& output = environment.output();
  if (!output.json())
    output.Line(apps.empty() ? "There are no apps."
                             : "APP                   KEY      MATCHES  STANDINGS  DECKS");
  for (const auto& [name, app] : apps) {
    const game::v1::AppSummary& summary = app.summary;
    const auto as_json = [](std::string* out, const std::string& deck) {
      *out += JsonString(deck);
    };
    output.Line(output.json()
                    ? absl::StrFormat(
                          R"({"name":%s,"has_key":%s,"matches":%d,"standings":%d,"decks":[%s]})",
                          JsonString(name), summary.has_key() ? "true" : "false", summary.matches(),
                          summary.standings(), absl::StrJoin(app.decks, ",", as_json))
                    : absl::StrFormat("%-20s  %-7s  %7d  %9d  %s", SafeText(name),
                                      summary.has_key() ? "yes" : "removed", summary.matches(),
                                      summary.standings(),
                                      SafeText(absl::StrJoin(app.decks, ", "))));
  }
  return absl::OkStatus();
}

absl::Status PurgeApp(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient games, AdminClient(environment));
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const auto apps, StoredByApps(games, decks));
  const std::string name = arguments.Text("APP");
  if (!apps.contains(name)) {
    return Refusal(absl::StatusCode::kNotFound, "APP_NOT_FOUND",
                   "No app of that name has stored anything. `yearworm admin apps` lists them.");
  }
  // The game service goes first, since it refuses an app that still has a key.
  game::v1::PurgeAppRequest request;
  request.set_app(name);
  int matches = 0;
  for (int erased = 1; erased > 0; matches += erased) {
    ASSIGN_OR_RETURN(const game::v1::PurgeAppResponse purged, games.Call(request));
    erased = purged.matches();
  }
  const std::vector<std::string>& owned = apps.at(name).decks;
  for (const std::string& deck : owned) {
    deck::v1::DeleteDeckRequest deletion;
    deletion.set_app(name);
    deletion.set_deck(deck);
    deletion.set_purge(true);
    RETURN_IF_ERROR(decks.Call(deletion).status());
  }
  const Output& output = environment.output();
  output.Line(output.json() ? absl::StrFormat(R"({"matches":%d,"decks":%d})", matches, owned.size())
                            : absl::StrCat("Erased the app's groups, ", matches,
                                           matches == 1 ? " match" : " matches", " and ",
                                           CountOf(std::ssize(owned), "deck"), "."));
  return absl::OkStatus();
}

}  // namespace

Command AdminAppsCommand() {
  return {.name = "apps",
          .summary = "List the apps, with or without a key, and what they have stored.",
          .example = "yearworm admin apps",
          .run = ListApps};
}

Command AdminPurgeAppCommand() {
  return {.name = "purge-app",
          .summary = "Erase the matches, groups and decks of an app whose keys are removed.",
          .example = "yearworm admin purge-app quizbot",
          .parameters = {{.name = "APP", .help = "The app's name", .required = true}},
          .run = PurgeApp};
}

}  // namespace yearworm::client
