// A libFuzzer target over the way of a JSON request into either service, and of a message back into
// JSON. The input's first line names the call, and the rest is the request. scripts/fuzz builds it,
// and runs it with a limit on memory.
#include <algorithm>
#include <cstdio>
#include <memory>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "nlohmann/json.hpp"
#include "services/common/server/json.h"
#include "services/common/server/request_limits.h"
#include "yearworm/deck/v1/deck_service.pb.h"
#include "yearworm/game/v1/admin_service.pb.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm {
namespace {

using google::protobuf::MethodDescriptor;

void Require(bool holds, const char* promise) {
  if (holds) return;
  std::fprintf(stderr, "Broken: %s\n", promise);
  std::abort();
}

// Any other text picks some call too.
const MethodDescriptor& MethodNamed(absl::string_view name) {
  std::vector<const MethodDescriptor*> methods;
  for (const auto* request :
       {game::v1::GetMatchRequest::descriptor(), game::v1::EndMatchRequest::descriptor(),
        deck::v1::DealRequest::descriptor()}) {
    const google::protobuf::ServiceDescriptor& service = *request->file()->service(0);
    for (int i = 0; i < service.method_count(); ++i) {
      if (service.method(i)->name() == name) return *service.method(i);
      methods.push_back(service.method(i));
    }
  }
  return *methods[std::hash<std::string>()(std::string(name)) % methods.size()];
}

void Convert(absl::string_view input) {
  const std::pair<absl::string_view, absl::string_view> lines =
      absl::StrSplit(input, absl::MaxSplits('\n', 1));
  const google::protobuf::Descriptor& type = *MethodNamed(lines.first).input_type();
  const std::unique_ptr<google::protobuf::Message> request(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(&type)->New());
  const absl::StatusOr<std::string> binary = FromJson(type, lines.second, kOpenRequest.fields);
  const absl::Status status =
      binary.ok() ? ParseRequest(*binary, kOpenRequest, *request) : binary.status();
  if (!status.ok()) {
    Require(
        HasReason(status, REASON_UNREADABLE_REQUEST) || HasReason(status, REASON_REQUEST_TOO_LARGE),
        "a refusal has its reason");
    Require(std::ranges::all_of(MessageOf(status), absl::ascii_isprint),
            "a refusal quotes no raw bytes");
    return;
  }
  Require(request->SpaceUsedLong() < 32 * kOpenRequest.bytes, "a parsed request is small");
  // Responses hold the same settings, moves and songs.
  const absl::StatusOr<std::string> json = ToJson(type, request->SerializeAsString());
  Require(!json.ok() || nlohmann::json::accept(*json), "what is printed is JSON");
}

}  // namespace
}  // namespace yearworm

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  yearworm::Convert({reinterpret_cast<const char*>(data), size});
  return 0;
}
