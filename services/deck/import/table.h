// The rows and columns that every file format is read into.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_TABLE_H_
#define YEARWORM_SERVICES_DECK_IMPORT_TABLE_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace yearworm::deck {

// Parts the entries of a cell that was a list in its file.
inline constexpr char kListSeparator = '\x1f';

// Holds its text in one block and leaves out blank cells and rows, so that it is about as large as
// its file. Rows and columns count from 0. Not thread-safe.
class Table {
 public:
  // Adds a cell to the row being built. One that is not to the right of the last is dropped.
  void AddCell(size_t column, absl::string_view text);
  // Ends the row being built. `number` is what the report calls it. `fault`, a string literal, says
  // why it cannot be a song, and keeps it even if blank.
  void EndRow(int number, const char* fault = nullptr);
  // FILE_TOO_LARGE once a limit is passed, after which nothing more is added.
  const absl::Status& status() const { return status_; }

  size_t rows() const { return rows_.size(); }
  size_t cells() const { return cells_.size(); }
  size_t columns() const { return columns_; }
  // Without the blanks around it. Empty for any column that the row does not have.
  absl::string_view At(size_t row, size_t column) const;
  // Visits the row's cells that are not blank, with their columns.
  void ForEachCell(size_t row, absl::FunctionRef<void(size_t, absl::string_view)> visit) const;
  // The columns up to the row's last cell that is not blank.
  size_t Width(size_t row) const;
  // As Width, but counting the blank cells that the file spelled out.
  size_t WrittenWidth(size_t row) const { return rows_[row].written_width; }
  int Number(size_t row) const { return rows_[row].number; }
  const char* Fault(size_t row) const { return rows_[row].fault; }

 private:
  struct Cell {
    uint32_t text_end;
    uint32_t column;
  };
  struct Row {
    uint32_t first_cell;
    uint32_t end_cell;
    uint32_t written_width;
    int number;
    const char* fault;
  };

  absl::string_view Text(size_t cell) const;

  std::string text_;
  std::vector<Cell> cells_;
  std::vector<Row> rows_;
  size_t columns_ = 0;
  size_t next_column_ = 0;
  absl::Status status_;
};

// A file's table, and what else its reader learned.
struct Sheet {
  Table table;
  // Such as "CSV, UTF-8".
  std::string format;
  // Where the encoding may be wrong, a sentence that names it and the option to change it.
  std::string encoding_advice;
  // Whether the first row is known to be the header.
  bool starts_with_header = false;
  // Whether a separator inside a name can have pushed a row's cells to the right.
  bool cells_can_shift = false;
  // Whether the format is one that only programs write.
  bool from_program = false;
  // How many tracks the file says that its playlist has. 0: it does not say.
  int64_t stated_tracks = 0;
  // The tags that the file gives its list as a whole, parted by kListSeparator.
  std::string tags;
  std::vector<std::string> warnings;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_TABLE_H_
