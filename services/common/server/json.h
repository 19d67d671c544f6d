// Translates messages between binary Protobuf, which the services work with, and Protobuf's
// standard JSON. Thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_JSON_H_
#define YEARWORM_SERVICES_COMMON_SERVER_JSON_H_

#include <string>

#include "absl/status/statusor.h"
#include "google/protobuf/descriptor.h"
#include "services/common/server/wire.h"

namespace yearworm {

// Names are in lowerCamelCase, and fields that have their default value are written out.
absl::StatusOr<std::string> ToJson(const google::protobuf::Descriptor& type,
                                   absl::string_view binary);

struct JsonParts {
  SharedBytes shared;
  std::string own;
};

// The same for a message in two parts, as Call::Write() takes it, of a type whose fields are all
// messages. All the watchers of a match are sent the same `shared`, so the last few results are
// kept, by its address.
absl::StatusOr<JsonParts> ToJson(const google::protobuf::Descriptor& type,
                                 const SharedBytes& shared, absl::string_view own);

// Takes the proto's own names too, and no text at all for an empty message. Refuses with
// REQUEST_TOO_LARGE, before parsing, if it has far more than `max_fields` values. Refuses with
// UNREADABLE_REQUEST also for a name that the message does not have: that is usually a misspelling.
absl::StatusOr<std::string> FromJson(const google::protobuf::Descriptor& type,
                                     absl::string_view json, size_t max_fields);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_JSON_H_
