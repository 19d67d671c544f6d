#include "client/deck/deck_commands.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "client/cli/settings_flags.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/files.h"
#include "client/deck/subcommands.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

constexpr int kTagsShown = 20;
constexpr int kSongsPerPage = 1000;

// Makes the call whose request has nothing but the argument DECK.
template <typename Request>
auto CallWithDeck(const Arguments& arguments, Environment& environment)
    -> decltype(std::declval<DeckClient>().Call(Request())) {
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  Request request;
  request.set_deck(arguments.Text("DECK"));
  return decks.Call(request);
}

absl::Status List(const Arguments& /*arguments*/, Environment& environment) {
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  v1::ListDecksResponse all;
  RETURN_IF_ERROR(decks.ForEachPage(v1::ListDecksRequest(), [&](const v1::ListDecksResponse& page) {
    all.mutable_decks()->MergeFrom(page.decks());
    return absl::OkStatus();
  }));
  std::string text =
      all.decks().empty() ? "There are no decks." : "  SONGS  CHANGED           OWNER       DECK";
  for (const v1::Deck& deck : all.decks()) {
    absl::StrAppendFormat(
        &text, "\n%7d  %s  %-10s  %s", deck.song_count(),
        absl::FormatTime("%Y-%m-%d %H:%M", FromProto(deck.update_time()), absl::LocalTimeZone()),
        deck.app().empty() ? "(shared)" : SafeText(deck.app()), SafeText(deck.name()));
  }
  environment.output().Print(all, text);
  return absl::OkStatus();
}

std::string Overview(const v1::GetDeckResponse& about) {
  std::string text =
      absl::StrCat(SafeText(about.deck().name()), ": ", CountOf(about.deck().song_count(), "song"),
                   DecadeChart(about.decades()));
  for (int index = 0; index < std::min(about.tags_size(), kTagsShown); ++index) {
    absl::StrAppend(&text, index == 0 ? "\nTags: " : ", ", SafeText(about.tags(index).tag()), " (",
                    about.tags(index).songs(), ")");
  }
  absl::StrAppend(&text, "\nKnown to be clean: ", CountOf(about.clean_songs(), "song"), ".");
  if (about.held_back_songs() > 0)
    absl::StrAppend(&text, "\n", HeldBackAdvice(about.held_back_songs()));
  return text;
}

// Songs are listed only when asked for, since whoever reads them knows the answers.
absl::Status Show(const Arguments& arguments, Environment& environment) {
  const Output& output = environment.output();
  ASSIGN_OR_RETURN(v1::ListSongsRequest choice, SongChoice(arguments));
  if (!arguments.Has("--songs") && !arguments.Has("--search") && !arguments.Has("--years") &&
      !arguments.Has("--tag")) {
    ASSIGN_OR_RETURN(const auto about, CallWithDeck<v1::GetDeckRequest>(arguments, environment));
    output.Print(about, Overview(about) + "\nAdd --songs to list them, with their answers.");
    return absl::OkStatus();
  }
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  choice.set_page_size(kSongsPerPage);
  int64_t count = 0;
  RETURN_IF_ERROR(decks.ForEachPage(choice, [&](const v1::ListSongsResponse& page) {
    for (const v1::Song& song : page.songs()) {
      if (count++ == 0 && !output.json()) output.Line(kSongHeading);
      output.Print(song, SongLine(song));
    }
    return absl::OkStatus();
  }));
  if (!output.json()) output.Line(CountOf(count, "song") + ".");
  return absl::OkStatus();
}

absl::Status Create(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const auto made, CallWithDeck<v1::CreateDeckRequest>(arguments, environment));
  environment.output().Print(made,
                             absl::StrCat("Made the empty deck \"", SafeText(made.deck().name()),
                                          "\". Fill it with `yearworm deck add`."));
  return absl::OkStatus();
}

absl::Status Delete(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  v1::DeleteDeckRequest request;
  request.set_deck(arguments.Text("DECK"));
  request.set_purge(arguments.Has("--purge"));
  ASSIGN_OR_RETURN(const auto gone, decks.Call(request));
  environment.output().Print(gone,
                             absl::StrCat("Deleted the deck \"", SafeText(request.deck()), "\"",
                                          request.purge() ? ", and erased its songs." : "."));
  return absl::OkStatus();
}

// Nothing is written until every page has come, so that a failure leaves no half of a deck.
absl::Status Export(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  std::string file;
  if (environment.output().json()) {
    v1::ListSongsRequest request;
    request.set_deck(arguments.Text("DECK"));
    request.set_page_size(kSongsPerPage);
    RETURN_IF_ERROR(decks.ForEachPage(request, [&](const v1::ListSongsResponse& page) {
      for (const v1::Song& song : page.songs()) absl::StrAppend(&file, ToJson(song), "\n");
      return absl::OkStatus();
    }));
  } else {
    v1::ExportDeckRequest request;
    request.set_deck(arguments.Text("DECK"));
    RETURN_IF_ERROR(decks.ForEachPage(request, [&](const v1::ExportDeckResponse& page) {
      file += page.csv();
      return absl::OkStatus();
    }));
  }
  return WriteFile(arguments.Text("--out", "-"), file);
}

