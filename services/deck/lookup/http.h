// One HTTP GET, bounded in time and size.
#ifndef YEARWORM_SERVICES_DECK_LOOKUP_HTTP_H_
#define YEARWORM_SERVICES_DECK_LOOKUP_HTTP_H_

#include <string>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "absl/time/time.h"

namespace yearworm::deck {

struct HttpReply {
  int status = 0;
  std::string body;
  absl::Duration retry_after;
};

// Tells the server `contact`, which may be empty, as the way to reach whoever runs this program.
// Blocks, and follows no redirect. Gives up within a second once `cancelled`. UNAVAILABLE, with the
// cause in a few words, if no whole reply came. Thread-safe.
absl::StatusOr<HttpReply> HttpGet(const std::string& url, absl::string_view contact,
                                  absl::Duration timeout, absl::FunctionRef<bool()> cancelled);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_LOOKUP_HTTP_H_
