// Converts between Abseil's times and the API's, to the microsecond.
#ifndef YEARWORM_API_TIMESTAMP_H_
#define YEARWORM_API_TIMESTAMP_H_

#include "absl/time/time.h"
#include "google/protobuf/util/time_util.h"

namespace yearworm {

inline google::protobuf::Timestamp ToProto(absl::Time time) {
  return google::protobuf::util::TimeUtil::MicrosecondsToTimestamp(absl::ToUnixMicros(time));
}
inline google::protobuf::Duration ToProto(absl::Duration span) {
  return google::protobuf::util::TimeUtil::MicrosecondsToDuration(absl::ToInt64Microseconds(span));
}
inline absl::Time FromProto(const google::protobuf::Timestamp& time) {
  return absl::FromUnixMicros(google::protobuf::util::TimeUtil::TimestampToMicroseconds(time));
}
inline absl::Duration FromProto(const google::protobuf::Duration& span) {
  return absl::Microseconds(google::protobuf::util::TimeUtil::DurationToMicroseconds(span));
}

}  // namespace yearworm

#endif  // YEARWORM_API_TIMESTAMP_H_
