// How a call's messages and its outcome are written in HTTP: by the Connect protocol
// (https://connectrpc.com/docs/protocol), or by gRPC-Web. Pure and thread-safe.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_WIRE_FORMAT_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_WIRE_FORMAT_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/server/http/exchange.h"

namespace yearworm::http {

enum class Protocol {
  // The body is the message, and a refusal is an HTTP error.
  kConnectUnary,
  // In the rest, each message has five bytes before it, and the outcome is the last message.
  kConnectStream,
  kGrpcWeb,
  // gRPC-Web in base64.
  kGrpcWebText,
};

struct WireFormat {
  absl::string_view content_type;
  Protocol protocol;
  // Otherwise the messages are in binary Protobuf.
  bool json;
};

// Also the format of a refusal that comes before any call.
inline constexpr WireFormat kConnectJson = {"application/json", Protocol::kConnectUnary, true};

// The format that a Content-Type header asks for, if it suits a call that `streams` or does not.
std::optional<WireFormat> WireFormatOf(absl::string_view content_type, bool streams);

// The header that names a request's compression, and the one that lists what the server takes.
std::pair<const char*, const char*> EncodingHeaders(const WireFormat& format);

// The most that a request's body may have if its message may have `max_bytes`.
size_t MaxBodyBytes(const WireFormat& format, size_t max_bytes);

// The one message in a request's body, unpacked. `compressed` says that the request has a
// Content-Encoding. A result of more than `max_bytes` has been cut short, and has to be refused.
absl::StatusOr<std::string> MessageIn(const WireFormat& format, std::string body, bool compressed,
                                      size_t max_bytes);

// What a response's body has for one message.
std::string Frame(const WireFormat& format, std::string message);
// What it has after the last message.
std::string Ending(const WireFormat& format, const absl::Status& outcome);

struct Response {
  ResponseHead head;
  std::string body;
};
// The head of a response that has messages.
ResponseHead HeadOf(const WireFormat& format);
// The whole response of a call that ends before any message.
Response EmptyResponse(const WireFormat& format, const absl::Status& outcome);

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_WIRE_FORMAT_H_
