#include "services/deck/clips/audio_files.h"

#include <algorithm>
#include <map>
#include <optional>
#include <vector>

#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/deck/clips/tagged_song.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/known_years.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxFiles = 100;

absl::Status FindInDeck(Connection& connection, const Revision& revision,
                        const v1::CheckAudioFilesRequest& request,
                        v1::CheckAudioFilesResponse& response) {
  ASSIGN_OR_RETURN(const std::vector<ClipsOfFile> clips,
                   FindClipsOfFiles(connection, revision, request.files()));
  std::vector<int64_t> hashes;
  for (const v1::CheckedAudioFile& checked : response.files())
    hashes.push_back(SongHash(checked.song()));
  ASSIGN_OR_RETURN(const auto by_hash, PositionsByHash(connection, revision, hashes));

  // The fields that get the song at each position. Mostly, all three of a file get the same.
  std::map<int, std::vector<v1::Song*>> fields;
  // A stored deck may have a clip whose song is gone.
  const auto has_song = [&](std::optional<int> position) {
    return position && !std::binary_search(revision.gaps.begin(), revision.gaps.end(), *position);
  };
  for (int index = 0; index < response.files_size(); ++index) {
    v1::CheckedAudioFile& checked = *response.mutable_files(index);
    const ClipsOfFile& clip = clips[index];
    if (has_song(clip.same_content)) {
      fields[*clip.same_content].push_back(checked.mutable_same_content());
      checked.set_same_cut(clip.same_cut);
    }
    if (has_song(clip.same_path)) fields[*clip.same_path].push_back(checked.mutable_same_path());
    if (const auto same = by_hash.find(hashes[index]);
        checked.has_song() && same != by_hash.end()) {
      fields[same->second].push_back(checked.mutable_same_song());
    }
  }
  if (fields.empty()) return absl::OkStatus();
  std::vector<SongPlace> places;
  places.reserve(fields.size());
  for (const auto& entry : fields) places.push_back({&revision, entry.first});
  ASSIGN_OR_RETURN(const std::vector<StoredSong> songs, SongsAt(connection, places));
  for (const StoredSong& stored : songs) {
    for (v1::Song* field : fields[stored.position]) *field = stored.song;
  }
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
  const int this_year =
      static_cast<int>(absl::ToCivilYear(absl::Now(), absl::UTCTimeZone()).year());
  std::vector<v1::Song*> doubtful;
  for (const v1::AudioFile& file : request.files()) {
    RETURN_IF_ERROR(CheckFingerprint(file.fingerprint()));
    v1::CheckedAudioFile& checked = *response.add_files() = SongOfFile(file, this_year);
    if (!checked.song().year_doubt().empty()) doubtful.push_back(checked.mutable_song());
  }
  if (revision) RETURN_IF_ERROR(FindInDeck(connection, *revision, request, response));
  RETURN_IF_ERROR(MendYears(connection, app, request.deck(), doubtful));
  for (v1::CheckedAudioFile& checked : *response.mutable_files()) {
    checked.set_doubt(checked.song().year_doubt());
  }
  return response;
}

}  // namespace yearworm::deck
