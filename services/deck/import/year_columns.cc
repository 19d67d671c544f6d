#include "services/deck/import/year_columns.h"

#include <string>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "services/deck/import/refusals.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxYearColumns = 8;

YearColumn Describe(const Columns& columns, size_t column) {
  // Among years, 19755 is a slip of the finger and not a day in 1954.
  return {column, columns.Share(column, YearOfSerialDate) > 0.5};
}

// Releases are dated by the day, which programs write as one fixed hour; additions by the second.
bool HasMinutes(absl::string_view cell) {
  const size_t colon = cell.find(':');
  return colon != absl::string_view::npos && !absl::StartsWith(cell.substr(colon), ":00");
}

absl::Status CheckAgreement(const Columns& columns, const YearColumn& left, const YearColumn& right,
                            int this_year) {
  for (size_t row = 0; row < columns.rows(); ++row) {
    const int one = ReadYearCell(columns.At(row, left.column), left, this_year).year;
    const int other = ReadYearCell(columns.At(row, right.column), right, this_year).year;
    if (one == 0 || other == 0 || one == other) continue;
    return AmbiguousColumn(absl::StrCat("Both ", columns.Name(left.column), " and ",
                                        columns.Name(right.column), " could be the year: row ",
                                        columns.RowNumber(row), " has ", one, " and ", other,
                                        ". Choose the year of release with --year-column."));
  }
  return absl::OkStatus();
}

absl::Status NoYears(const Columns& columns, const std::vector<size_t>& passed_over) {
  std::string message = "The file has no column of release years.";
  if (const size_t headed = columns.FirstWithRole(Role::kYear); headed != kNoColumn) {
    message = absl::StrCat("The file's column ", columns.Name(headed), " holds no years.");
  }
  absl::StrAppend(&message, " Import it with --look-up to find the years online");
  if (passed_over.empty()) {
    absl::StrAppend(&message, ", or name their column with --year-column.");
  } else {
    absl::StrAppend(&message, ". If ", columns.Name(passed_over[0]),
                    " does say when the songs came out, choose it with --year-column.");
  }
  return Refusal(REASON_NO_YEARS, message);
}

void WarnOfChoice(const Columns& columns, const std::vector<size_t>& passed_over, Layout& layout) {
  const size_t chosen = layout.years[0].column;
  const std::string name = columns.Name(chosen);
  if (columns.heading(chosen).role == Role::kDate) {
    layout.warnings.push_back(absl::StrCat("The years are from ", name,
                                           ", which may not be the date of release. If it is not, "
                                           "import with --year-column none --look-up."));
  }
  if (absl::StrContains(columns.heading(chosen).key, "album") ||
      (layout.artist_uris != kNoColumn || columns.heading(0).key == "trackuri")) {
    layout.warnings.emplace_back(
        "The years are those of the albums, so a song from a reissue looks younger than it is. "
        "`yearworm deck check` proposes the original years.");
  }
  for (const size_t other : passed_over) {
    if (columns.Share(other, [](auto cell) { return cell.size() == 4; }) < 0.8) continue;
    layout.warnings.push_back(absl::StrCat("The years are from ", name, ", not from ",
                                           columns.Name(other),
                                           ". To change that, use --year-column."));
    break;
  }
}

}  // namespace

absl::Status FindYearColumns(const Columns& columns, const v1::ImportOptions& options,
                             int this_year, Layout& layout) {
  const bool looked_up = options.list_undated() || !options.found_years().empty();
  if (absl::EqualsIgnoreCase(options.year_column(), "none")) {
    return looked_up ? absl::OkStatus()
                     : BadImportOption("With --year-column none, the years need --look-up.");
  }
  if (!options.year_column().empty()) {
    ASSIGN_OR_RETURN(const size_t column, columns.Named(options.year_column(), "--year-column"));
    layout.years = {Describe(columns, column)};
    return absl::OkStatus();
  }

  std::vector<size_t> passed_over;
  const size_t headed_year = columns.FirstWithRole(Role::kYear);
  for (size_t column = 0; column < columns.size(); ++column) {
    if (column == layout.title || column == layout.artist) continue;
    const YearColumn years = Describe(columns, column);
    const Role role = columns.heading(column).role;
    // Beside a column of years, even a date at midnight tells of something else, such as a
    // broadcast.
    const auto has_time = [](absl::string_view cell) { return absl::StrContains(cell, ':'); };
    if (role == Role::kDate && !columns.IsEmpty(headed_year) &&
        columns.Share(column, has_time) > 0.5) {
      continue;
    }
    const auto is_year = [&](auto cell) { return ReadYearCell(cell, years, this_year).year != 0; };
    const auto is_plain_year = [&](absl::string_view cell) {
      const YearReading reading = ReadYear(cell, this_year);
      return reading.year >= 1900 && reading.year <= this_year + 1 && reading.doubt == nullptr &&
             cell.size() <= 30;
    };
    // Counts such as "Years in the chart" can pass for years of two digits.
    const bool known_heading = role == Role::kYear && layout.years.empty();
    const bool holds_years = columns.Share(column, is_plain_year) > 0.8;
    const bool dated =
        (role == Role::kDate || !layout.has_header) && columns.Share(column, HasMinutes) < 0.5 &&
        (holds_years || (role == Role::kDate && columns.Share(column, is_year) > 0.5));
    const bool headed =
        role == Role::kYear && columns.Share(column, is_year) > (known_heading ? 0 : 0.3);
    if ((headed || dated) && layout.years.size() < kMaxYearColumns) {
      layout.years.push_back(years);
    } else if (holds_years && role != Role::kAlbum && columns.Share(column, HasMinutes) < 0.5) {
      passed_over.push_back(column);
    }
  }
  if (layout.years.empty()) return looked_up ? absl::OkStatus() : NoYears(columns, passed_over);
  for (size_t right = 1; right < layout.years.size(); ++right) {
    for (size_t left = 0; left < right; ++left) {
      RETURN_IF_ERROR(CheckAgreement(columns, layout.years[left], layout.years[right], this_year));
    }
  }
  WarnOfChoice(columns, passed_over, layout);
  return absl::OkStatus();
}

YearReading ReadYearCell(absl::string_view cell, const YearColumn& column, int this_year) {
  const int year = column.serial_dates ? YearOfSerialDate(cell) : 0;
  return year != 0 ? YearReading{year} : ReadYear(cell, this_year);
}

}  // namespace yearworm::deck
