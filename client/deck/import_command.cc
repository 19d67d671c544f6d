#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/files.h"
#include "client/deck/look_up.h"
#include "client/deck/music/file_list.h"
#include "client/deck/music/import_music.h"
#include "client/deck/music/subsonic.h"
#include "client/deck/subcommands.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

v1::ImportOptions OptionsFrom(const Arguments& arguments) {
  v1::ImportOptions options;
  options.set_title_column(arguments.Text("--title-column"));
  options.set_artist_column(arguments.Text("--artist-column"));
  options.set_year_column(arguments.Text("--year-column"));
  options.set_link_column(arguments.Text("--link-column"));
  options.set_tags_column(arguments.Text("--tags-column"));
  options.set_sheet(arguments.Text("--sheet"));
  options.set_encoding(arguments.Text("--encoding"));
  return options;
}

// Looks up the rows that have no year, and puts what was found into the request's options.
absl::Status AddFoundYears(const DeckClient& decks, v1::ImportDeckRequest& request) {
  // Look-ups can take an hour, which a name that is taken should not waste.
  v1::GetDeckRequest existing;
  existing.set_deck(request.deck());
  if (!request.dry_run() && !request.replace() && decks.Call(existing).ok()) {
    return absl::OkStatus();
  }
  v1::ImportDeckRequest survey = request;
  survey.set_dry_run(true);
  survey.mutable_options()->set_list_undated(true);
  ASSIGN_OR_RETURN(const v1::ImportDeckResponse surveyed, decks.Call(survey));
  const auto& undated = surveyed.report().undated();
  google::protobuf::RepeatedPtrField<v1::Song> songs;
  for (const v1::UndatedSong& row : undated) *songs.Add() = row.song();
  ASSIGN_OR_RETURN(const std::vector<v1::SongFinding> findings,
                   LookUpAll(decks, songs, /*refresh=*/false));
  RETURN_IF_ERROR(CheckAnswered(findings));
  for (int index = 0; index < undated.size(); ++index) {
    v1::FoundYear& found = *request.mutable_options()->add_found_years();
    found.set_row(undated[index].row());
    found.set_year(findings[index].year());
    found.set_preview_source(findings[index].preview_source());
  }
  return absl::OkStatus();
}

std::string Outcome(const v1::ImportDeckResponse& response) {
  if (!response.has_deck()) return "This was a dry run: nothing was saved.";
  return absl::StrCat("Saved as the deck \"", SafeText(response.deck().name()), "\".",
                      response.report().doubtful_years().empty()
                          ? ""
                          : "\n" + HeldBackAdvice(response.report().doubtful_years_size()));
}

absl::Status Import(const Arguments& arguments, Environment& environment) {
  if (IsMusicSource(arguments.Text("SOURCE")) || IsSubsonicSource(arguments.Text("SOURCE")))
    return ImportMusic(arguments, environment);
  v1::ImportDeckRequest request;
  request.set_deck(arguments.Text("--name"));
  request.set_dry_run(arguments.Has("--dry-run"));
  request.set_replace(arguments.Has("--replace"));
  request.set_drop_corrections(arguments.Has("--drop-corrections"));
  *request.mutable_options() = OptionsFrom(arguments);
  ASSIGN_OR_RETURN(*request.mutable_file(), ReadPlaylist(arguments.Text("SOURCE")));
  if (!arguments.Has("--name") && !request.dry_run()) {
    return UsageError("Give the new deck a name with --name, or try the file with --dry-run.");
  }
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  if (arguments.Has("--look-up")) RETURN_IF_ERROR(AddFoundYears(decks, request));
  ASSIGN_OR_RETURN(const v1::ImportDeckResponse response, decks.Call(request));
  environment.output().Print(
      response.report(), absl::StrCat(ReportText(response.report(), arguments.Has("--full")), "\n",
                                      Outcome(response)));
  return absl::OkStatus();
}

Parameter Column(const std::string& name, const std::string& help) {
  return {.name = name, .help = help, .value_name = "COLUMN"};
}

}  // namespace

Command DeckImportCommand() {
  Command command = {
      .name = "import",
      .summary = "Make a deck from a playlist file, or from your own music.",
      .details =
          "Takes CSV, TSV, xlsx or JSON of up to 64 MiB, as Exportify, iTunes or a spreadsheet "
          "saved\n"
          "it. Columns are found by their headings; name one by its heading or its number from 1.\n"
          "Also takes a folder of MP3, FLAC, M4A, Ogg or Opus files, an M3U list of them, or a\n"
          "Subsonic server, whose password is in YEARWORM_SUBSONIC_PASSWORD. The game then plays\n"
          "clips of those songs itself. A second run handles only what has changed.",
      .example =
          "yearworm deck import liked.csv --name liked\n"
          "yearworm deck import no_years.csv --name party --look-up\n"
          "yearworm deck import ~/Music --name mine\n"
          "yearworm deck import subsonic+http://ann@nas:4533 --name mine",
      .parameters =
          {{.name = "SOURCE",
            .help = "A file, a folder, an http(s) URL, a music server, or - for standard input",
            .type = Type::kPath,
            .required = true},
           {.name = "--name", .help = "The deck's name", .value_name = "DECK"},
           {.name = "--dry-run", .help = "Report, and save nothing", .type = Type::kSwitch},
           {.name = "--replace",
            .help = "Replace a deck of that name, but for its corrections",
            .type = Type::kSwitch},
           {.name = "--drop-corrections",
            .help = "With --replace: take everything from the playlist file",
            .type = Type::kSwitch},
           {.name = "--look-up",
            .help = "Ask the music services for the years that the file lacks",
            .type = Type::kSwitch},
           {.name = "--full",
            .help = "List every duplicate, doubtful year and warning",
            .type = Type::kSwitch},
           Column("--title-column", "The column of titles"),
           Column("--artist-column", "The column of artists"),
           Column("--year-column", "The column of years or release dates, or none"),
           Column("--link-column", "The column of links, or none"),
           Column("--tags-column", "The column of tags, or none"),
           {.name = "--sheet",
            .help = "A workbook's sheet, by name or number",
            .value_name = "SHEET"},
           {.name = "--encoding",
            .help = "That of a text file or of old tags, such as windows-1251",
            .value_name = "NAME"}},
      .run = Import};
  for (Parameter& parameter : MusicParameters()) command.parameters.push_back(std::move(parameter));
  return command;
}

}  // namespace yearworm::client
