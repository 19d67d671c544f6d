#include <functional>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_replace.h"
#include "api/refusal.h"
#include "client/deck/card_sheets.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/files.h"
#include "client/deck/subcommands.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

// Half a ream, and about as much as a browser will lay out.
constexpr size_t kMaxCards = 3000;

absl::StatusOr<std::vector<v1::Song>> SongsToPrint(const DeckClient& decks,
                                                   v1::ListSongsRequest choice) {
  choice.set_page_size(1000);
  std::vector<v1::Song> songs;
  RETURN_IF_ERROR(decks.ForEachPage(choice, [&](const v1::ListSongsResponse& page) {
    songs.insert(songs.end(), page.songs().begin(), page.songs().end());
    if (songs.size() <= kMaxCards) return absl::OkStatus();
    return Refusal(absl::StatusCode::kOutOfRange, "TOO_MANY_CARDS",
                   "At most 3,000 cards are printed at once. Choose some with --years or --tag.");
  }));
  if (songs.empty()) {
    return Refusal(absl::StatusCode::kNotFound, "NO_SONGS", "There are no such songs to print.");
  }
  return songs;
}

// A printed card cannot be mended later, and a code that spells its song out spoils it.
absl::Status LeaveOutUnfit(const Arguments& arguments, const Output& output,
                           std::vector<v1::Song>& songs) {
  const int doubtful =
      std::erase_if(songs, [](const v1::Song& song) { return !song.year_doubt().empty(); });
  if (doubtful > 0) output.Note(HeldBackAdvice(doubtful));
  const int searches = arguments.Has("--with-searches")
                           ? 0
                           : std::erase_if(songs, std::mem_fn(&v1::Song::qr_payload_is_search));
  if (searches > 0) {
    output.Note(absl::StrCat("Left out: ", CountOf(searches, "song"),
                             " without a link, whose code would open a search that shows the "
                             "answer. --with-searches prints them too."));
  }
  return songs.empty()
             ? Refusal(absl::StatusCode::kNotFound, "NO_SONGS", "That leaves no song to print.")
             : absl::OkStatus();
}

absl::Status Cards(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const v1::ListSongsRequest choice, SongChoice(arguments));
  const std::string path =
      arguments.Text("--out", absl::StrReplaceAll(choice.deck(), {{"/", "_"}}) + "-cards.html");
  if (absl::EndsWithIgnoreCase(path, ".pdf")) {
    return UsageError(
        "The sheets are HTML: write FILE.html, and print that to PDF from a browser.");
  }
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(std::vector<v1::Song> songs, SongsToPrint(decks, choice));
  RETURN_IF_ERROR(LeaveOutUnfit(arguments, environment.output(), songs));
  std::vector<PrintedCard> cards;
  for (const v1::Song& song : songs) {
    v1::RenderQrRequest request;
    request.set_payload(song.qr_payload());
    ASSIGN_OR_RETURN(const v1::RenderQrResponse code, decks.Call(request));
    cards.push_back({song.title(), song.artist(), song.year(), code.svg()});
  }
  const SheetOptions options{.letter = arguments.Text("--paper") == "letter",
                             .flip_short_edge = arguments.Text("--flip") == "short"};
  RETURN_IF_ERROR(WriteFile(path, CardSheets(choice.deck(), cards, options)));
  const Output& output = environment.output();
  if (path == "-") return absl::OkStatus();
  const int sheets = (static_cast<int>(cards.size()) + kCardsPerSheet - 1) / kCardsPerSheet;
  output.Line(
      output.json()
          ? absl::StrFormat(R"({"file":%s,"cards":%d,"sheets":%d})", JsonString(path), cards.size(),
                            sheets)
          : absl::StrFormat("Wrote %s on %s to %s. Open it in a browser, and print it at 100%% "
                            "on both sides, flipping on the %s edge.",
                            CountOf(cards.size(), "card"), CountOf(sheets, "sheet"), SafeText(path),
                            arguments.Text("--flip", "long")));
  return absl::OkStatus();
}

}  // namespace

Command DeckCardsCommand() {
  return {.name = "cards",
          .summary = "Write double-sided sheets of cards to print.",
          .details =
              "Twelve cards of 6 cm a sheet: the QR code on the front, and the answer on the back.",
          .example = "yearworm deck cards builtin --years 1980-1989 --out eighties.html",
          .parameters = WithSongChoice(
              {{.name = "--out",
                .help = "The HTML file, or - for standard output; default: DECK-cards.html",
                .type = Type::kPath},
               {.name = "--with-searches",
                .help = "Also print songs without a link, whose codes show the answer",
                .type = Type::kSwitch},
               {.name = "--paper",
                .help = "The paper's size; default: a4",
                .choices = {"a4", "letter"}},
               {.name = "--flip",
                .help = "The edge over which the printer turns a sheet; default: long",
                .choices = {"long", "short"}}}),
          .run = Cards};
}

}  // namespace yearworm::client
