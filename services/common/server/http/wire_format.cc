#include "services/common/server/http/wire_format.h"

#include <nlohmann/json.hpp>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "api/refusal_details.h"
#include "services/common/server/inflate.h"

namespace yearworm::http {
namespace {

using Json = nlohmann::ordered_json;

constexpr WireFormat kFormats[] = {
    kConnectJson,
    {"application/proto", Protocol::kConnectUnary, false},
    {"application/connect+json", Protocol::kConnectStream, true},
    {"application/connect+proto", Protocol::kConnectStream, false},
    {"application/grpc-web", Protocol::kGrpcWeb, false},
    {"application/grpc-web+proto", Protocol::kGrpcWeb, false},
    {"application/grpc-web+json", Protocol::kGrpcWeb, true},
    {"application/grpc-web-text", Protocol::kGrpcWebText, false},
    {"application/grpc-web-text+proto", Protocol::kGrpcWebText, false},
};

// A frame begins with a byte of these flags, and the message's length in four bytes, highest first.
constexpr size_t kPrefixBytes = 5;
constexpr uint8_t kCompressed = 0x01;
constexpr uint8_t kConnectEnd = 0x02;
constexpr uint8_t kGrpcWebTrailers = 0x80;

// Connect's HTTP status for each of gRPC's codes.
constexpr int kHttpStatuses[] = {200, 499, 500, 400, 504, 404, 409, 403, 429,
                                 400, 409, 400, 501, 500, 503, 500, 401};

absl::Status Unreadable(absl::string_view why) { return Refusal(REASON_UNREADABLE_REQUEST, why); }

std::string Framed(const WireFormat& format, uint8_t flags, absl::string_view message) {
  std::string frame(1, static_cast<char>(flags));
  for (const int shift : {24, 16, 8, 0}) frame += static_cast<char>(message.size() >> shift);
  frame.append(message.data(), message.size());
  return format.protocol == Protocol::kGrpcWebText ? absl::Base64Escape(frame) : frame;
}

std::string UnpaddedBase64(absl::string_view bytes) {
  std::string text = absl::Base64Escape(bytes);
  text.erase(text.find_last_not_of('=') + 1);
  return text;
}

std::string ToText(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

Json ConnectError(const absl::Status& refusal) {
  Json details = Json::array();
  const google::rpc::Status rich = DetailsOf(refusal);
  for (const auto& detail : rich.details()) {
    const std::string type = detail.type_url().substr(detail.type_url().rfind('/') + 1);
    details.push_back({{"type", type}, {"value", UnpaddedBase64(detail.value())}});
  }
  // The first detail is the ErrorInfo. This copy is for those who cannot decode Protobuf.
  details[0]["debug"] = {{"reason", ReasonOf(refusal)}, {"domain", kErrorDomain}};
  for (const auto& [name, value] : ParametersOf(refusal))
    details[0]["debug"]["metadata"][name] = value;
  const std::string code = absl::IsCancelled(refusal)
                               ? "canceled"
                               : absl::AsciiStrToLower(absl::StatusCodeToString(refusal.code()));
  return {{"code", code}, {"message", MessageOf(refusal)}, {"details", std::move(details)}};
}

Headers GrpcTrailers(const absl::Status& outcome) {
  Headers trailers = {{"grpc-status", absl::StrCat(outcome.raw_code())}};
  if (outcome.ok()) return trailers;
  std::string message;
  for (const char byte : outcome.message()) {
    if (absl::ascii_isprint(byte) && byte != '%') {
      message += byte;
    } else {
      absl::StrAppendFormat(&message, "%%%02X", static_cast<uint8_t>(byte));
    }
  }
  trailers.emplace_back("grpc-message", std::move(message));
  trailers.emplace_back("grpc-status-details-bin",
                        UnpaddedBase64(DetailsOf(outcome).SerializeAsString()));
  trailers.emplace_back(kReasonHeader, ReasonOf(outcome));
  return trailers;
}

}  // namespace

std::optional<WireFormat> WireFormatOf(absl::string_view content_type, bool streams) {
  content_type = absl::StripAsciiWhitespace(content_type.substr(0, content_type.find(';')));
  const Protocol unsuited = streams ? Protocol::kConnectUnary : Protocol::kConnectStream;
  for (const WireFormat& format : kFormats) {
    if (format.protocol != unsuited && absl::EqualsIgnoreCase(content_type, format.content_type)) {
      return format;
    }
  }
  return std::nullopt;
}

std::pair<const char*, const char*> EncodingHeaders(const WireFormat& format) {
  if (format.protocol == Protocol::kConnectUnary) return {"content-encoding", "accept-encoding"};
  if (format.protocol == Protocol::kConnectStream)
    return {"connect-content-encoding", "connect-accept-encoding"};
  return {"grpc-encoding", "grpc-accept-encoding"};
}

size_t MaxBodyBytes(const WireFormat& format, size_t max_bytes) {
  if (format.protocol == Protocol::kConnectUnary) return max_bytes;
  const size_t framed = kPrefixBytes + max_bytes;
  return format.protocol == Protocol::kGrpcWebText ? (framed + 2) / 3 * 4 : framed;
}

absl::StatusOr<std::string> MessageIn(const WireFormat& format, std::string body, bool compressed,
                                      size_t max_bytes) {
  if (format.protocol == Protocol::kGrpcWebText &&
      !absl::Base64Unescape(std::exchange(body, {}), &body)) {
    return Unreadable("The body is not in base64, as its Content-Type says.");
  }
  if (format.protocol != Protocol::kConnectUnary) {
    size_t length = 0;
    for (size_t i = 1; i < kPrefixBytes && i < body.size(); ++i) {
      length = length << 8 | static_cast<uint8_t>(body[i]);
    }
    if (body.size() != kPrefixBytes + length || static_cast<uint8_t>(body[0]) > kCompressed) {
      return Unreadable(
          "With this Content-Type, the body must be a zero byte, the message's length in four "
          "bytes, and then the one message.");
    }
    compressed = body[0] == kCompressed;
    body.erase(0, kPrefixBytes);
  }
  if (!compressed || body.empty()) return body;
  std::optional<std::string> unpacked = Inflate(body, max_bytes);
  if (!unpacked) return Unreadable("The message cannot be unpacked. Send it in gzip, or as it is.");
  return *std::move(unpacked);
}

std::string Frame(const WireFormat& format, std::string message) {
  if (format.protocol == Protocol::kConnectUnary) return message;
  return Framed(format, 0, message);
}

std::string Ending(const WireFormat& format, const absl::Status& outcome) {
  if (format.protocol == Protocol::kConnectUnary) {
    return outcome.ok() ? "" : ToText(ConnectError(outcome));
  }
  if (format.protocol == Protocol::kConnectStream) {
    Json end = Json::object();
    if (!outcome.ok()) {
      end["error"] = ConnectError(outcome);
      end["metadata"][kReasonHeader] = Json::array({ReasonOf(outcome)});
    }
    return Framed(format, kConnectEnd, ToText(end));
  }
  std::string lines;
  for (const auto& [name, value] : GrpcTrailers(outcome)) {
    absl::StrAppend(&lines, name, ": ", value, "\r\n");
  }
  return Framed(format, kGrpcWebTrailers, lines);
}

ResponseHead HeadOf(const WireFormat& format) {
  return {.headers = {{"content-type", std::string{format.content_type}}}};
}

Response EmptyResponse(const WireFormat& format, const absl::Status& outcome) {
  const bool unary = format.protocol == Protocol::kConnectUnary;
  Response response{HeadOf(unary ? kConnectJson : format)};
  Headers& headers = response.head.headers;
  if (!unary && format.protocol != Protocol::kConnectStream) {
    // gRPC calls this a "trailers-only" response. Its body has to be empty.
    for (auto& trailer : GrpcTrailers(outcome)) headers.push_back(std::move(trailer));
    return response;
  }
  response.body = Ending(format, outcome);
  // A stream has its reason in its last message. Connect's clients would add a header's to that.
  if (!unary) return response;
  response.head.status = kHttpStatuses[static_cast<int>(outcome.code())];
  if (!outcome.ok()) headers.emplace_back(kReasonHeader, ReasonOf(outcome));
  if (const std::optional<absl::Duration> delay = RetryDelayOf(outcome)) {
    headers.emplace_back("retry-after",
                         absl::StrCat(absl::ToInt64Seconds(absl::Ceil(*delay, absl::Seconds(1)))));
  }
  return response;
}

}  // namespace yearworm::http
