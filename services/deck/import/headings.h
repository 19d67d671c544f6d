// What a column's heading says that the column holds. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_HEADINGS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_HEADINGS_H_

#include <string>

#include "absl/strings/string_view.h"

namespace yearworm::deck {

enum class Role {
  kUnknown,
  kTitle,
  kArtist,
  // "Artist 2" and so on.
  kFurtherArtist,
  // A year or a date of release.
  kYear,
  // A date that does not say what of.
  kDate,
  // A date that is not the release's: of adding, playing or charting.
  kOtherDate,
  kLink,
  // Links only if its cells are Spotify ids.
  kId,
  kTags,
  kAlbum,
  kAlbumArtist,
  kAlbumType,
  // The film or show that a song is from.
  kWork,
  // Whether a row is a track or a podcast's episode.
  kKind,
  kMainArtist,
  kOtherTitles,
  kOtherArtists,
  kPreviewSource,
  kExplicit,
  kIsrc,
  kClean,
  kDisambiguation,
  kYearDoubt,
  kCorrectedFields,
};

struct Heading {
  Role role = Role::kUnknown;
  // Among headings of one role, the lowest is the surest: "Title" goes before "Name".
  int rank = 0;
  // Without case, accents, spaces and punctuation.
  std::string key;
};

// Knows the main languages of Europe and Asia. `text` may be any bytes.
Heading ReadHeading(absl::string_view text);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_HEADINGS_H_
