// Gathers a sheet's songs, one card for each, and accounts for every row.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_DECK_BUILDER_H_
#define YEARWORM_SERVICES_DECK_IMPORT_DECK_BUILDER_H_

#include <cstddef>
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/deck/import/importer.h"
#include "services/deck/import/namesakes.h"
#include "services/deck/import/row_reader.h"

namespace yearworm::deck {

// Borrows the options. Not thread-safe.
class DeckBuilder {
 public:
  DeckBuilder(const v1::ImportOptions& options, size_t rows);

  // Rows come in their order; `number` is what the report calls this one.
  void Add(int number, RowReading row);

  // `warnings` are about the file as a whole, and go first.
  ImportedPlaylist Finish(std::vector<std::string> warnings) &&;

 private:
  // Where the song at the same index came from.
  struct Origin {
    int first_row;
    // The row that gave the card its year.
    int row;
    std::string doubt;
    Source source;
  };

  // One of the cards that share a title and a main artist.
  struct Sibling {
    size_t index;
    Namesake namesake;
  };

  void Skip(int number, const v1::Song& song, std::string reason);
  void AddCard(int number, RowReading row);
  // For a row that has the title and main artist of the card at `first`.
  void AddNamesake(size_t first, int number, RowReading row);
  // Returns whether the row has taken the card's place.
  bool Merge(size_t index, int number, RowReading row);
  // Gives the cards that share a title and a main artist keys of their own.
  void DisambiguateSiblings();
  // Songs that share the track of their QR codes are held back. Any other link gets a warning.
  void CheckSharedLinks();
  bool YearsLookLikeCharts() const;

  const v1::ImportOptions& options_;
  absl::flat_hash_map<int, const v1::FoundYear*> found_years_;
  ImportedPlaylist playlist_;
  std::vector<Origin> origins_;
  absl::flat_hash_map<std::string, size_t> index_by_key_;
  // By the index of the first card, for the keys that several rows have.
  std::map<size_t, std::vector<Sibling>> siblings_;
  int repeats_in_other_years_ = 0;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_DECK_BUILDER_H_
