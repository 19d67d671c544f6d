// How large a request may be, and a parser that keeps to that. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_DECK_APP_REQUEST_LIMITS_H_
#define YEARWORM_SERVICES_DECK_APP_REQUEST_LIMITS_H_

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"
#include "services/deck/import/limits.h"

namespace yearworm::deck {

struct RequestLimits {
  size_t bytes;
  // At every depth, counting each entry of a list. Two bytes on the wire can be an empty message
  // that takes a hundred times that in memory, so a limit in bytes is not enough.
  size_t fields;
};

// For the calls that need no token.
inline constexpr RequestLimits kOpenRequest = {size_t{16} << 10, 1'000};
// Room for the longest song or filter.
inline constexpr RequestLimits kSmallRequest = {size_t{128} << 10, 10'000};
// Room for the longest history.
inline constexpr RequestLimits kDealRequest = {size_t{2} << 20, 150'000};
// Room for the tags of 100 files.
inline constexpr RequestLimits kAudioFilesRequest = {size_t{2} << 20, 20'000};
// Room for 5,000 songs with every list full, though not with the longest entries.
inline constexpr RequestLimits kManySongsRequest = {size_t{16} << 20, 550'000};
// Room for a file at the limit and a found year for each of its rows. A file that is a little too
// large is then refused by the importer, whose message is clearer.
inline constexpr RequestLimits kImportRequest = {kMaxImportBytes + (size_t{16} << 20),
                                                 4 * kMaxImportRows + 100};

// Checks `bytes` against the limits, and only then parses them. Fields that the API does not have
// are dropped, so that none is stored with a song. Refuses with REQUEST_TOO_LARGE, or with a plain
// INVALID_ARGUMENT if the bytes are not such a message.
absl::Status ParseRequest(absl::string_view bytes, const RequestLimits& limits,
                          google::protobuf::Message& request);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_REQUEST_LIMITS_H_
