#include "api/grpc_status.h"

#include "api/refusal.h"
#include "api/refusal_details.h"
#include "api/timestamp.h"
#include "grpcpp/server_context.h"
#include "grpcpp/support/status.h"

namespace yearworm {

grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContextBase& context) {
  if (status.ok()) return grpc::Status::OK;
  const google::rpc::Status details = DetailsOf(status);
  context.AddTrailingMetadata(kReasonHeader, ReasonOf(status));
  return {static_cast<grpc::StatusCode>(status.code()), details.message(),
          details.SerializeAsString()};
}

absl::Status FromGrpc(const grpc::Status& status) {
  if (status.ok()) return absl::OkStatus();
  return RefusalFromDetails(status.error_details())
      .value_or(
          absl::Status(static_cast<absl::StatusCode>(status.error_code()), status.error_message()));
}

std::optional<absl::Status> RefusalFromDetails(const std::string& details) {
  google::rpc::Status status;
  if (!status.ParseFromString(details) || status.code() == 0) return std::nullopt;
  std::optional<absl::Status> refusal;
  google::rpc::ErrorInfo info;
  google::rpc::RetryInfo retry;
  for (const auto& detail : status.details()) {
    if (detail.UnpackTo(&info)) {
      RefusalParameters parameters;
      for (const auto& [name, value] : info.metadata()) parameters.emplace_back(name, value);
      refusal = Refusal(static_cast<absl::StatusCode>(status.code()), info.reason(),
                        status.message(), parameters);
    } else if (refusal && detail.UnpackTo(&retry)) {
      refusal = WithRetryDelay(*refusal, FromProto(retry.retry_delay()));
    }
  }
  return refusal;
}

}  // namespace yearworm
