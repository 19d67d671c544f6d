// One state of a deck, and what is needed to choose among its songs.
#ifndef YEARWORM_SERVICES_DECK_REVISION_H_
#define YEARWORM_SERVICES_DECK_REVISION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "api/year_vote.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// Never changes once it is stored. The files in migrations/ explain the fields.
struct Revision {
  int64_t id = 0;
  int64_t lineage_id = 0;
  int number = 1;
  int positions = 0;
  std::vector<int> gaps;
  std::string app;
  // Whether any of its songs has a doubtful year.
  bool has_doubts = false;

  int song_count() const { return positions - static_cast<int>(gaps.size()); }
  // The position of the song that has `index` songs before it.
  int PositionOf(int index) const;
};

// What filtering, mixing and replacing need to know of a revision's songs.
struct Catalogue {
  struct Entry {
    // See SongHash().
    int64_t hash;
    int position;
    int year;
    int64_t song_id = 0;
    bool explicit_lyrics = false;
    bool clean_lyrics = false;
    YearClaim::Weight weight = YearClaim::kPlain;
  };
  // By position.
  std::vector<Entry> entries;
  // For each tag, indexes into `entries`.
  absl::flat_hash_map<std::string, std::vector<int>> tagged;
};

// A SongFilter that has been checked, with its tags normalised and sorted.
struct Filter {
  // Refuses with BAD_FILTER.
  static absl::StatusOr<Filter> From(const v1::SongFilter& filter);

  bool KeepsAll() const;

  int min_year;
  int max_year;
  std::vector<std::string> tags;
  bool exclude_explicit = false;
};

// 64 bits of a hash of `key`, or of the song's DuplicateKey.
int64_t SongHash(absl::string_view key);
int64_t SongHash(const v1::Song& song);

// A hash as `Song.song_key` spells it.
std::string SongKey(int64_t hash);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_REVISION_H_
