// Turns one row of a sheet into a song.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_ROW_READER_H_
#define YEARWORM_SERVICES_DECK_IMPORT_ROW_READER_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "services/deck/import/layout.h"
#include "services/deck/import/namesakes.h"
#include "services/deck/import/table.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

struct RowReading {
  // Normalised, but with year 0 if the row has none. With a fault, only its names may be set.
  v1::Song song;
  // Why the row is no song, whatever its year. Empty: it is one.
  std::string fault;
  // Why the year is doubtful, or why there is none.
  std::string year_remark;
  Source source;
  std::vector<std::string> warnings;
};

// Borrows the sheet and its layout. Thread-safe.
class RowReader {
 public:
  RowReader(const Sheet& sheet, const Layout& layout, int this_year);

  RowReading Read(size_t row) const;

 private:
  // A cell without what other programs did to its text, but not yet tidied.
  std::string Repaired(size_t row, size_t column) const;
  std::string Text(size_t row, size_t column) const;
  // The entries of a cell that holds a list, which a foreign file parts by any of `separators`.
  std::vector<std::string> Entries(size_t row, size_t column, absl::string_view separators) const;
  std::string FaultOf(size_t row, int year) const;
  void ReadArtists(size_t row, RowReading& reading) const;
  int ReadYearOf(size_t row, RowReading& reading) const;
  void ReadLinks(size_t row, RowReading& reading) const;
  void ReadLabels(size_t row, RowReading& reading) const;
  void ReadRecording(size_t row, RowReading& reading) const;
  // Reports a title or an artist that was damaged at its source.
  void CheckNames(size_t row, RowReading& reading) const;

  const Table& table_;
  const Layout& layout_;
  int this_year_;
  // Whether the file ticks its explicit songs and leaves all the others blank.
  bool blank_is_clean_ = false;
  // A row with a cell beyond this many has a separator too many.
  size_t max_width_ = kNoColumn;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_ROW_READER_H_
