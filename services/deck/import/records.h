// Reads the formats that hold songs as records with named fields. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_RECORDS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_RECORDS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/deck/import/table.h"

namespace yearworm::deck {

bool LooksLikeJson(absl::string_view text);

// Finds the list of songs in JSON or JSON Lines, at any depth. A field's name becomes a heading,
// and that of a field within a field one like "album.release_date".
absl::StatusOr<Sheet> ReadJson(std::string text);

// Reads the XML that iTunes and Apple Music export for a playlist or a library.
absl::StatusOr<Sheet> ReadItunesXml(absl::string_view text);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_RECORDS_H_
