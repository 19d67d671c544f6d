#include "services/deck/import/table.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "services/deck/import/limits.h"
#include "services/deck/import/refusals.h"

namespace yearworm::deck {

void Table::AddCell(size_t column, absl::string_view text) {
  if (!status_.ok() || column < next_column_) return;
  next_column_ = column + 1;
  text = absl::StripAsciiWhitespace(text);
  if (text.empty()) return;
  if (column >= kMaxImportColumns) {
    status_ = FileTooLarge("has more than", kMaxImportColumns, "columns");
  } else if (cells_.size() == kMaxImportCells) {
    status_ = FileTooLarge("has more than", kMaxImportCells, "cells");
  } else if (text_.size() + text.size() > kMaxUnpackedBytes) {
    status_ = FileTooLarge("unpacks to more than", kMaxUnpackedBytes >> 20, "MiB");
  } else {
    text_.append(text.data(), text.size());
    cells_.push_back({static_cast<uint32_t>(text_.size()), static_cast<uint32_t>(column)});
    columns_ = std::max(columns_, next_column_);
  }
}

void Table::EndRow(int number, const char* fault) {
  const Row row = {rows_.empty() ? 0 : rows_.back().end_cell, static_cast<uint32_t>(cells_.size()),
                   static_cast<uint32_t>(next_column_), number, fault};
  next_column_ = 0;
  if (status_.ok() && number > kMaxImportLines) {
    status_ = FileTooLarge("has more than", kMaxImportLines, "lines");
  }
  if (!status_.ok() || (row.first_cell == row.end_cell && fault == nullptr)) return;
  // The header does not count.
  if (rows_.size() > kMaxImportRows) {
    status_ = FileTooLarge("has more than", kMaxImportRows, "rows");
    return;
  }
  rows_.push_back(row);
}

absl::string_view Table::At(size_t row, size_t column) const {
  const auto end = cells_.begin() + rows_[row].end_cell;
  const auto cell = std::partition_point(cells_.begin() + rows_[row].first_cell, end,
                                         [&](const Cell& other) { return other.column < column; });
  if (cell == end || cell->column != column) return {};
  return Text(cell - cells_.begin());
}

void Table::ForEachCell(size_t row,
                        absl::FunctionRef<void(size_t, absl::string_view)> visit) const {
  for (size_t cell = rows_[row].first_cell; cell < rows_[row].end_cell; ++cell) {
    visit(cells_[cell].column, Text(cell));
  }
}

absl::string_view Table::Text(size_t cell) const {
  const size_t start = cell == 0 ? 0 : cells_[cell - 1].text_end;
  return absl::string_view(text_).substr(start, cells_[cell].text_end - start);
}

size_t Table::Width(size_t row) const {
  const Row& cells = rows_[row];
  return cells.first_cell == cells.end_cell ? 0 : cells_[cells.end_cell - 1].column + 1;
}

}  // namespace yearworm::deck
