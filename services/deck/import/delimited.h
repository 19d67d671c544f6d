// Reads CSV and its relatives. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_DELIMITED_H_
#define YEARWORM_SERVICES_DECK_IMPORT_DELIMITED_H_

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/deck/import/table.h"

namespace yearworm::deck {

// Finds the separator itself, preferring one under which the start of the table `has_header`. A
// stray quote spoils no row but its own. Fails only past a limit.
absl::StatusOr<Sheet> ReadDelimited(absl::string_view text,
                                    absl::FunctionRef<bool(const Table&)> has_header);

// Splits a sheet that has whole lines in one column, as a spreadsheet leaves CSV that it did not
// understand, or lines like "Artist - Title (1975)". Returns any other sheet as it is.
absl::StatusOr<Sheet> SplitSingleColumn(Sheet sheet,
                                        absl::FunctionRef<bool(const Table&)> has_header);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_DELIMITED_H_
