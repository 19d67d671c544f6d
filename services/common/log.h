// Structured logs: a JSON object a line, on standard error. Thread-safe.
//
// Never log a credential, a request id, a guess, or anything about a song in play.
#ifndef YEARWORM_SERVICES_COMMON_LOG_H_
#define YEARWORM_SERVICES_COMMON_LOG_H_

#include <initializer_list>
#include <string>
#include <utility>

#include "absl/strings/string_view.h"

namespace yearworm {

using LogFields = std::initializer_list<std::pair<absl::string_view, absl::string_view>>;

// `level` is debug, info, warning or error. Also routes gRPC's and protobuf's own messages here.
void StartLogging(const std::string& service, const std::string& level);

void LogInfo(absl::string_view message, LogFields fields = {});
void LogWarning(absl::string_view message, LogFields fields = {});
void LogError(absl::string_view message, LogFields fields = {});

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_LOG_H_
