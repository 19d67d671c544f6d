// `yearworm match report`.
#include "api/refusal.h"
#include "client/cli/match_access.h"
#include "client/cli/match_finder.h"
#include "client/commands/match_parts.h"

namespace yearworm::client {
namespace {

absl::Status Report(const Arguments& arguments, Environment& environment) {
  namespace v1 = game::v1;
  ASSIGN_OR_RETURN(MatchAccess access, MatchAccess::ToChange(arguments, environment));
  ASSIGN_OR_RETURN(const GameClient client, access.AsAnyone());
  const std::string problem = arguments.Text("PROBLEM");
  v1::ReportSongRequest request;
  request.set_match_id(access.match_id());
  request.set_problem(problem == "year"   ? v1::SONG_PROBLEM_WRONG_YEAR
                      : problem == "name" ? v1::SONG_PROBLEM_WRONG_NAME
                                          : v1::SONG_PROBLEM_WONT_PLAY);
  request.set_song_key(arguments.Text("--song-key"));
  request.mutable_suggestion()->set_year(arguments.Integer("--year").value_or(0));
  request.mutable_suggestion()->set_title(arguments.Text("--title"));
  request.mutable_suggestion()->set_artist(arguments.Text("--artist"));
  ASSIGN_OR_RETURN(const auto response, client.Call(request));
  environment.output().Print(response, "The deck's owner will see your report.");
  return absl::OkStatus();
}

}  // namespace

Command MatchReportCommand() {
  return {.name = "report",
          .summary =
              "Tell the deck's owner that a song's year or name is wrong, or that it won't play.",
          .example = "yearworm match report $MATCH year --year 1984",
          .parameters = {MatchParameter(),
                         {.name = "PROBLEM",
                          .help = "What is wrong",
                          .required = true,
                          .choices = {"year", "name", "sound"}},
                         {.name = "--year",
                          .help = "The right year",
                          .type = Type::kInteger,
                          .value_name = "YEAR"},
                         {.name = "--title", .help = "The right title"},
                         {.name = "--artist", .help = "The right artist"},
                         {.name = "--song-key",
                          .help = "An earlier card's. Default: the card in play",
                          .value_name = "KEY"}},
          .run = Report};
}

}  // namespace yearworm::client
