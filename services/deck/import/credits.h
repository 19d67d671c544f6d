// Finds the artists in a cell that may list several. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_IMPORT_CREDITS_H_
#define YEARWORM_SERVICES_DECK_IMPORT_CREDITS_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/strings/string_view.h"
#include "services/deck/import/columns.h"

namespace yearworm::deck {

// How a file parts the artists of one song.
enum class ArtistSeparator {
  // A person wrote the file, so a comma may well be a band's.
  kNone,
  // "A;B". Every comma is inside a name.
  kSemicolon,
  // "A,B". A comma with a space after it is inside a name.
  kBareComma,
  // "A, B". Some commas are inside names, and only a name's shape may tell which.
  kComma,
};

// Judges by the heading and the cells of the column `artists`. `from_program` says that something
// else shows the file to be a program's work.
ArtistSeparator FindArtistSeparator(const Columns& columns, size_t artists, bool from_program);

// The artists in `credit`, of whom the first is the main one. `uris` is the row's cell of Spotify
// artist URIs, if it has one: there is a URI for each artist.
std::vector<std::string> SplitCredit(absl::string_view credit, ArtistSeparator separator,
                                     absl::string_view uris);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_IMPORT_CREDITS_H_
