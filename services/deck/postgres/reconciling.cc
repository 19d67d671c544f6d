#include "services/deck/postgres/reconciling.h"

#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/numbers.h"
#include "api/refusal.h"
#include "services/deck/postgres/known_years.h"
#include "services/deck/postgres/songs.h"
#include "services/deck/song/corrections.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

absl::Status Inherit(Connection& connection, const Revision& replaced, ImportedPlaylist& playlist) {
  absl::flat_hash_map<int64_t, v1::Song*> by_hash;
  for (v1::Song& song : playlist.songs) by_hash[SongHash(song)] = &song;
  // An earlier import may have taken a whole list of artists for the main one.
  for (v1::Song& song : playlist.songs) {
    if (const std::string key = WholeCreditKey(song); !key.empty())
      by_hash.try_emplace(SongHash(key), &song);
  }

  ASSIGN_OR_RETURN(std::vector<StoredSong> corrected, CorrectedSongs(connection, replaced));
  for (StoredSong& stored : corrected) {
    // A file that has the corrected name too must not end up with that song twice.
    auto found = by_hash.find(stored.hash);
    if (uint64_t key = 0;
        found == by_hash.end() && absl::SimpleHexAtoi(stored.song.imported_key(), &key)) {
      found = by_hash.find(static_cast<int64_t>(key));
    }
    if (found == by_hash.end()) continue;
    v1::Song song = *found->second;
    if (!CarryCorrections(std::move(stored.song), song)) continue;
    v1::Song* const place = found->second;
    const int64_t before = found->first;
    if (const int64_t after = SongHash(song); after != before) {
      if (!by_hash.try_emplace(after, place).second) continue;
      by_hash.erase(before);
    }
    *place = std::move(song);
    playlist.report.set_kept_corrections(playlist.report.kept_corrections() + 1);
  }

  ASSIGN_OR_RETURN(const Catalogue catalogue, LoadCatalogue(connection, replaced));
  for (const Catalogue::Entry& entry : catalogue.entries) {
    const auto found = by_hash.find(entry.hash);
    if (found == by_hash.end()) continue;
    v1::Song& song = *found->second;
    if (song.explicit_lyrics() || song.clean_lyrics()) continue;
    song.set_explicit_lyrics(entry.explicit_lyrics);
    song.set_clean_lyrics(entry.clean_lyrics);
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status Reconcile(Connection& connection, const std::string& app, absl::string_view deck,
                       const std::optional<Revision>& replaced, ImportedPlaylist& playlist) {
  if (replaced) RETURN_IF_ERROR(Inherit(connection, *replaced, playlist));
  absl::flat_hash_map<int, const v1::Song*> doubtful_by_row;
  std::vector<v1::Song*> doubtful;
  for (size_t index = 0; index < playlist.songs.size(); ++index) {
    if (playlist.songs[index].year_doubt().empty()) continue;
    doubtful_by_row[playlist.rows[index]] = doubtful.emplace_back(&playlist.songs[index]);
  }
  RETURN_IF_ERROR(MendYears(connection, app, deck, doubtful));

  v1::ImportReport& report = playlist.report;
  for (v1::DoubtfulYear& entry : std::exchange(*report.mutable_doubtful_years(), {})) {
    // One that is not there has a corrected year.
    const auto song = doubtful_by_row.find(entry.row());
    if (song == doubtful_by_row.end()) continue;
    entry.set_year(song->second->year());
    const bool mended = song->second->year_doubt().empty();
    *(mended ? report.add_mended_years() : report.add_doubtful_years()) = std::move(entry);
  }
  CountDecades(playlist);
  return absl::OkStatus();
}

}  // namespace yearworm::deck
