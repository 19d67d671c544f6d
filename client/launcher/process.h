// Child processes, the signals that stop their parent, and the ports that they listen on.
#ifndef YEARWORM_CLIENT_LAUNCHER_PROCESS_H_
#define YEARWORM_CLIENT_LAUNCHER_PROCESS_H_

#include <sys/types.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/launcher/files.h"

namespace yearworm::client {

using Variables = std::map<std::string, std::string>;

// This process's environment, without the variables that are empty.
Variables CurrentVariables();

// The path of this program.
std::filesystem::path OwnPath();

struct Account {
  uid_t user;
  gid_t group;
};

// The descriptor under which a child finds `ProcessOptions::inherited`.
inline constexpr int kInheritedDescriptor = 3;

struct ProcessOptions {
  // The first word is the program's path.
  std::vector<std::string> command;
  Variables variables;
  // Empty: this process's working folder.
  std::string folder;
  // Gets the child's output appended. Empty: this process's standard error does.
  std::filesystem::path log;
  // Keeps standard output apart, for ReadLine.
  bool pipe_output = false;
  const File* inherited = nullptr;
  std::optional<Account> account;
  // Sent to the child when the thread that started it ends. 0: the child lives on.
  int orphan_signal = 0;
};

// A child in a session of its own, so that Ctrl-C reaches only the parent, which stops its children
// in order. Not thread-safe. Destroying it leaves the child alone.
class Process {
 public:
  // One that is not running.
  Process() = default;
  static absl::StatusOr<Process> Start(const ProcessOptions& options);

  pid_t pid() const { return pid_; }
  bool IsRunning();
  // Whether it has ended with status 0.
  bool Succeeded() { return !IsRunning() && wait_status_ == 0; }
  // "exit status 1" or "signal 9", once it has ended.
  std::string DescribeEnd() const;

  void Signal(int number);
  // Whether it ended in time.
  bool AwaitEnd(absl::Duration timeout);
  // Kills it if it has not ended in time.
  void AwaitEndOrKill(absl::Duration timeout);

  // A line that the child wrote in one piece, or nothing if none comes in time.
  std::string ReadLine(absl::Duration timeout);

 private:
  pid_t pid_ = 0;
  bool running_ = false;
  int wait_status_ = -1;
  File output_;
};

// Makes SIGINT, SIGTERM and SIGHUP wait for AwaitStopSignal. Call it before any thread starts.
void DeferStopSignals();

// Whether one of them has ever come. Waits for `timeout`, or until one comes or a child ends.
bool AwaitStopSignal(absl::Duration timeout);

// Returns `port`, or a free one if that is 0. Fails if nothing could listen there just now.
absl::StatusOr<int> ProbePort(const std::string& host, int port);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_PROCESS_H_
