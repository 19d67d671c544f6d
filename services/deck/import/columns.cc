#include "services/deck/import/columns.h"

#include <algorithm>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "services/deck/import/layout.h"
#include "services/deck/import/refusals.h"
#include "services/deck/song/plain_text.h"

namespace yearworm::deck {

Columns::Columns(const Table& table, size_t first_row)
    : table_(table), first_row_(first_row), samples_(table.columns()) {
  for (size_t column = 0; column < table.columns(); ++column) {
    headings_.push_back(ReadHeading(Text(column)));
  }
  for (size_t row = first_row; row < table.rows(); ++row) {
    table.ForEachCell(row, [&](size_t column, absl::string_view cell) {
      if (samples_[column].size() < kSampleRows) samples_[column].push_back(cell);
    });
  }
}

absl::string_view Columns::Text(size_t column) const {
  return first_row_ == 0 ? "" : table_.At(first_row_ - 1, column);
}

void Columns::SetRole(size_t column, Role role) {
  if (column >= size()) return;
  headings_[column].role = role;
  headings_[column].rank = -1;
}

std::vector<size_t> Columns::WithRole(Role role) const {
  std::vector<size_t> found;
  for (size_t column = 0; column < size(); ++column) {
    if (headings_[column].role == role) found.push_back(column);
  }
  return found;
}

size_t Columns::FirstWithRole(Role role) const {
  size_t best = kNoColumn;
  for (const size_t column : WithRole(role)) {
    if (best == kNoColumn || headings_[column].rank < headings_[best].rank) best = column;
  }
  return best;
}

absl::StatusOr<size_t> Columns::Named(absl::string_view name, absl::string_view flag) const {
  const std::string key = ReadHeading(name).key;
  std::vector<size_t> exact;
  std::vector<size_t> alike;
  for (size_t column = 0; column < size() && !key.empty(); ++column) {
    if (Text(column) == name) exact.push_back(column);
    if (headings_[column].key == key) alike.push_back(column);
  }
  if (exact.size() == 1) return exact[0];
  if (alike.size() == 1) return alike[0];
  if (size_t number = 0; absl::SimpleAtoi(name, &number) && number >= 1 && number <= size()) {
    return number - 1;
  }
  if (alike.size() > 1) {
    return AmbiguousColumn(absl::StrCat("Columns ", alike[0] + 1, " and ", alike[1] + 1,
                                        " are both headed ", Quoted(name), ". Give ", flag,
                                        " the number of one."));
  }
  return ColumnNotFound(absl::StrCat("The file has no column ", Quoted(name), ". Give ", flag,
                                     " one of ", List(), "."));
}

double Columns::Share(size_t column, absl::FunctionRef<bool(absl::string_view)> test) const {
  if (IsEmpty(column)) return 0;
  const std::vector<absl::string_view>& sample = samples_[column];
  return static_cast<double>(std::count_if(sample.begin(), sample.end(), test)) /
         static_cast<double>(sample.size());
}

bool Columns::IsEmpty(size_t column) const { return column >= size() || samples_[column].empty(); }

bool Columns::AreEqual(size_t left, size_t right) const {
  return samples_[left] == samples_[right];
}

std::string Columns::Name(size_t column) const {
  const absl::string_view text = Text(column);
  if (text.empty()) {
    return absl::StrCat(
        "column ", column + 1,
        IsEmpty(column) ? "" : absl::StrCat(" (", Quoted(samples_[column][0]), ")"));
  }
  const std::string name = Quoted(text);
  const auto namesakes =
      std::count_if(headings_.begin(), headings_.end(),
                    [&](const Heading& other) { return other.key == headings_[column].key; });
  return namesakes > 1 ? absl::StrCat(name, " (column ", column + 1, ")") : name;
}

std::string Columns::List() const {
  constexpr size_t kMaxListed = 30;
  std::string list;
  for (size_t column = 0; column < std::min(size(), kMaxListed); ++column) {
    absl::StrAppend(&list, column == 0 ? "" : ", ", Name(column));
  }
  return size() > kMaxListed ? absl::StrCat(list, " and ", size() - kMaxListed, " more") : list;
}

}  // namespace yearworm::deck
