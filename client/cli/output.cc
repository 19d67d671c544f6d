#include "client/cli/output.h"

#include <cstdio>

#include "absl/strings/cord.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "api/library_versions.h"
#include "api/refusal.h"
#include "client/rpc/replicas.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

constexpr char kUsage[] = "USAGE";
constexpr char kReportedKey[] = "yearworm/reported";

void WriteLine(std::FILE* stream, absl::string_view text) {
  const std::string line = SafeLines(text) + "\n";
  std::fwrite(line.data(), 1, line.size(), stream);
  std::fflush(stream);
}

}  // namespace

absl::Status UsageError(absl::string_view sentence) {
  return Refusal(absl::StatusCode::kInvalidArgument, kUsage, sentence);
}

absl::Status AlreadyReported(absl::Status failure) {
  failure.SetPayload(kReportedKey, absl::Cord());
  return failure;
}

int ExitStatusOf(const absl::Status& status) {
  if (status.ok()) return 0;
  const std::string reason = ReasonOf(status);
  if (reason == kUsage) return 2;
  return reason == kUnreachable ? 3 : 1;
}

std::string ToJson(const google::protobuf::Message& message) {
  const std::string json = ProtoToJson(message);
  return json.empty() ? "{}" : SafeJson(json);
}

std::string JsonString(absl::string_view text) {
  return absl::StrCat("\"", SafeJson(absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"\"", "\\\""}})),
                      "\"");
}

void Output::Print(const google::protobuf::Message& message, absl::string_view text) const {
  Line(json_ ? ToJson(message) : text);
}

void Output::Line(absl::string_view text) const { WriteLine(stdout, text); }

void Output::Note(absl::string_view text) const { WriteLine(stderr, text); }

void Output::Failure(const absl::Status& failure) const {
  if (failure.ok() || failure.GetPayload(kReportedKey)) return;
  if (!json_) return Note(absl::StrCat("yearworm: ", failure.message()));
  Line(absl::StrCat(R"({"error":{"code":)", JsonString(absl::StatusCodeToString(failure.code())),
                    R"(,"reason":)", JsonString(ReasonOf(failure)), R"(,"message":)",
                    JsonString(failure.message()), "}}"));
}

}  // namespace yearworm::client
