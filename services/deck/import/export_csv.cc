#include "services/deck/import/export_csv.h"

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"

namespace yearworm::deck {
namespace {

// A file that begins with the first columns is an export, whether or not it has the later ones.
constexpr absl::string_view kFirstColumns =
    "title,artist,year,main_artist,other_titles,other_artists,tags,links,preview_source,";
constexpr absl::string_view kMiddleColumns = "explicit,isrc,disambiguation";
constexpr absl::string_view kLastColumns = ",clean,year_doubt,corrected_fields";

// Looks past apostrophes, so that a text which starts with one of its own keeps it.
bool NeedsGuard(absl::string_view text) {
  const size_t first = text.find_first_not_of('\'');
  return first != absl::string_view::npos && absl::StrContains("=+-@", text[first]);
}

std::string Cell(absl::string_view text) {
  const std::string cell = absl::StrCat(NeedsGuard(text) ? "'" : "", text);
  const bool plain = cell.find_first_of(",;\"") == std::string::npos;
  return plain ? cell : absl::StrCat("\"", absl::StrReplaceAll(cell, {{"\"", "\"\""}}), "\"");
}

std::string ListCell(const google::protobuf::RepeatedPtrField<std::string>& list) {
  return Cell(absl::StrJoin(list, "|", [](std::string* out, const std::string& entry) {
    out->append(absl::StrReplaceAll(entry, {{"\\", "\\\\"}, {"|", "\\|"}}));
  }));
}

}  // namespace

std::string ExportCsvHeader() {
  return absl::StrCat(kFirstColumns, kMiddleColumns, kLastColumns, "\n");
}

bool IsExportCsvHeader(absl::string_view headings) {
  return absl::ConsumePrefix(&headings, kFirstColumns) &&
         (headings.empty() || absl::StartsWith(headings, kMiddleColumns));
}

std::string ExportCsvLine(const v1::Song& song) {
  return absl::StrCat(Cell(song.title()), ",", Cell(song.artist()), ",", song.year(), ",",
                      Cell(song.main_artist()), ",", ListCell(song.other_titles()), ",",
                      ListCell(song.other_artists()), ",", ListCell(song.tags()), ",",
                      ListCell(song.links()), ",", Cell(song.preview_source()), ",",
                      song.explicit_lyrics() ? "true" : "", ",", song.isrc(), ",",
                      Cell(song.disambiguation()), ",", song.clean_lyrics() ? "true" : "", ",",
                      Cell(song.year_doubt()), ",", ListCell(song.corrected_fields()), "\n");
}

absl::string_view WithoutFormulaGuard(absl::string_view cell) {
  return absl::StartsWith(cell, "'") && NeedsGuard(cell) ? cell.substr(1) : cell;
}

std::vector<std::string> SplitExportedList(absl::string_view cell) {
  std::vector<std::string> entries(cell.empty() ? 0 : 1);
  for (size_t i = 0; i < cell.size(); ++i) {
    if (cell[i] == '|') {
      entries.emplace_back();
      continue;
    }
    if (cell[i] == '\\' && i + 1 < cell.size() && absl::StrContains("\\|", cell[i + 1])) ++i;
    entries.back() += cell[i];
  }
  return entries;
}

}  // namespace yearworm::deck
