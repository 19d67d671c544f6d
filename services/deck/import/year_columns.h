// Chooses the column of years, where a wrong choice would spoil a deck unnoticed. Thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_YEAR_COLUMNS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_YEAR_COLUMNS_H_

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "services/deck/import/columns.h"
#include "services/deck/import/layout.h"
#include "services/deck/import/years.h"
#include "yearworm/deck/v1/import.pb.h"

namespace yearworm::deck {

// Sets `layout.years` and adds to its warnings; its title and artist must be set. Refuses if two
// columns could be the year and disagree, or if there is none and no look-up is asked for.
absl::Status FindYearColumns(const Columns& columns, const v1::ImportOptions& options,
                             int this_year, Layout& layout);

YearReading ReadYearCell(absl::string_view cell, const YearColumn& column, int this_year);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_YEAR_COLUMNS_H_
