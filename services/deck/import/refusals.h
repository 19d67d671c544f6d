// The ways in which an import is refused. All are INVALID_ARGUMENT.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_REFUSALS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_REFUSALS_H_

#include "absl/status/status.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/string_view.h"
#include "api/refusal.h"

namespace yearworm::deck {

// The three complete "The file ...".
inline absl::Status FileTooLarge(absl::string_view excess, size_t limit, absl::string_view unit) {
  return Refusal(REASON_FILE_TOO_LARGE,
                 absl::StrCat("The file ", excess, " {limit} {unit}, which is the limit."),
                 {{"limit", limit}, {"unit", unit}});
}

inline absl::Status UnreadableFile(absl::string_view message) {
  return Refusal(REASON_UNREADABLE_FILE, message);
}

inline absl::Status BadImportOption(absl::string_view message) {
  return Refusal(REASON_BAD_IMPORT_OPTION, message);
}

inline absl::Status ColumnNotFound(absl::string_view message) {
  return Refusal(REASON_COLUMN_NOT_FOUND, message);
}

inline absl::Status AmbiguousColumn(absl::string_view message) {
  return Refusal(REASON_AMBIGUOUS_COLUMN, message);
}

inline absl::Status NoSongs(absl::string_view message) { return Refusal(REASON_NO_SONGS, message); }

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_REFUSALS_H_
