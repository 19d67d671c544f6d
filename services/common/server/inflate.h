// Unpacks gzip or deflate data, but only up to a limit. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_INFLATE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_INFLATE_H_

#include <cstddef>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace yearworm {

// Unset if the data is damaged. It stops soon after `max_bytes`, so the caller has to refuse a
// result that is longer than that.
std::optional<std::string> Inflate(absl::string_view packed, size_t max_bytes);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_INFLATE_H_
