// How large a request may be, and a parser that keeps to that. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_REQUEST_LIMITS_H_
#define YEARWORM_SERVICES_COMMON_SERVER_REQUEST_LIMITS_H_

#include <cstddef>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "google/protobuf/message.h"

namespace yearworm {

struct RequestLimits {
  size_t bytes;
  // At every depth, counting each entry of a list. Two bytes on the wire can be an empty message
  // that takes a hundred times that in memory, so a limit in bytes is not enough.
  size_t fields;
  // How long it may take to arrive, with a second more for each MiB that it may have. The operator
  // and the other service get ten minutes, enough for the largest import at 1.2 Mbit/s.
  int seconds = 30;
  // Follows the sentence that refuses a request for its bytes.
  const char* advice = "";
};

// For the calls that need no token.
inline constexpr RequestLimits kOpenRequest = {size_t{16} << 10, 1'000};
absl::Status TooManyBytes(const RequestLimits& limits);

// Checks `bytes` against the limits, and only then parses them. Fields that the API does not have
// are dropped, so that none is stored, or kept while a call waits. Refuses with REQUEST_TOO_LARGE,
// or with UNREADABLE_REQUEST if the bytes are not such a message.
absl::Status ParseRequest(absl::string_view bytes, const RequestLimits& limits,
                          google::protobuf::Message& request);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_REQUEST_LIMITS_H_
