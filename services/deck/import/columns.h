// A table seen by its columns: their headings, and what their cells are like.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_COLUMNS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_COLUMNS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/deck/import/headings.h"
#include "services/deck/import/table.h"

namespace yearworm::deck {

// Borrows the table. Its rows are those below the header, from 0. Not thread-safe.
class Columns {
 public:
  static constexpr size_t kSampleRows = 500;

  // The header is the row before `first_row`; there is none if that is 0. There must be a row.
  Columns(const Table& table, size_t first_row);

  size_t size() const { return headings_.size(); }
  size_t rows() const { return table_.rows() - first_row_; }
  absl::string_view At(size_t row, size_t column) const {
    return table_.At(first_row_ + row, column);
  }
  int RowNumber(size_t row) const { return table_.Number(first_row_ + row); }

  const Heading& heading(size_t column) const { return headings_[column]; }
  // The heading as the file spells it.
  absl::string_view Text(size_t column) const;
  // Overrules the heading, and outranks any other of that role.
  void SetRole(size_t column, Role role);
  std::vector<size_t> WithRole(Role role) const;
  // The surest column of that role, or kNoColumn.
  size_t FirstWithRole(Role role) const;
  // The column with that heading or number. Refuses in the name of the option `flag`.
  absl::StatusOr<size_t> Named(absl::string_view name, absl::string_view flag) const;

  // Of the column's first kSampleRows cells that are not empty, the share that pass. 0 if it has
  // none.
  double Share(size_t column, absl::FunctionRef<bool(absl::string_view)> test) const;
  bool IsEmpty(size_t column) const;
  // Judges by the first kSampleRows rows.
  bool AreEqual(size_t left, size_t right) const;

  // For messages: one column, and all of them.
  std::string Name(size_t column) const;
  std::string List() const;

 private:
  const Table& table_;
  size_t first_row_;
  std::vector<Heading> headings_;
  std::vector<std::vector<absl::string_view>> samples_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_COLUMNS_H_
