// Where playlists come from, and where exports, images and sheets go.
#ifndef YEARWORM_CLIENT_DECK_FILES_H_
#define YEARWORM_CLIENT_DECK_FILES_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace yearworm::client {

// Reads a path, an http or https URL, or standard input for "-". Stops at the size that the deck
// service takes, with FILE_TOO_LARGE. A Spotify link is not fetched, but refused with advice.
absl::StatusOr<std::string> ReadPlaylist(const std::string& source);

// Writes `contents` as they are, to standard output for "-".
absl::Status WriteFile(const std::string& path, absl::string_view contents);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_FILES_H_
