// What a command prints, and how its outcome becomes an exit status.
#ifndef YEARWORM_CLIENT_CLI_OUTPUT_H_
#define YEARWORM_CLIENT_CLI_OUTPUT_H_

#include <string>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"

namespace google::protobuf {
class Message;
}  // namespace google::protobuf

namespace yearworm::client {

// A mistake in the command line: exit status 2.
absl::Status UsageError(absl::string_view sentence);

// Marks a failure that the command has described itself, so that only the exit status is left.
absl::Status AlreadyReported(absl::Status failure);

// 0 for OK, 2 for a UsageError, 3 if no server answered, and otherwise 1.
int ExitStatusOf(const absl::Status& status);

// One line of proto3 JSON, with the proto's own field names and default values.
std::string ToJson(const google::protobuf::Message& message);

// A JSON string, quotes included. Bytes that are not UTF-8 become U+FFFD.
std::string JsonString(absl::string_view text);

// Writes whole lines and flushes each. Thread-safe.
class Output {
 public:
  explicit Output(bool json) : json_(json) {}

  bool json() const { return json_; }

  // Prints `message` with --json, and otherwise `text`.
  void Print(const google::protobuf::Message& message, absl::string_view text) const;

  // Prints to standard output in either mode, adding a newline. Controls other than newlines are
  // shown as text; where a line break in someone's text would mislead, pass it through SafeText.
  void Line(absl::string_view text) const;

  // The same to standard error, for progress and advice.
  void Note(absl::string_view text) const;

  // Prints {"error": ...} to standard output with --json, and otherwise the sentence to standard
  // error.
  void Failure(const absl::Status& failure) const;

 private:
  bool json_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_OUTPUT_H_
