// The bounds on a playlist file. Past one, an import is refused with FILE_TOO_LARGE.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_LIMITS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_LIMITS_H_

#include <cstddef>

namespace yearworm::deck {

inline constexpr size_t kMaxImportBytes = size_t{64} << 20;
// What the parts of a workbook may unpack to, together.
inline constexpr size_t kMaxUnpackedBytes = size_t{128} << 20;
inline constexpr size_t kMaxImportRows = 500'000;
// Counting blank rows, of which a spreadsheet can leave a million.
inline constexpr int kMaxImportLines = 2'000'000;
inline constexpr size_t kMaxImportColumns = 1'000;
// Cells that are not empty.
inline constexpr size_t kMaxImportCells = 8'000'000;
// Of JSON and XML.
inline constexpr size_t kMaxNestingDepth = 32;
inline constexpr size_t kMaxJsonValues = 3'000'000;

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_LIMITS_H_
