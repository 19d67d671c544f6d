#include "services/common/log.h"

#include "absl/time/clock.h"
#include "api/library_versions.h"
#include "nlohmann/json.hpp"
#include "spdlog/logger.h"
#include "spdlog/sinks/stdout_sinks.h"

namespace yearworm {
namespace {

struct Log {
  Log() { logger.set_pattern("%v"); }
  std::string service;
  spdlog::logger logger{"", std::make_shared<spdlog::sinks::stderr_sink_mt>()};
};

// Never destroyed, since gRPC's threads may log while the process exits.
Log& TheLog() {
  static Log* const log = new Log;
  return *log;
}

void Write(spdlog::level::level_enum level, absl::string_view message, LogFields fields) {
  Log& log = TheLog();
  if (!log.logger.should_log(level)) return;
  nlohmann::ordered_json line = {
      {"time", absl::FormatTime("%Y-%m-%dT%H:%M:%E3SZ", absl::Now(), absl::UTCTimeZone())},
      {"level", spdlog::level::to_string_view(level).data()},
      {"service", log.service},
      {"message", std::string{message}}};
  for (const auto& [name, value] : fields) line[std::string{name}] = std::string{value};
  // Escaping all but ASCII keeps control codes in a value away from whoever reads the log.
  log.logger.log(level, line.dump(-1, ' ', true, nlohmann::json::error_handler_t::replace));
}

}  // namespace

void StartLogging(const std::string& service, const std::string& level) {
  TheLog().service = service;
  TheLog().logger.set_level(spdlog::level::from_str(level));
  RedirectLibraryLogs([](absl::string_view library, bool fatal, absl::string_view message) {
    // Short of a fatal error, protobuf reports malformed requests, which anyone can send.
    const auto usual = library == "protobuf" ? spdlog::level::debug : spdlog::level::warn;
    Write(fatal ? spdlog::level::err : usual, message, {{"library", library}});
  });
}

void LogInfo(absl::string_view message, LogFields fields) {
  Write(spdlog::level::info, message, fields);
}

void LogWarning(absl::string_view message, LogFields fields) {
  Write(spdlog::level::warn, message, fields);
}

void LogError(absl::string_view message, LogFields fields) {
  Write(spdlog::level::err, message, fields);
}

}  // namespace yearworm
