// Turns a playlist file, as some program saved it, into songs and a report. Thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_IMPORTER_H_
#define YEARWORM_SERVICES_DECK_IMPORT_IMPORTER_H_

#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/deck/import/limits.h"
#include "yearworm/deck/v1/import.pb.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

struct ImportedPlaylist {
  // In the file's order. Each has passed NormalizeSong, and no two share a DuplicateKey. Empty only
  // if the options ask to list undated songs.
  std::vector<v1::Song> songs;
  // Lists every skipped and repeated row, so it can be as large as the file.
  v1::ImportReport report;
  // For each song, the row that its year is from.
  std::vector<int> rows;
};

// Fills in the report's decades from the songs.
void CountDecades(ImportedPlaylist& playlist);

// Reads CSV, TSV, xlsx or JSON, telling them apart by content. A refusal is INVALID_ARGUMENT, and
// its reason one of FILE_TOO_LARGE, UNREADABLE_FILE, PLAYLIST_LINK, COLUMN_NOT_FOUND,
// AMBIGUOUS_COLUMN, NO_YEARS, NO_SONGS and BAD_IMPORT_OPTION. Its message names an option as the
// command line spells it: --title-column, --artist-column, --year-column, --link-column,
// --tags-column, --sheet, --encoding, --look-up.
absl::StatusOr<ImportedPlaylist> ImportPlaylist(absl::string_view file,
                                                const v1::ImportOptions& options);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_IMPORTER_H_
