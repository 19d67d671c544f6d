// Reads a span of years as people write it.
#ifndef YEARWORM_CLIENT_CLI_YEAR_RANGE_H_
#define YEARWORM_CLIENT_CLI_YEAR_RANGE_H_

#include <optional>

#include "absl/strings/string_view.h"

namespace yearworm::client {

// An end that is unset is open.
struct YearRange {
  std::optional<int> first;
  std::optional<int> last;

  bool operator==(const YearRange&) const = default;
};

inline constexpr char kYearRangeExamples[] = "1980-1999, 1980-, -1999, 1985, 80s or 70s-90s";

// Also takes "1980s" and "1980-89". Two digits mean a year from 1930 to 2029. Nothing if the text
// is not a range.
std::optional<YearRange> ParseYearRange(absl::string_view text);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_YEAR_RANGE_H_
