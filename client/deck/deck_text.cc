#include "client/deck/deck_text.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

constexpr int kBarWidth = 40;
// A longer run of empty decades is left out of a chart.
constexpr int kMaxEmptyYears = 50;

std::string Line(const v1::SkippedRow& row) {
  std::string name = SongName(row.title(), row.artist());
  if (row.title().empty() || row.artist().empty()) name = SafeText(row.title() + row.artist());
  return absl::StrCat("row ", row.row(), ": ", name, name.empty() ? "" : ": ",
                      SafeText(row.reason()));
}

std::string Line(const v1::DuplicateRow& row) {
  return absl::StrCat("row ", row.row(), ": ", SongName(row.title(), row.artist()),
                      " is the song of row ", row.first_row());
}

std::string Line(const v1::DoubtfulYear& doubt) {
  return absl::StrCat("row ", doubt.row(), ": ", SongName(doubt.title(), doubt.artist()), ", ",
                      doubt.year(), ": ", SafeText(doubt.reason()));
}

std::string Line(const v1::ImportWarning& warning) {
  return absl::StrCat(warning.row() == 0 ? "" : absl::StrCat("row ", warning.row(), ": "),
                      SafeText(warning.message()));
}

template <typename Entry>
std::string Section(absl::string_view heading,
                    const google::protobuf::RepeatedPtrField<Entry>& entries, bool full) {
  if (entries.empty()) return "";
  std::string text = absl::StrCat(heading, " (", entries.size(), "):\n");
  const int shown = full ? entries.size() : std::min(entries.size(), kShortListLength);
  for (int index = 0; index < shown; ++index)
    absl::StrAppend(&text, "  ", Line(entries[index]), "\n");
  if (shown < entries.size()) {
    absl::StrAppend(&text, "  and ", entries.size() - shown, " more, which --full lists\n");
  }
  return text + "\n";
}

}  // namespace

std::string CountOf(int64_t count, absl::string_view noun) {
  return absl::StrCat(count, " ", noun, count == 1 ? "" : "s");
}

std::string SongName(absl::string_view title, absl::string_view artist) {
  return absl::StrCat("\"", SafeText(title), "\" by ", SafeText(artist));
}

std::string SongLine(const v1::Song& song) {
  std::string line = absl::StrFormat("%8d  %4d  %s", song.song_id(), song.year(),
                                     SongName(song.title(), song.artist()));
  if (!song.year_doubt().empty()) line += "  (held back)";
  if (!song.tags().empty()) {
    absl::StrAppend(&line, "  [", SafeText(absl::StrJoin(song.tags(), ", ")), "]");
  }
  return line;
}

std::string DecadeChart(const google::protobuf::RepeatedPtrField<v1::DecadeCount>& decades) {
  int64_t most = 1;
  for (const v1::DecadeCount& count : decades) most = std::max<int64_t>(most, count.songs());
  std::string chart;
  int next = 0;
  for (const v1::DecadeCount& count : decades) {
    if (count.decade() - next > kMaxEmptyYears) next = count.decade();
    for (; next < count.decade(); next += 10) absl::StrAppendFormat(&chart, "\n  %ds %6d", next, 0);
    absl::StrAppendFormat(&chart, "\n  %ds %6d ", count.decade(), count.songs());
    const int64_t width = (int64_t{count.songs()} * kBarWidth + most - 1) / most;
    for (int64_t block = 0; block < width; ++block) chart += "█";
    next = count.decade() + 10;
  }
  return chart;
}

std::string HeldBackAdvice(int songs) {
  return absl::StrCat("Held back for a doubtful year: ", CountOf(songs, "song"),
                      ". `yearworm deck check DECK --apply` looks such years up, and `yearworm "
                      "deck accept DECK` takes them as they are.");
}

std::string ReportText(const v1::ImportReport& report, bool full) {
  return absl::StrCat(
      SafeText(report.read_as()), "\n\n", Section("Skipped rows", report.skipped(), true),
      Section("Duplicates, of which the oldest year is kept", report.duplicate_rows(), full),
      Section("Years mended from other decks", report.mended_years(), full),
      Section("Doubtful years", report.doubtful_years(), full),
      Section("Warnings", report.warnings(), full),
      "Songs by decade:", DecadeChart(report.decades()), "\n\n", CountOf(report.data_rows(), "row"),
      ": ", CountOf(report.imported(), "song"), ", ", CountOf(report.duplicates(), "duplicate"),
      ", ", report.skipped_size(), " skipped.",
      report.kept_corrections() == 0
          ? ""
          : absl::StrCat(" Kept the corrections of ", CountOf(report.kept_corrections(), "song"),
                         "."));
}

}  // namespace yearworm::client
