#include "api/library_versions.h"

#include "absl/strings/str_cat.h"
#include "google/protobuf/descriptor.h"
#include "google/protobuf/stubs/common.h"
#include "google/protobuf/util/json_util.h"
#include "google/protobuf/util/type_resolver_util.h"

// Protobuf logs through Abseil from release 22 on, and gRPC from 1.65 on.
#define YEARWORM_PROTOBUF_USES_ABSEIL_LOG (GOOGLE_PROTOBUF_VERSION >= 4022000)
#define YEARWORM_GRPC_USES_ABSEIL_LOG (YEARWORM_GRPC_MINOR >= 65)

#if YEARWORM_PROTOBUF_USES_ABSEIL_LOG
#include "absl/log/globals.h"
#include "absl/log/initialize.h"
#include "absl/log/log_sink.h"
#include "absl/log/log_sink_registry.h"
#include "absl/strings/match.h"
#else
#include "google/protobuf/stubs/logging.h"
#endif
#if !YEARWORM_GRPC_USES_ABSEIL_LOG
#include "grpc/support/log.h"
#endif

namespace yearworm {
namespace {

namespace util = google::protobuf::util;

constexpr char kTypeUrlPrefix[] = "type.googleapis.com";

util::JsonPrintOptions WithDefaultValues() {
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  return {.always_print_fields_with_no_presence = true};
#else
  util::JsonPrintOptions options;
  options.always_print_primitive_fields = true;
  return options;
#endif
}

}  // namespace

std::string ProtoToJson(const google::protobuf::Message& message, bool camel_case) {
  util::JsonPrintOptions options = WithDefaultValues();
  options.preserve_proto_field_names = !camel_case;
  std::string json;
  return util::MessageToJsonString(message, &json, options).ok() ? json : "";
}

absl::StatusOr<std::string> JsonToBinary(const google::protobuf::Descriptor& type,
                                         absl::string_view json) {
  static util::TypeResolver* const linked_types = util::NewTypeResolverForDescriptorPool(
      kTypeUrlPrefix, google::protobuf::DescriptorPool::generated_pool());
  std::string binary;
  // Before release 22, Protobuf has a status type of its own.
  const auto status =
      util::JsonToBinaryString(linked_types, absl::StrCat(kTypeUrlPrefix, "/", type.full_name()),
                               {json.data(), json.size()}, &binary);
  if (status.ok()) return binary;
  return absl::InvalidArgumentError({status.message().data(), status.message().size()});
}

void RedirectLibraryLogs(LibraryLogSink sink) {
  static const LibraryLogSink write = sink;
#if YEARWORM_PROTOBUF_USES_ABSEIL_LOG
  struct Sink : absl::LogSink {
    void Send(const absl::LogEntry& entry) override {
      if (entry.log_severity() == absl::LogSeverity::kInfo) return;
      write(absl::StrContains(entry.source_filename(), "google/protobuf") ? "protobuf" : "grpc",
            entry.log_severity() == absl::LogSeverity::kFatal, entry.text_message());
    }
  };
  absl::InitializeLog();
  absl::SetStderrThreshold(absl::LogSeverityAtLeast::kInfinity);
  // Never destroyed, since gRPC's threads may log while the process exits.
  absl::AddLogSink(new Sink);
#else
  google::protobuf::SetLogHandler(
      [](google::protobuf::LogLevel level, const char*, int, const std::string& message) {
        write("protobuf", level == google::protobuf::LOGLEVEL_FATAL, message);
      });
#endif
#if !YEARWORM_GRPC_USES_ABSEIL_LOG
  gpr_set_log_function([](gpr_log_func_args* entry) { write("grpc", false, entry->message); });
#endif
}

}  // namespace yearworm
