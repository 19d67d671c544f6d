// `yearworm deck add`, `edit` and `remove`.
#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/subcommands.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

constexpr int kCandidatesShown = 5;

std::vector<Parameter> WithSongFields(std::vector<Parameter> parameters, bool required) {
  parameters.insert(
      parameters.end(),
      {{.name = "--title", .help = "The title", .required = required},
       {.name = "--artist", .help = "The full artist credit", .required = required},
       {.name = "--year",
        .help = "The year of the first release",
        .type = Type::kInteger,
        .value_name = "YEAR",
        .required = required},
       {.name = "--main-artist", .help = "The part of the credit that is right on its own"},
       {.name = "--link",
        .help = "A link that opens the song",
        .value_name = "URL",
        .repeated = true},
       {.name = "--tag",
        .help = "A label by which a match can choose songs",
        .value_name = "TAG",
        .repeated = true},
       {.name = "--other-title", .help = "Another title that counts as right", .repeated = true},
       {.name = "--other-artist", .help = "Another artist that counts as right", .repeated = true},
       {.name = "--preview-source", .help = "deezer:ID or itunes:ID", .value_name = "SOURCE"},
       {.name = "--isrc",
        .help = "The recording's code, which helps look-ups",
        .value_name = "CODE"},
       {.name = "--explicit",
        .help = "Whether the lyrics are unsuitable for children",
        .choices = {"yes", "no"}}});
  return parameters;
}

// The fields whose flags were given, with a mask that names them.
v1::UpdateSongRequest FieldsFrom(const Arguments& arguments) {
  v1::UpdateSongRequest request;
  v1::Song& song = *request.mutable_song();
  const auto given = [&](const std::string& flag, const char* field) {
    if (arguments.Has(flag)) request.mutable_update_mask()->add_paths(field);
    return arguments.Has(flag);
  };
  const auto fill = [](const std::vector<std::string>& values, auto* list) {
    for (const std::string& value : values) {
      if (!value.empty()) *list->Add() = value;
    }
  };
  if (given("--title", "title")) song.set_title(arguments.Text("--title"));
  if (given("--artist", "artist")) song.set_artist(arguments.Text("--artist"));
  if (given("--main-artist", "main_artist")) song.set_main_artist(arguments.Text("--main-artist"));
  if (given("--year", "year")) song.set_year(arguments.Integer("--year").value_or(0));
  if (given("--link", "links")) fill(arguments.List("--link"), song.mutable_links());
  if (given("--tag", "tags")) fill(arguments.List("--tag"), song.mutable_tags());
  if (given("--other-title", "other_titles")) {
    fill(arguments.List("--other-title"), song.mutable_other_titles());
  }
  if (given("--other-artist", "other_artists")) {
    fill(arguments.List("--other-artist"), song.mutable_other_artists());
  }
  if (given("--preview-source", "preview_source")) {
    song.set_preview_source(arguments.Text("--preview-source"));
  }
  if (given("--isrc", "isrc")) song.set_isrc(arguments.Text("--isrc"));
  if (given("--explicit", "explicit_lyrics")) {
    song.set_explicit_lyrics(arguments.Text("--explicit") == "yes");
    song.set_clean_lyrics(!song.explicit_lyrics());
    request.mutable_update_mask()->add_paths("clean_lyrics");
  }
  return request;
}

// An id is a flag and not a bare number, because "1999" is also a title.
std::vector<Parameter> OneSongParameters() {
  return {DeckParameter(),
          {.name = "SONG", .help = "Words of its title and artist that fit no other song"},
          {.name = "--id",
           .help = "The song's id, as `deck show` lists it, instead of SONG",
           .type = Type::kInteger,
           .min = 1,
           .max = INT64_MAX}};
}

absl::Status CheckOneSongNamed(const Arguments& arguments) {
  if (arguments.Text("SONG").empty() == arguments.Has("--id")) return absl::OkStatus();
  return UsageError("Name the song either by words of its title and artist, or with --id.");
}

