#include "api/refusal_details.h"

#include "api/refusal.h"
#include "api/timestamp.h"

namespace yearworm {

google::rpc::Status DetailsOf(const absl::Status& refusal) {
  google::rpc::Status details;
  details.set_code(refusal.raw_code());
  details.set_message(MessageOf(refusal));
  google::rpc::ErrorInfo info;
  info.set_reason(ReasonOf(refusal));
  info.set_domain(kErrorDomain);
  for (const auto& [name, value] : ParametersOf(refusal)) (*info.mutable_metadata())[name] = value;
  std::ignore = details.add_details()->PackFrom(info);
  if (const auto delay = RetryDelayOf(refusal)) {
    google::rpc::RetryInfo retry;
    *retry.mutable_retry_delay() = ToProto(*delay);
    std::ignore = details.add_details()->PackFrom(retry);
  }
  return details;
}

}  // namespace yearworm
