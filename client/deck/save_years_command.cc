#include <map>
#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/match_finder.h"
#include "client/cli/saved_views.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/subcommands.h"
#include "client/rpc/game_client.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

// The last year that each card was given, by title and artist: a match does not tell song ids.
using Corrections = std::map<std::pair<std::string, std::string>, int>;

absl::StatusOr<GameClient> OpenMatch(const std::string& match_id, Environment& environment) {
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  if (!environment.token().empty()) return game.WithToken(environment.token());
  const std::vector<SavedToken> saved = environment.saved().Tokens(match_id);
  const absl::StatusOr<OpenedMatch> opened = OpenWithAny(game, match_id, saved);
  if (opened.ok()) return opened->client;
  if (!IsShutOut(opened.status())) return opened.status();
  return game.WithToken(environment.OwnerToken());
}

absl::StatusOr<Corrections> CorrectionsIn(const GameClient& game, const std::string& match_id) {
  Corrections corrections;
  game::v1::ListUpdatesRequest request;
  request.set_match_id(match_id);
  request.set_page_size(500);
  do {
    ASSIGN_OR_RETURN(const game::v1::ListUpdatesResponse page, game.Call(request));
    for (const game::v1::Update& update : page.updates()) {
      for (const game::v1::Event& event : update.events()) {
        if (!event.has_year_corrected()) continue;
        const game::v1::Card& card = event.year_corrected().result().card();
        corrections[{card.title(), card.artist()}] = card.year();
      }
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return corrections;
}

// Saves those of the corrections whose songs the deck has, and takes them out of `unplaced`.
absl::Status SaveTo(const DeckClient& decks, const std::string& name,
                    const Corrections& corrections, bool dry_run, const Output& output,
                    Corrections& unplaced) {
  deck::v1::EditSongsRequest request;
  request.set_deck(name);
  std::vector<std::pair<deck::v1::Song, std::string>> changes;
  for (const auto& [card, year] : corrections) {
    deck::v1::ListSongsRequest search;
    search.set_deck(name);
    search.set_query(card.first);
    ASSIGN_OR_RETURN(const deck::v1::ListSongsResponse found, decks.AllSongs(search));
    for (deck::v1::Song song : found.songs()) {
      if (song.title() != card.first || song.artist() != card.second) continue;
      unplaced.erase(card);
      const std::string line =
          absl::StrCat(SafeText(name), ": ", SongName(card.first, card.second), ": ");
      if (song.year() == year) {
        output.Note(absl::StrCat(line, "already ", year));
        continue;
      }
      deck::v1::Song& change = *request.add_edits()->mutable_update()->mutable_song();
      change.set_song_id(song.song_id());
      change.set_year(year);
      const int previous_year = song.year();
      song.set_year(year);
      changes.emplace_back(
          song, absl::StrCat(line, previous_year, " -> ", year, dry_run ? " (not saved)" : ""));
    }
  }
  if (!dry_run && !changes.empty()) RETURN_IF_ERROR(decks.Call(request).status());
  for (const auto& [song, line] : changes) output.Print(song, line);
  return absl::OkStatus();
}

absl::Status SaveYears(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const std::string match_id,
                   FindMatchId(arguments.Text("MATCH"), arguments, environment, IfStopped::kStart));
  ASSIGN_OR_RETURN(const GameClient game, OpenMatch(match_id, environment));
  ASSIGN_OR_RETURN(const Corrections corrections, CorrectionsIn(game, match_id));
  const Output& output = environment.output();
  if (corrections.empty()) {
    output.Note("No year was corrected in that match.");
    return absl::OkStatus();
  }
  std::vector<std::string> names = arguments.CommaList("--deck");
  if (names.empty()) {
    ASSIGN_OR_RETURN(const game::v1::GetMatchResponse current, game.GetMatch(match_id));
    const auto& played = current.match().settings().decks();
    names.assign(played.begin(), played.end());
  }
  if (names.empty()) names.emplace_back("builtin");
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  Corrections unplaced = corrections;
  for (const std::string& name : names) {
    RETURN_IF_ERROR(SaveTo(decks, name, corrections, arguments.Has("--dry-run"), output, unplaced));
  }
  for (const auto& [card, year] : unplaced) {
    output.Note(absl::StrCat("Not saved, since no deck has it under that name: ",
                             SongName(card.first, card.second), ", ", year));
  }
  return absl::OkStatus();
}

}  // namespace

Command DeckSaveYearsCommand() {
  return {.name = "save-years",
          .summary = "Save the years that were corrected in a match to its decks.",
          .example = "yearworm deck save-years MATCH",
          .parameters = {MatchParameter(),
                         {.name = "--deck",
                          .help = "The decks to change; default: the match's",
                          .value_name = "DECK,...",
                          .repeated = true},
                         {.name = "--dry-run",
                          .help = "List the changes, and save nothing",
                          .type = Type::kSwitch}},
          .run = SaveYears};
}

}  // namespace yearworm::client
