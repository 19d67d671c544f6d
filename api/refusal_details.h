// A refusal in the form that gRPC, gRPC-Web and the Connect protocol all carry.
#ifndef YEARWORM_API_REFUSAL_DETAILS_H_
#define YEARWORM_API_REFUSAL_DETAILS_H_

#include "absl/status/status.h"
#include "google/rpc/status.pb.h"

namespace yearworm {

// The header or trailer that has a refusal's reason, for clients that cannot decode the details.
inline constexpr char kReasonHeader[] = "yearworm-reason";
inline constexpr char kErrorDomain[] = "yearworm";

// The first detail is an ErrorInfo with the reason and the parameters. A RetryInfo follows if
// waiting helps.
google::rpc::Status DetailsOf(const absl::Status& refusal);

}  // namespace yearworm

#endif  // YEARWORM_API_REFUSAL_DETAILS_H_
