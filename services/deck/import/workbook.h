// Reads Excel workbooks (xlsx). Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_WORKBOOK_H_
#define YEARWORM_SERVICES_DECK_IMPORT_WORKBOOK_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/deck/import/table.h"

namespace yearworm::deck {

// Reads the sheet that `choice` names or numbers. If that is empty, reads the first visible sheet
// that `has_header`, or else the longest, and warns of others. Dates become "1975-10-31".
absl::StatusOr<Sheet> ReadWorkbook(absl::string_view zip, absl::string_view choice,
                                   absl::FunctionRef<bool(const Table&)> has_header);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_WORKBOOK_H_
