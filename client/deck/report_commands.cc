// `yearworm deck reports`.
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/subcommands.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

std::string DescribeReport(const v1::Report& report) {
  const v1::Song& song = report.song();
  const v1::Suggestion& right = report.suggestion();
  std::string claim = "won't play";
  if (report.problem() == v1::SONG_PROBLEM_WRONG_YEAR) {
    claim = right.year() == 0 ? "has the wrong year" : absl::StrCat("is from ", right.year());
  } else if (report.problem() == v1::SONG_PROBLEM_WRONG_NAME) {
    claim = right.ByteSizeLong() == 0
                ? "has the wrong name"
                : "is " + SongName(right.title().empty() ? song.title() : right.title(),
                                   right.artist().empty() ? song.artist() : right.artist());
  }
  return absl::StrFormat("%16d  %s (%d) %s: %s%s. Placed right %d of %d times.", report.report_id(),
                         SongName(song.title(), song.artist()), song.year(), claim,
                         CountOf(report.count(), "report"),
                         report.by_host() ? ", one by a host" : "", report.figures().placed_right(),
                         report.figures().placed());
}

absl::Status AcceptReport(const DeckClient& decks, const Arguments& arguments,
                          const Output& output) {
  v1::AcceptReportRequest request;
  request.set_deck(arguments.Text("DECK"));
  request.set_report_id(arguments.Integer("--accept").value_or(0));
  if (arguments.Has("--year") || arguments.Has("--title") || arguments.Has("--artist")) {
    request.mutable_suggestion()->set_year(arguments.Integer("--year").value_or(0));
    request.mutable_suggestion()->set_title(arguments.Text("--title"));
    request.mutable_suggestion()->set_artist(arguments.Text("--artist"));
  }
  ASSIGN_OR_RETURN(const v1::AcceptReportResponse accepted, decks.Call(request));
  const v1::Song& song = accepted.song();
  output.Print(accepted, absl::StrCat("Accepted, for ", SongName(song.title(), song.artist()), " (",
                                      song.year(), ")."));
  return absl::OkStatus();
}

absl::Status ReviewReports(const Arguments& arguments, Environment& environment) {
  if (arguments.Has("--accept") && arguments.Has("--dismiss")) {
    return UsageError("Give --accept or --dismiss, and not both.");
  }
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  const Output& output = environment.output();
  if (arguments.Has("--accept")) return AcceptReport(decks, arguments, output);
  if (const auto id = arguments.Integer("--dismiss")) {
    v1::DismissReportRequest request;
    request.set_deck(arguments.Text("DECK"));
    request.set_report_id(*id);
    ASSIGN_OR_RETURN(const v1::DismissReportResponse dismissed, decks.Call(request));
    output.Print(dismissed, "The report is closed.");
    return absl::OkStatus();
  }
  v1::ListReportsRequest request;
  request.set_deck(arguments.Text("DECK"));
  request.set_page_size(1000);
  return decks.ForEachPage(request, [&](const v1::ListReportsResponse& page) {
    if (page.reports().empty() && !output.json()) output.Line("The deck has no open reports.");
    for (const v1::Report& report : page.reports()) output.Print(report, DescribeReport(report));
    return absl::OkStatus();
  });
}

Parameter ReportIdFlag(const char* name, const char* help) {
  return {.name = name, .help = help, .type = Type::kInteger, .value_name = "ID", .max = INT64_MAX};
}

}  // namespace

Command DeckReportsCommand() {
  return {
      .name = "reports",
      .summary = "List what players have reported about a deck's songs, or settle one report.",
      .example = "yearworm deck reports liked\nyearworm deck reports liked --accept $ID",
      .parameters = {DeckParameter(),
                     ReportIdFlag("--accept", "Correct the song, or take out one that won't play"),
                     ReportIdFlag("--dismiss", "Leave the song as it is"),
                     {.name = "--year",
                      .help = "With --accept, instead of the report's",
                      .type = Type::kInteger,
                      .value_name = "YEAR"},
                     {.name = "--title", .help = "Likewise"},
                     {.name = "--artist", .help = "Likewise"}},
      .run = ReviewReports};
}

}  // namespace yearworm::client
