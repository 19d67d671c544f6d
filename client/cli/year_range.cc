#include "client/cli/year_range.h"

#include <string>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"

namespace yearworm::client {
namespace {

constexpr int kFirstShortYear = 1930;

// One year or one decade. With two digits, it is the first such year from `earliest` on.
std::optional<YearRange> ParseEnd(absl::string_view text, int earliest) {
  if (text.empty()) return YearRange{};
  const bool decade = absl::ConsumeSuffix(&text, "s");
  int year = 0;
  if (!absl::SimpleAtoi(text, &year) || year > 9999 || (decade && year % 10 != 0)) {
    return std::nullopt;
  }
  if (text.size() == 2) year = earliest + (year - earliest % 100 + 100) % 100;
  return YearRange{year, decade ? year + 9 : year};
}

}  // namespace

std::optional<YearRange> ParseYearRange(absl::string_view text) {
  const std::vector<std::string> ends = absl::StrSplit(
      absl::StrReplaceAll(absl::AsciiStrToLower(text),
                          {{"–", "-"}, {"to", "-"}, {"..", "-"}, {" ", ""}, {"'", ""}, {"’", ""}}),
      '-');
  const std::optional<YearRange> from = ParseEnd(ends.front(), kFirstShortYear);
  if (!from || ends.size() > 2) return std::nullopt;
  const std::optional<YearRange> to =
      ParseEnd(ends.back(), from->first.value_or(kFirstShortYear) / 10 * 10);
  if (!to || (!from->first && !to->last)) return std::nullopt;
  return YearRange{from->first, to->last};
}

}  // namespace yearworm::client
