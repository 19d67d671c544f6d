// Converts between Abseil's times and the API's, to the microsecond.
#ifndef YEARWORM_API_TIMESTAMP_H_
#define YEARWORM_API_TIMESTAMP_H_

#include "absl/time/time.h"
#include "google/protobuf/duration.pb.h"
#include "google/protobuf/timestamp.pb.h"

namespace yearworm {

google::protobuf::Timestamp ToProto(absl::Time time);
google::protobuf::Duration ToProto(absl::Duration duration);
absl::Time FromProto(const google::protobuf::Timestamp& time);
absl::Duration FromProto(const google::protobuf::Duration& duration);

}  // namespace yearworm

#endif  // YEARWORM_API_TIMESTAMP_H_
