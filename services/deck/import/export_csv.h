// Writes a deck as CSV that ImportPlaylist reads back unchanged. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_EXPORT_CSV_H_
#define YEARWORM_SERVICES_DECK_IMPORT_EXPORT_CSV_H_

#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// The first line, with its line end.
std::string ExportCsvHeader();

// A normalised song's line, with its line end. A cell that a spreadsheet would run as a formula
// gets an apostrophe in front, which the importer takes off again.
std::string ExportCsvLine(const v1::Song& song);

// For the importer: whether `headings`, each followed by a comma, are those of an export.
bool IsExportCsvHeader(absl::string_view headings);

// For the importer: a cell without that apostrophe, and the entries of a cell that holds a list.
absl::string_view WithoutFormulaGuard(absl::string_view cell);
std::vector<std::string> SplitExportedList(absl::string_view cell);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_EXPORT_CSV_H_
