// Carries refusals over gRPC, as google.rpc.ErrorInfo and RetryInfo.
#ifndef YEARWORM_API_GRPC_STATUS_H_
#define YEARWORM_API_GRPC_STATUS_H_

#include <optional>
#include <string>

#include "absl/status/status.h"

namespace grpc {
class ServerContextBase;
class Status;
}  // namespace grpc

namespace yearworm {

// The status with which to finish the call of `context`. Also puts a refusal's reason into the
// `yearworm-reason` trailer, for clients that cannot decode the details.
grpc::Status ToGrpc(const absl::Status& status, grpc::ServerContextBase& context);

// Keeps the reason, the parameters and the retry delay, if the server sent them.
absl::Status FromGrpc(const grpc::Status& status);

// The refusal in a serialised google.rpc.Status, the `grpc-status-details-bin` trailer.
std::optional<absl::Status> RefusalFromDetails(const std::string& details);

}  // namespace yearworm

#endif  // YEARWORM_API_GRPC_STATUS_H_
