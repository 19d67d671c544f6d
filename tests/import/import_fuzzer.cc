// A libFuzzer target over the whole importer; scripts/fuzz builds and runs it. Beyond not crashing,
// an import must account for every row, say all that it says in UTF-8, and survive an export.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <string>
#include <vector>

#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "services/deck/import/export_csv.h"
#include "services/deck/import/importer.h"
#include "services/deck/song/plain_text.h"
#include "tests/import/workbooks.h"

namespace yearworm::deck {
namespace {

void Require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "Broken: %s\n", promise);
  std::abort();
}

// A first line of "options:TITLE,ARTIST,YEAR,LINK,SHEET,ENCODING" sets the options.
v1::ImportOptions TakeOptions(absl::string_view& input) {
  v1::ImportOptions options;
  if (!absl::ConsumePrefix(&input, "options:")) return options;
  const absl::string_view line = input.substr(0, input.find('\n'));
  input.remove_prefix(std::min(line.size() + 1, input.size()));
  std::vector<std::string> values = absl::StrSplit(TidyText(line), ',');
  options.set_list_undated(values.size() > 6);
  values.resize(6);
  options.set_title_column(values[0]);
  options.set_artist_column(values[1]);
  options.set_year_column(values[2]);
  options.set_link_column(values[3]);
  options.set_sheet(values[4]);
  options.set_encoding(values[5]);
  return options;
}

// No mutation of a zip file gets past its checksums. So after "xlsx:" come a workbook's rows,
// shared strings, styles and own part, with a form feed between each two, and they are zipped here.
std::string FileOf(absl::string_view input) {
  if (!absl::ConsumePrefix(&input, "xlsx:")) return std::string{input};
  const std::vector<absl::string_view> given = absl::StrSplit(input, '\f');
  ZipParts parts = WorkbookParts({given[0], "<row/>"});
  const char* paths[] = {"xl/sharedStrings.xml", "xl/styles.xml", "xl/workbook.xml",
                         "xl/_rels/workbook.xml.rels"};
  for (size_t i = 1; i < given.size() && i <= std::size(paths); ++i) {
    parts[paths[i - 1]] = std::string{given[i]};
  }
  return Zip(parts, ZIP_CM_STORE);
}

void Check(absl::string_view input) {
  const v1::ImportOptions options = TakeOptions(input);
  const absl::StatusOr<ImportedPlaylist> playlist = ImportPlaylist(FileOf(input), options);
  if (!playlist.ok()) {
    Require(absl::IsInvalidArgument(playlist.status()) && IsUtf8(playlist.status().message()),
            "a refusal is INVALID_ARGUMENT, in UTF-8");
    return;
  }
  const v1::ImportReport& report = playlist->report;
  Require(report.data_rows() == report.imported() + report.duplicates() + report.skipped_size() +
                                    report.undated_size(),
          "every row is accounted for");
  Require(v1::ImportReport().ParseFromString(report.SerializeAsString()), "the report is UTF-8");
  if (playlist->songs.empty()) return;

  std::string exported = ExportCsvHeader();
  for (const v1::Song& song : playlist->songs) exported += ExportCsvLine(song);
  const absl::StatusOr<ImportedPlaylist> again = ImportPlaylist(exported, {});
  Require(again.ok() && again->songs.size() == playlist->songs.size(), "an export imports again");
  for (size_t i = 0; i < again->songs.size(); ++i) {
    if (again->songs[i].SerializeAsString() == playlist->songs[i].SerializeAsString()) continue;
    std::fprintf(stderr, "Exported: %s\nImported: %s\n",
                 playlist->songs[i].ShortDebugString().c_str(),
                 again->songs[i].ShortDebugString().c_str());
    Require(false, "an export imports unchanged");
  }
}

}  // namespace
}  // namespace yearworm::deck

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yearworm::deck::Check({reinterpret_cast<const char*>(data), size});
  return 0;
}
