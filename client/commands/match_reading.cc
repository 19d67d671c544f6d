// The subcommands of `yearworm match` that read one match.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "client/cli/match_access.h"
#include "client/cli/match_finder.h"
#include "client/commands/match_parts.h"
#include "client/rpc/own_guess.h"
#include "client/text/describe.h"
#include "client/text/describe_crowd.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

// Without the server's time, so that the same view always prints the same line.
std::string ViewAsJson(const v1::GetMatchResponse& response) {
  std::string people;
  for (const v1::SeatedPerson& person : response.people()) {
    absl::StrAppend(&people, people.empty() ? R"(,"people":[)" : ",", ToJson(person));
  }
  return absl::StrCat(R"({"match":)", ToJson(response.match()), people,
                      people.empty() ? "}" : "]}");
}

std::string ViewAsText(const v1::GetMatchResponse& response) {
  std::string people;
  for (const Named& player : EveryoneIn(response.match())) {
    for (const v1::SeatedPerson& person : response.people()) {
      if (person.player_id() != player.player_id) continue;
      absl::StrAppend(&people, "\n", SafeText(player.name), " is the person \"",
                      SafeText(person.person_id()), "\".");
    }
  }
  for (const int access_id : response.away_access_ids()) {
    absl::StrAppend(&people, "\n", DescribeAbsence(access_id, response.match()));
  }
  if (response.viewers() > 0)
    absl::StrAppend(&people, "\nViewers: about ", response.viewers(), ".");
  return absl::StrCat(DescribeMatch(response.match()), people.empty() ? "" : "\n", people);
}

absl::Status Show(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access,
                   MatchAccess::ToRead(arguments, environment, IfStopped::kStart));
  ASSIGN_OR_RETURN(const GameClient client, access.AsAnyone());
  v1::GetMatchRequest request;
  request.set_match_id(access.match_id());
  request.set_own_guess(true);
  if (const auto version = arguments.Integer("--at")) request.set_version(*version);
  ASSIGN_OR_RETURN(auto response, client.Call(request));
  KeepOnlyTeamsGuess(*response.mutable_match());
  environment.output().Line(environment.output().json() ? ViewAsJson(response)
                                                        : ViewAsText(response));
  return absl::OkStatus();
}

std::string DescribeUpdate(const v1::Update& update, const v1::Match& names) {
  if (update.snapshot()) return DescribeMatch(update.match()) + "\n";
  const std::string heading = absl::StrFormat(
      "%4d  %s  ", update.version(),
      absl::FormatTime("%H:%M:%S", FromProto(update.time()), absl::LocalTimeZone()));
  std::vector<std::string> sentences;
  for (const v1::Event& event : update.events()) {
    std::string sentence = DescribeEvent(event, names);
    if (!sentence.empty()) sentences.push_back(std::move(sentence));
  }
  return heading + absl::StrJoin(sentences, "\n" + std::string(heading.size(), ' '));
}

absl::Status Watch(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access,
                   MatchAccess::ToRead(arguments, environment, IfStopped::kFail));
  ASSIGN_OR_RETURN(const GameClient client, access.AsAnyone());
  v1::WatchMatchRequest request;
  request.set_match_id(access.match_id());
  request.set_own_guess(true);
  if (const auto version = arguments.Integer("--after")) request.set_after_version(*version);
  const Output& output = environment.output();
  bool began = false;
  return client.WithPatience(absl::Minutes(1))
      .Watch(request, {.on_update =
                           [&](const v1::Update& update) {
                             began = true;
                             output.Print(update, DescribeUpdate(update, update.match()));
                           },
                       .on_heartbeat = [&](const v1::Heartbeat&) { began = true; },
                       .on_reconnecting =
                           [&](const absl::Status&) {
                             if (began)
                               output.Note("yearworm: The connection broke; reconnecting.");
                           }});
}

absl::Status History(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access,
                   MatchAccess::ToRead(arguments, environment, IfStopped::kStart));
  ASSIGN_OR_RETURN(const v1::Match* match, access.View());
  ASSIGN_OR_RETURN(const GameClient client, access.AsAnyone());
  v1::ListUpdatesRequest request;
  request.set_match_id(access.match_id());
  request.set_page_size(500);
  do {
    ASSIGN_OR_RETURN(const auto page, client.Call(request));
    for (const v1::Update& update : page.updates()) {
      environment.output().Print(update, DescribeUpdate(update, *match));
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return absl::OkStatus();
}

absl::Status Players(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access,
                   MatchAccess::ToRead(arguments, environment, IfStopped::kStart));
  ASSIGN_OR_RETURN(const GameClient client, access.AsAnyone());
  return client.ListPlayers(access.match_id(), [&](const v1::Player& player) {
    environment.output().Print(player, DescribeStanding(player));
  });
}

absl::Status Media(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access,
                   MatchAccess::ToRead(arguments, environment, IfStopped::kFail));
  ASSIGN_OR_RETURN(const GameClient client, access.AsAnyone());
  v1::GetMediaRequest request;
  request.set_match_id(access.match_id());
  ASSIGN_OR_RETURN(const auto media, client.Call(request));
  environment.output().Print(
      media, absl::StrCat("Link:     ",
                          media.qr_payload_is_search() ? "hidden, since it spells the song out"
                                                       : SafeText(media.qr_payload()),
                          "\nPreview:  ",
                          media.preview_unavailable()   ? "its service does not answer; try again"
                          : media.preview_url().empty() ? "none"
                                                        : SafeText(media.preview_url()),
                          media.preview_credit().empty() ? "" : "\n          ",
                          SafeText(media.preview_credit())));
  return absl::OkStatus();
}

}  // namespace

std::vector<Command> MatchReadingCommands() {
  const Parameter match = MatchParameter();
  const Parameter admin = {
      .name = "--admin", .help = "Read with the admin token", .type = Type::kSwitch};
  Parameter match_or_code = match;
  match_or_code.required = false;
  const Parameter watch_code = {.name = "--watch-code",
                                .help = "Look on as a viewer, in place of MATCH",
                                .value_name = "CODE"};
  const auto version = [](const char* name, const char* help) {
    return Parameter{.name = name, .help = help, .type = Type::kInteger, .value_name = "VERSION"};
  };
  return {
      {.name = "show",
       .summary = "Print the view of a match.",
       .example = "yearworm match show 7K3M-9QXD\n"
                  "yearworm match show $MATCH --at 12",
       .parameters = {match_or_code, version("--at", "Show this earlier version"), admin,
                      watch_code},
       .run = Show},
      {.name = "watch",
       .summary = "Print each update as it happens, until the match ends.",
       .example = "yearworm match watch $MATCH --after 0 --json",
       .parameters = {match_or_code,
                      version("--after", "Begin after this version. Default: with the view"), admin,
                      watch_code},
       .run = Watch},
      {.name = "players",
       .summary = "Print every seat, best first.",
       .example = "yearworm match players $MATCH",
       .parameters = {match_or_code, admin, watch_code},
       .run = Players},
      {.name = "history",
       .summary = "Print everything that has happened.",
       .example = "yearworm match history $MATCH",
       .parameters = {match, admin},
       .run = History},
      {.name = "media",
       .summary = "Print the link and the audio preview of the card in play.",
       .example = "yearworm match media $MATCH",
       .parameters = {match, admin},
       .run = Media},
  };
}

}  // namespace yearworm::client
