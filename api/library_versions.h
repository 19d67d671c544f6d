// All that differs between the versions of gRPC and Protobuf that Yearworm builds with. The same
// for the build itself is in cmake/yearworm-libraries.cmake.
#ifndef YEARWORM_API_LIBRARY_VERSIONS_H_
#define YEARWORM_API_LIBRARY_VERSIONS_H_

#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace google::protobuf {
class Descriptor;
class Message;
}  // namespace google::protobuf

namespace yearworm {

// Proto3 JSON with the fields that have their default value. Names are the proto's own, or in
// lowerCamelCase. Empty only for a message that could not have been parsed.
std::string ProtoToJson(const google::protobuf::Message& message, bool camel_case = false);

// Gives a serialised message of a type that is linked in. Fails with INVALID_ARGUMENT and
// Protobuf's own words.
absl::StatusOr<std::string> JsonToBinary(const google::protobuf::Descriptor& type,
                                         absl::string_view json);

// Sends what gRPC and Protobuf would write to standard error to `sink`, from any thread. `library`
// is "grpc" or "protobuf". Call it once, before gRPC is used.
using LibraryLogSink = void (*)(absl::string_view library, bool fatal, absl::string_view message);
void RedirectLibraryLogs(LibraryLogSink sink);

}  // namespace yearworm

#endif  // YEARWORM_API_LIBRARY_VERSIONS_H_
