// Works out where a sheet keeps its titles, artists, years and links. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_LAYOUT_H_
#define YEARWORM_SERVICES_DECK_IMPORT_LAYOUT_H_

#include <cstddef>
#include <limits>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/deck/import/credits.h"
#include "services/deck/import/table.h"
#include "yearworm/deck/v1/import.pb.h"

namespace yearworm::deck {

// Its cells are all empty.
inline constexpr size_t kNoColumn = std::numeric_limits<size_t>::max();

struct YearColumn {
  size_t column;
  // Whether it counts days, as a spreadsheet does.
  bool serial_dates;
};

struct Layout {
  // The first row below the header.
  size_t first_row = 0;
  bool has_header = false;
  // Whether this is a deck's own export, whose text needs no repair.
  bool own_export = false;

  size_t title = kNoColumn;
  size_t artist = kNoColumn;
  ArtistSeparator artist_separator = ArtistSeparator::kNone;
  std::vector<size_t> further_artists;
  // Columns that agree wherever both have a year. None only if years are to be looked up.
  std::vector<YearColumn> years;
  std::vector<size_t> links;
  size_t tags = kNoColumn;
  // Stands in for that column: the tags of the list as a whole.
  std::string list_tags;
  size_t artist_uris = kNoColumn;
  size_t album = kNoColumn;
  size_t album_artist = kNoColumn;
  size_t album_type = kNoColumn;
  size_t work = kNoColumn;
  size_t kind = kNoColumn;
  size_t main_artist = kNoColumn;
  size_t other_titles = kNoColumn;
  size_t other_artists = kNoColumn;
  size_t preview_source = kNoColumn;
  size_t explicit_lyrics = kNoColumn;
  size_t isrc = kNoColumn;
  size_t clean_lyrics = kNoColumn;
  size_t disambiguation = kNoColumn;
  size_t year_doubt = kNoColumn;
  size_t corrected_fields = kNoColumn;

  // Which columns were taken, for a person.
  std::string description;
  std::vector<std::string> warnings;
};

// Whether one of the first rows has headings for both the title and the artist.
bool HasHeader(const Table& table, const v1::ImportOptions& options);

// Refuses where it would have to guess, and names the option that settles the matter.
absl::StatusOr<Layout> FindLayout(const Sheet& sheet, const v1::ImportOptions& options,
                                  int this_year);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_LAYOUT_H_
