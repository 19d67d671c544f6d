// Writes a response as Protobuf's standard JSON. Protobuf's own printer looks every type up anew
// for each message, and so took several times as long as the rest of a move. A test holds the two
// to the same output. Thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_JSON_PRINTER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_JSON_PRINTER_H_

#include <string>

#include "absl/strings/string_view.h"
#include "google/protobuf/descriptor.h"

namespace yearworm {

// Appends to `json`. False if `binary` is not a message of that type, which must be linked in. It
// knows the kinds of field that the API's responses have: no map, and no floating point.
[[nodiscard]] bool PrintJson(const google::protobuf::Descriptor& type, absl::string_view binary,
                             std::string& json);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_JSON_PRINTER_H_
