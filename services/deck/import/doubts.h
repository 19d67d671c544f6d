// Spots the years that are a reissue's rather than a song's. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_DOUBTS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_DOUBTS_H_

#include <string>

#include "absl/strings/string_view.h"

namespace yearworm::deck {

// An earlier year is far more likely a program's slip than a record's date.
inline constexpr int kFirstCredibleYear = 1910;

// What a row says of the record that its song is on. All is tidied text, and may be empty.
struct Release {
  absl::string_view title;
  absl::string_view album;
  absl::string_view album_artist;
  absl::string_view album_type;
  int year;
  // Whether that is the album's first release.
  bool year_is_original = false;
};

// A sentence that says why the year may not be the song's first, or else nothing.
std::string DoubtAbout(const Release& release, int this_year);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_DOUBTS_H_
