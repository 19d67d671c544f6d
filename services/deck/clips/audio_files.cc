#include "services/deck/clips/audio_files.h"

#include <algorithm>
#include <optional>
#include <vector>

#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/deck/import/doubts.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/known_years.h"
#include "services/deck/postgres/songs.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxFiles = 100;

v1::CheckedAudioFile CheckSong(const v1::AudioFile& file) {
  v1::CheckedAudioFile checked;
  absl::StatusOr<v1::Song> song = NormalizeSong(file.song());
  if (!song.ok()) {
    checked.set_problem(MessageOf(song.status()));
    return checked;
  }
  song->clear_song_id();
  song->clear_clip_id();
  song->set_song_key(SongKey(SongHash(*song)));
  const int this_year =
      static_cast<int>(absl::ToCivilYear(absl::Now(), absl::UTCTimeZone()).year());
  song->set_year_doubt(DoubtAbout({.title = song->title(),
                                   .album = TidyText(file.album()),
                                   .album_artist = TidyText(file.album_artist()),
                                   .album_type = TidyText(file.album_type()),
                                   .year = song->year()},
                                  this_year));
  *checked.mutable_song() = *std::move(song);
  return checked;
}

absl::Status FindInDeck(Connection& connection, const Revision& revision,
                        const v1::FileFingerprint& file, v1::CheckedAudioFile& checked) {
  ASSIGN_OR_RETURN(const ClipsOfFile clips, FindClipsOfFile(connection, revision, file));
  std::vector<SongPlace> places;
  std::vector<v1::Song*> fields;
  // A stored deck may have a clip whose song is gone.
  const auto has_song = [&](std::optional<int> position) {
    return position && !std::binary_search(revision.gaps.begin(), revision.gaps.end(), *position);
  };
  if (has_song(clips.same_content)) {
    places.push_back({&revision, *clips.same_content});
    fields.push_back(checked.mutable_same_content());
    checked.set_same_cut(clips.same_cut);
  }
  if (has_song(clips.same_path)) {
    places.push_back({&revision, *clips.same_path});
    fields.push_back(checked.mutable_same_path());
  }
  if (checked.has_song()) {
    ASSIGN_OR_RETURN(const auto same,
                     PositionsByHash(connection, revision, {SongHash(checked.song())}));
    if (!same.empty()) {
      places.push_back({&revision, same.begin()->second});
      fields.push_back(checked.mutable_same_song());
    }
  }
  if (places.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(std::vector<StoredSong> songs, SongsAt(connection, places));
  for (size_t index = 0; index < songs.size(); ++index) fields[index]->Swap(&songs[index].song);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::CheckAudioFilesResponse> CheckAudioFiles(
    Connection& connection, const std::string& app, const v1::CheckAudioFilesRequest& request) {
  if (request.files().empty() || request.files_size() > kMaxFiles) {
    return Refusal(REASON_BAD_CLIP, "A request has 1 to 100 audio files.");
  }
  std::optional<Revision> revision;
  if (!request.deck().empty()) {
    ASSIGN_OR_RETURN(const int64_t current, OwnRevisionId(connection, app, request.deck()));
    ASSIGN_OR_RETURN(revision, LoadRevision(connection, current));
  }
  v1::CheckAudioFilesResponse response;
  std::vector<v1::Song*> doubtful;
  for (const v1::AudioFile& file : request.files()) {
    RETURN_IF_ERROR(CheckFingerprint(file.fingerprint()));
    v1::CheckedAudioFile& checked = *response.add_files() = CheckSong(file);
    if (revision) RETURN_IF_ERROR(FindInDeck(connection, *revision, file.fingerprint(), checked));
    if (!checked.song().year_doubt().empty()) doubtful.push_back(checked.mutable_song());
  }
  RETURN_IF_ERROR(MendYears(connection, app, request.deck(), doubtful));
  for (v1::CheckedAudioFile& checked : *response.mutable_files()) {
    checked.set_doubt(checked.song().year_doubt());
  }
  return response;
}

}  // namespace yearworm::deck
