#include "services/deck/postgres/builtin_deck.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/edits.h"
#include "services/deck/postgres/songs.h"
#include "services/deck/postgres/whole_deck.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {

std::vector<absl::string_view> BuiltinFiles();

namespace {

constexpr char kName[] = "builtin";
// In deck.seeded, once the deck has been considered for its labels.
constexpr char kLabels[] = "builtin labels";

enum Column {
  kYear,
  kTitle,
  kArtist,
  kSpotifyId,
  kTags,
  kExplicit,
  kMainArtist,
  kOtherTitles,
  kOtherArtists,
  kColumns
};

void AddEach(absl::string_view cell, google::protobuf::RepeatedPtrField<std::string>& list) {
  for (const absl::string_view entry : absl::StrSplit(cell, ';', absl::SkipEmpty())) {
    list.Add(std::string(entry));
  }
}

// Runs `step` unless deck.seeded says that it has been run. Replicas may run it at the same time.
absl::Status Once(Connection& connection, const char* name, absl::Status (*step)(Connection&)) {
  ASSIGN_OR_RETURN(const Rows done,
                   connection.Query("SELECT 1 FROM deck.seeded WHERE name = $1", {name}));
  if (!done.empty()) return absl::OkStatus();
  RETURN_IF_ERROR(step(connection));
  return connection.Query("INSERT INTO deck.seeded VALUES ($1) ON CONFLICT DO NOTHING", {name})
      .status();
}

absl::Status Create(Connection& connection) {
  ASSIGN_OR_RETURN(const std::vector<v1::Song> songs, BuiltinSongs());
  const absl::Status status = CreateDeck(connection, Owner(), kName, songs).status();
  return absl::IsAlreadyExists(status) ? absl::OkStatus() : status;
}

bool IsUnlabelledCopy(const v1::Song& stored, const v1::Song& song) {
  return stored.title() == song.title() && stored.artist() == song.artist() &&
         stored.main_artist() == song.main_artist() && stored.year() == song.year() &&
         std::ranges::equal(stored.links(), song.links()) && stored.tags().empty() &&
         stored.other_titles().empty() && stored.other_artists().empty() &&
         stored.preview_source().empty() && !stored.explicit_lyrics();
}

// The edits that label the deck. None if it was deleted, edited, or replaced by other songs.
absl::StatusOr<v1::EditSongsRequest> LabellingEdits(Connection& connection) {
  v1::EditSongsRequest none;
  const absl::StatusOr<CurrentRevision> current = FindCurrentRevision(connection, "", kName);
  if (absl::IsNotFound(current.status())) return none;
  RETURN_IF_ERROR(current.status());
  ASSIGN_OR_RETURN(const Revision revision, LoadRevision(connection, current->id));
  ASSIGN_OR_RETURN(const std::vector<v1::Song> songs, BuiltinSongs());
  if (revision.number != 1 || revision.song_count() != std::ssize(songs)) return none;
  std::vector<SongPlace> places;
  places.reserve(songs.size());
  for (int position = 0; position < std::ssize(songs); ++position)
    places.push_back({&revision, position});
  ASSIGN_OR_RETURN(const std::vector<StoredSong> stored, SongsAt(connection, places));
  v1::EditSongsRequest request;
  request.set_deck(kName);
  request.set_expected_revision_id(revision.id);
  for (size_t index = 0; index < songs.size(); ++index) {
    if (!IsUnlabelledCopy(stored[index].song, songs[index])) return none;
    v1::SongEdit& edit = *request.add_edits();
    edit.set_from_source(true);
    v1::SongEdit::Update& update = *edit.mutable_update();
    *update.mutable_song() = songs[index];
    update.mutable_song()->set_song_id(stored[index].song.song_id());
    for (const char* field :
         {"tags", "explicit_lyrics", "clean_lyrics", "other_titles", "other_artists"}) {
      update.mutable_update_mask()->add_paths(field);
    }
  }
  return request;
}

// An ordinary edit, so songs keep their ids and keys, and running matches their revision.
absl::Status AddLabels(Connection& connection) {
  ASSIGN_OR_RETURN(const v1::EditSongsRequest request, LabellingEdits(connection));
  if (request.edits().empty()) return absl::OkStatus();
  const absl::Status status = EditSongs(connection, Owner(), request).status();
  // Another replica, or the owner, may have changed or deleted the deck in the meantime.
  return HasReason(status, REASON_DECK_CHANGED) || absl::IsNotFound(status) ? absl::OkStatus()
                                                                            : status;
}

}  // namespace

absl::StatusOr<std::vector<v1::Song>> BuiltinSongs() {
  const std::vector<absl::string_view> lines =
      absl::StrSplit(BuiltinFiles().front(), '\n', absl::SkipEmpty());
  std::vector<v1::Song> songs;
  for (size_t line = 1; line < lines.size(); ++line) {
    std::vector<std::string> cells = absl::StrSplit(lines[line], '\t');
    int year = 0;
    if (cells.size() <= kTags || cells.size() > kColumns ||
        !absl::SimpleAtoi(cells[kYear], &year)) {
      return absl::InternalError(absl::StrCat("Line ", line + 1, " of builtin.tsv is no song."));
    }
    cells.resize(kColumns);
    v1::Song song;
    song.set_year(year);
    song.set_title(cells[kTitle]);
    song.set_artist(cells[kArtist]);
    song.add_links("https://open.spotify.com/track/" + cells[kSpotifyId]);
    song.set_explicit_lyrics(cells[kExplicit] == "yes");
    song.set_clean_lyrics(!song.explicit_lyrics());
    song.set_main_artist(cells[kMainArtist]);
    AddEach(cells[kTags], *song.mutable_tags());
    AddEach(cells[kOtherTitles], *song.mutable_other_titles());
    AddEach(cells[kOtherArtists], *song.mutable_other_artists());
    ASSIGN_OR_RETURN(songs.emplace_back(), NormalizeSong(std::move(song)));
  }
  return songs;
}

absl::Status SeedBuiltinDeck(Connection& connection) {
  RETURN_IF_ERROR(Once(connection, kName, Create));
  return Once(connection, kLabels, AddLabels);
}

}  // namespace yearworm::deck
