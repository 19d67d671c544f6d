// Writes a deck as CSV that ImportPlaylist reads back unchanged. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_EXPORT_CSV_H_
#define YEARWORM_SERVICES_DECK_IMPORT_EXPORT_CSV_H_

#include <string>

#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

// The first line, with its line end.
std::string ExportCsvHeader();

// A normalised song's line, with its line end. A cell that a spreadsheet would run as a formula
// gets an apostrophe in front, which the importer takes off again.
std::string ExportCsvLine(const v1::Song& song);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_EXPORT_CSV_H_
