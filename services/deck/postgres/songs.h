// The songs of revisions in PostgreSQL. Any function can fail as Connection::Query does.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_SONGS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_SONGS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/types/span.h"
#include "services/common/database.h"
#include "services/deck/revision.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// A song and its place in a revision.
struct StoredSong {
  int position = 0;
  // See SongHash(). Its column is `fingerprint`.
  int64_t hash = 0;
  v1::Song song;
};

struct SongPlace {
  const Revision* revision;
  // One that the revision has.
  int position;
};

// The songs at `places`, in that order. Refuses with REVISION_NOT_FOUND if the database has lost a
// revision since it was loaded.
absl::StatusOr<std::vector<StoredSong>> SongsAt(Connection& connection,
                                                const std::vector<SongPlace>& places);

// The songs that have one of these ids.
absl::StatusOr<std::vector<StoredSong>> SongsWithIds(Connection& connection,
                                                     const Revision& revision,
                                                     absl::Span<const int64_t> song_ids);

// The songs that have any `corrected_fields`.
absl::StatusOr<std::vector<StoredSong>> CorrectedSongs(Connection& connection,
                                                       const Revision& revision);

// From whichever revision has it. Unset if all of those have been removed.
absl::StatusOr<std::optional<v1::Song>> LatestSongWithId(Connection& connection, int64_t song_id);

// Where the songs that have one of these hashes are.
absl::StatusOr<absl::flat_hash_map<int64_t, int>> PositionsByHash(
    Connection& connection, const Revision& revision, const std::vector<int64_t>& hashes);

absl::StatusOr<Catalogue> LoadCatalogue(Connection& connection, const Revision& revision);
// The same for many. Small ones share a statement.
absl::StatusOr<std::vector<Catalogue>> LoadCatalogues(Connection& connection,
                                                      const std::vector<Revision>& revisions);

// Both read only what `app` owns, and refuse as OwnRevisionId() and CheckOwned() do.
absl::StatusOr<v1::ListSongsResponse> ListSongs(Connection& connection, const std::string& app,
                                                const v1::ListSongsRequest& request);

absl::StatusOr<v1::ExportDeckResponse> ExportDeck(Connection& connection, const std::string& app,
                                                  const v1::ExportDeckRequest& request);

// Ids that no song has had, in rising order.
absl::StatusOr<std::vector<int64_t>> NewSongIds(Connection& connection, const std::string& app,
                                                size_t count);

// Goes through the first `most` positions of some revisions, about `slice` for each statement.
class SliceWalk {
 public:
  SliceWalk(const std::vector<Revision>& revisions, int slice, int most)
      : revisions_(revisions), slice_(slice), most_(most) {}

  bool done() const { return next_ == revisions_.size(); }
  // Five arrays, with each slice's index in `revisions`, its revision's id, lineage and number, and
  // its first position. Then the length of a slice. A restore can give a revision's number to
  // another, so a statement has to check that the id is still there.
  std::vector<Parameter> Next();

 private:
  const std::vector<Revision>& revisions_;
  const int slice_;
  const int most_;
  size_t next_ = 0;
  int first_ = 0;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_SONGS_H_
