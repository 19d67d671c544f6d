// One state of a deck, and the ways to choose among its songs.
#ifndef YEARWORM_SERVICES_DECK_REVISION_H_
#define YEARWORM_SERVICES_DECK_REVISION_H_

#include <cstdint>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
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

  int song_count() const { return positions - static_cast<int>(gaps.size()); }
  // The position of the song that has `index` songs before it.
  int PositionOf(int index) const;
};

// What filtering, mixing and replacing need to know of a revision's songs.
struct Catalogue {
  struct Entry {
    int64_t fingerprint;
    int position;
    int year;
    int64_t song_id = 0;
    bool explicit_lyrics = false;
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

// A song in a mix of decks.
struct Pick {
  int deck;
  int position;
};

// The songs that pass `filter`, deck by deck. A song that several decks have comes once, from the
// first that gives it its oldest year, and is explicit if any of them says so. Running matches
// depend on this order, as on the shuffle's.
std::vector<Pick> Select(const std::vector<const Catalogue*>& decks, const Filter& filter);

// 64 bits of a hash of `key`, or of the song's DuplicateKey.
int64_t Fingerprint(absl::string_view key);
int64_t Fingerprint(const v1::Song& song);

// A fingerprint as `Song.song_key` spells it.
std::string SongKey(int64_t fingerprint);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_REVISION_H_