absl::StatusOr<int64_t> SongId(const DeckClient& decks, const Arguments& arguments) {
  if (const auto id = arguments.Integer("--id")) return *id;
  v1::ListSongsRequest search;
  search.set_deck(arguments.Text("DECK"));
  search.set_query(arguments.Text("SONG"));
  ASSIGN_OR_RETURN(const v1::ListSongsResponse found, decks.AllSongs(search));
  const auto& songs = found.songs();
  if (songs.size() == 1) return songs[0].song_id();
  const auto titled = [&](const v1::Song& song) {
    return absl::EqualsIgnoreCase(song.title(), search.query());
  };
  if (std::count_if(songs.begin(), songs.end(), titled) == 1) {
    return std::find_if(songs.begin(), songs.end(), titled)->song_id();
  }
  if (songs.empty()) {
    return Refusal(absl::StatusCode::kNotFound, "SONG_NOT_FOUND",
                   absl::StrCat("No song in the deck has the words \"", SafeText(search.query()),
                                "\". To name one by its id, use --id."));
  }
  std::string message = absl::StrCat(songs.size(), " songs fit. Add words, or choose with --id:");
  for (int index = 0; index < std::min(songs.size(), kCandidatesShown); ++index) {
    absl::StrAppend(&message, index == 0 ? " " : "; ", songs[index].song_id(), " is ",
                    SongName(songs[index].title(), songs[index].artist()));
  }
  return Refusal(absl::StatusCode::kInvalidArgument, "AMBIGUOUS_SONG", message + ".");
}

std::string Done(absl::string_view verb, const v1::Song& song, const v1::Deck& deck) {
  return absl::StrCat(verb, " ", SongName(song.title(), song.artist()), " (", song.year(), ", id ",
                      song.song_id(), "). The deck has ", CountOf(deck.song_count(), "song"), ".");
}

absl::Status Add(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  v1::AddSongRequest request;
  request.set_deck(arguments.Text("DECK"));
  *request.mutable_song() = FieldsFrom(arguments).song();
  ASSIGN_OR_RETURN(const v1::AddSongResponse added, decks.Call(request));
  environment.output().Print(added, Done("Added", added.song(), added.deck()));
  return absl::OkStatus();
}

absl::Status Edit(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(CheckOneSongNamed(arguments));
  v1::UpdateSongRequest request = FieldsFrom(arguments);
  if (!request.has_update_mask()) return UsageError("Say what to change, such as --year 1975.");
  request.set_deck(arguments.Text("DECK"));
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const int64_t id, SongId(decks, arguments));
  request.mutable_song()->set_song_id(id);
  ASSIGN_OR_RETURN(const v1::UpdateSongResponse updated, decks.Call(request));
  environment.output().Print(updated, Done("Saved", updated.song(), updated.deck()));
  return absl::OkStatus();
}

absl::Status Remove(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(CheckOneSongNamed(arguments));
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const int64_t id, SongId(decks, arguments));
  // Unlike DeleteSong, this answers with the song, so that a mistake shows.
  v1::EditSongsRequest request;
  request.set_deck(arguments.Text("DECK"));
  request.add_edits()->set_delete_song_id(id);
  ASSIGN_OR_RETURN(const v1::EditSongsResponse removed, decks.Call(request));
  environment.output().Print(removed, Done("Removed", removed.songs(0), removed.deck()));
  return absl::OkStatus();
}

}  // namespace

Command DeckAddCommand() {
  return {.name = "add",
          .summary = "Add a song to a deck.",
          .example = "yearworm deck add party --title 'Rehab' --artist 'Amy Winehouse' --year 2006",
          .parameters = WithSongFields({DeckParameter()}, /*required=*/true),
          .run = Add};
}

Command DeckEditCommand() {
  return {
      .name = "edit",
      .summary = "Change a song of a deck.",
      .details = "Only what is given changes. A list is replaced as a whole, and '' empties it.",
      .example =
          "yearworm deck edit liked 'heroes bowie' --year 1977\n"
          "yearworm deck edit liked --id 512 --tag rock --tag german",
      .parameters = WithSongFields(OneSongParameters(), /*required=*/false),
      .run = Edit};
}

Command DeckRemoveCommand() {
  return {.name = "remove",
          .summary = "Take a song out of a deck.",
          .example = "yearworm deck remove liked 'last christmas'",
          .parameters = OneSongParameters(),
          .run = Remove};
}

}  // namespace yearworm::client