absl::Status Qr(const Arguments& arguments, Environment& environment) {
  const std::string path = arguments.Text("--out");
  const bool png = absl::EndsWithIgnoreCase(path, ".png");
  if (!png && !absl::EndsWithIgnoreCase(path, ".svg")) {
    return UsageError("--out takes a file whose name ends in .png or .svg.");
  }
  v1::RenderQrRequest request;
  request.set_payload(arguments.Text("PAYLOAD"));
  request.set_format(png ? v1::QR_FORMAT_PNG : v1::QR_FORMAT_SVG);
  request.set_module_pixels(arguments.Integer("--module-pixels").value_or(0));
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const v1::RenderQrResponse code, decks.Call(request));
  RETURN_IF_ERROR(WriteFile(path, png ? code.png() : code.svg()));
  const Output& output = environment.output();
  output.Line(output.json() ? absl::StrCat(R"({"file":)", JsonString(path), "}")
                            : absl::StrCat("Wrote ", SafeText(path), "."));
  return absl::OkStatus();
}

Command ListCommand() {
  return {
      .name = "list", .summary = "List the decks.", .example = "yearworm deck list", .run = List};
}

Command ShowCommand() {
  return {.name = "show",
          .summary = "Show a deck's decades and tags, or its songs.",
          .example = "yearworm deck show builtin\nyearworm deck show builtin --search queen",
          .parameters = WithSongChoice(
              {{.name = "--songs", .help = "List every song", .type = Type::kSwitch}}),
          .run = Show};
}

Command CreateCommand() {
  return {.name = "create",
          .summary = "Make an empty deck.",
          .example = "yearworm deck create party",
          .parameters = {DeckParameter()},
          .run = Create};
}

Command DeleteCommand() {
  return {.name = "delete",
          .summary = "Delete a deck. Its running matches go on, unless it is purged.",
          .example = "yearworm deck delete party\nyearworm deck delete party --purge",
          .parameters = {DeckParameter(),
                         {.name = "--purge",
                          .help = "Erase its songs now, even if it is deleted already. Its running "
                                  "matches get no more cards than they hold",
                          .type = Type::kSwitch}},
          .run = Delete};
}

Command ExportCommand() {
  return {.name = "export",
          .summary = "Write a deck as CSV that imports again unchanged.",
          .details = "With --json, it writes a line for each song instead.",
          .example = "yearworm deck export builtin > builtin.csv",
          .parameters = {DeckParameter(),
                         {.name = "--out",
                          .help = "The file; default: standard output",
                          .type = Type::kPath}},
          .run = Export};
}

Command QrCommand() {
  return {.name = "qr",
          .summary = "Draw a QR code as PNG or SVG.",
          .example = "yearworm deck qr https://example.org/song --out song.png",
          .parameters = {{.name = "PAYLOAD", .help = "What the code says", .required = true},
                         {.name = "--out",
                          .help = "FILE.png or FILE.svg",
                          .type = Type::kPath,
                          .required = true},
                         {.name = "--module-pixels",
                          .help = "The side of one square; default: 8",
                          .type = Type::kInteger,
                          .min = 1,
                          .max = 20}},
          .run = Qr};
}

}  // namespace

Parameter DeckParameter() { return {.name = "DECK", .help = "The deck's name", .required = true}; }

std::vector<Parameter> WithSongChoice(const std::vector<Parameter>& others) {
  std::vector<Parameter> parameters = {
      DeckParameter(),
      {.name = "--search",
       .help = "Only songs with these words in their title or artist",
       .value_name = "WORDS"},
      {.name = "--years",
       .help = "Only songs from these years, such as 1980-1999",
       .value_name = "RANGE"},
      {.name = "--tag",
       .help = "Only songs with this tag; repeat it to allow more",
       .value_name = "TAG",
       .repeated = true}};
  parameters.insert(parameters.end(), others.begin(), others.end());
  return parameters;
}

absl::StatusOr<v1::ListSongsRequest> SongChoice(const Arguments& arguments) {
  // --years is spelled as for a match.
  ASSIGN_OR_RETURN(const game::v1::Settings settings, SettingsFrom(arguments));
  v1::ListSongsRequest request;
  request.set_deck(arguments.Text("DECK"));
  request.set_query(arguments.Text("--search"));
  v1::SongFilter& filter = *request.mutable_filter();
  if (settings.has_min_year()) filter.set_min_year(settings.min_year());
  if (settings.has_max_year()) filter.set_max_year(settings.max_year());
  for (const std::string& tag : arguments.List("--tag")) filter.add_tags(tag);
  return request;
}

Command DeckCommand() {
  return {
      .name = "deck",
      .summary = "Import, check, edit, export and print decks of songs.",
      .details =
          "On a server other than the local one, all but packs, list, show and qr need\n"
          "YEARWORM_ADMIN_TOKEN. With YEARWORM_APP_KEY and without that token, they work on the\n"
          "app's own decks.",
      .example = "yearworm deck import liked.csv --name liked\nyearworm play Ann Bo --deck liked",
      .subcommands = {DeckImportCommand(), DeckPacksCommand(), DeckInstallCommand(), ListCommand(),
                      ShowCommand(), DeckCheckCommand(), DeckAcceptCommand(), DeckReportsCommand(),
                      CreateCommand(), DeckAddCommand(), DeckEditCommand(), DeckRemoveCommand(),
                      DeckSaveYearsCommand(), ExportCommand(), DeleteCommand(), DeckCardsCommand(),
                      QrCommand()}};
}

}  // namespace yearworm::client
