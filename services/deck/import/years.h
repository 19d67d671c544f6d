// Finds the year in a date, however it is spelled. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_YEARS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_YEARS_H_

#include "absl/strings/string_view.h"

namespace yearworm::deck {

struct YearReading {
  // 0: the text names no year.
  int year = 0;
  // If it took a guess, a sentence that says which: a string literal.
  const char* doubt = nullptr;
};

// Takes "1975", "1975-10-31", "31.10.1975", "Oct 31, 1975", "10/31/75", "19751031" and the like.
// A year of two digits is the latest one that is not after `this_year`.
YearReading ReadYear(absl::string_view text, int this_year);

// The year of a spreadsheet's count of days, from 1927 to 2099, or else 0.
int YearOfSerialDate(absl::string_view text);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_YEARS_H_
