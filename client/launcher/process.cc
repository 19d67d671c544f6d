#include "client/launcher/process.h"

#include <fcntl.h>
#include <grp.h>
#include <netdb.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"

namespace yearworm::client {
namespace {

std::vector<char*> Pointers(const std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (const std::string& text : strings) pointers.push_back(const_cast<char*>(text.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

// Runs between fork and exec, where the parent's other threads may have left locks held, so it must
// not allocate. `descriptors` become 0 to 3; the last may be -1.
bool PrepareChild(const ProcessOptions& options, std::array<int, 4> descriptors, pid_t parent) {
  setsid();
  // First out of the way, so that placing one cannot overwrite another.
  for (int& descriptor : descriptors) descriptor = fcntl(descriptor, F_DUPFD, descriptors.size());
  int placed = 0;
  for (const int descriptor : descriptors) {
    if (descriptor >= 0) dup2(descriptor, placed++);
  }
  closefrom(placed);
  if (!options.folder.empty() && chdir(options.folder.c_str()) != 0) return false;
  if (options.account && (setgroups(0, nullptr) != 0 || setgid(options.account->group) != 0 ||
                          setuid(options.account->user) != 0)) {
    return false;
  }
  for (const int number : {SIGINT, SIGTERM, SIGPIPE, SIGCHLD}) std::signal(number, SIG_DFL);
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  // After the change of user, which would clear it.
  return options.orphan_signal == 0 ||
         (prctl(PR_SET_PDEATHSIG, options.orphan_signal) == 0 && getppid() == parent);
}

sigset_t DeferredSignals() {
  sigset_t signals;
  sigemptyset(&signals);
  for (const int number : {SIGINT, SIGTERM, SIGCHLD}) sigaddset(&signals, number);
  struct sigaction hang_up = {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // Not under nohup.
  return signals;
}

}  // namespace

Variables CurrentVariables() {
  Variables variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    std::pair<std::string, std::string> variable = absl::StrSplit(*entry, absl::MaxSplits('=', 1));
    if (!variable.second.empty()) variables.insert(std::move(variable));
  }
  return variables;
}

std::filesystem::path OwnPath() {
  std::error_code error;
  const std::string path = std::filesystem::read_symlink("/proc/self/exe", error);
  // The kernel adds the suffix once a rebuild or an upgrade has replaced the file.
  if (!error) return std::string(absl::StripSuffix(path, " (deleted)"));
  // NOLINTNEXTLINE(performance-no-int-to-ptr): this is how getauxval returns a string.
  return std::filesystem::canonical(reinterpret_cast<const char*>(getauxval(AT_EXECFN)), error);
}

absl::StatusOr<Process> Process::Start(const ProcessOptions& options) {
  const std::string& program = options.command.front();
  if (access(program.c_str(), X_OK) != 0) return SystemError("run " + program);
  ASSIGN_OR_RETURN(const File nothing, File::Open("/dev/null", O_RDONLY));
  File log;
  if (!options.log.empty()) {
    ASSIGN_OR_RETURN(log, File::Open(options.log, O_WRONLY | O_CREAT | O_APPEND));
  }
  Process process;
  File pipe;
  if (options.pipe_output) {
    std::array<int, 2> ends = {};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) return SystemError("make a pipe");
    process.output_ = File(ends[0]);
    pipe = File(ends[1]);
  }
  const int errors = log.is_open() ? log.descriptor() : STDERR_FILENO;
  const std::array<int, 4> descriptors = {
      nothing.descriptor(), pipe.is_open() ? pipe.descriptor() : errors, errors,
      options.inherited != nullptr ? options.inherited->descriptor() : -1};
  std::vector<std::string> variables;
  for (const auto& [name, value] : options.variables) {
    variables.push_back(absl::StrCat(name, "=", value));
  }
  const std::vector<char*> argv = Pointers(options.command);
  const std::vector<char*> envp = Pointers(variables);
  const std::string complaint = absl::StrCat("Cannot run ", program, ".\n");
  const pid_t parent = getpid();

  process.pid_ = fork();
  if (process.pid_ < 0) return SystemError("run " + program);
  if (process.pid_ == 0) {
    if (PrepareChild(options, descriptors, parent)) execve(argv[0], argv.data(), envp.data());
    std::ignore = write(STDERR_FILENO, complaint.data(), complaint.size());
    _exit(127);
  }
  process.running_ = true;
  return process;
}

bool Process::IsRunning() {
  running_ = running_ && waitpid(pid_, &wait_status_, WNOHANG) == 0;
  return running_;
}

std::string Process::DescribeEnd() const {
  return WIFSIGNALED(wait_status_) ? absl::StrCat("signal ", WTERMSIG(wait_status_))
                                   : absl::StrCat("exit status ", WEXITSTATUS(wait_status_));
}

void Process::Signal(int number) {
  if (!IsRunning()) return;
  kill(pid_, number);
  kill(pid_, SIGCONT);  // A frozen child could not obey.
}

bool Process::AwaitEnd(absl::Duration timeout) {
  const absl::Time deadline = absl::Now() + timeout;
  while (IsRunning() && absl::Now() < deadline) absl::SleepFor(absl::Milliseconds(2));
  return !IsRunning();
}

void Process::AwaitEndOrKill(absl::Duration timeout) {
  if (AwaitEnd(timeout)) return;
  Signal(SIGKILL);
  AwaitEnd(absl::Seconds(10));
}

std::string Process::ReadLine(absl::Duration timeout) {
  pollfd readable = {.fd = output_.descriptor(), .events = POLLIN};
  if (poll(&readable, 1, absl::ToInt64Milliseconds(timeout)) <= 0) return "";
  std::string line(PIPE_BUF, '\0');
  line.resize(std::max<ssize_t>(read(output_.descriptor(), line.data(), line.size()), 0));
  return line;
}

void DeferStopSignals() {
  // A log that nobody reads any more must not keep a parent from stopping its children.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGCHLD, SIG_DFL);
  const sigset_t signals = DeferredSignals();
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
}

bool AwaitStopSignal(absl::Duration timeout) {
  static bool stopping = false;
  if (stopping) return true;
  const sigset_t signals = DeferredSignals();
  const timespec wait = absl::ToTimespec(timeout);
  const int number = sigtimedwait(&signals, nullptr, &wait);
  stopping = number > 0 && number != SIGCHLD;
  return stopping;
}

absl::StatusOr<int> ProbePort(const std::string& host, int port) {
  const std::string action = absl::StrCat("listen on port ", port, " of ", host);
  const addrinfo hints = {.ai_socktype = SOCK_STREAM};
  addrinfo* found = nullptr;
  if (getaddrinfo(host.c_str(), absl::StrCat(port).c_str(), &hints, &found) != 0) {
    errno = EADDRNOTAVAIL;
    return SystemError(action);
  }
  const absl::Cleanup free = [found] { freeaddrinfo(found); };
  const File probe(socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC, 0));
  // As the servers do, so that the last run's closed connections don't count.
  const int on = 1;
  setsockopt(probe.descriptor(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  if (bind(probe.descriptor(), found->ai_addr, found->ai_addrlen) != 0 ||
      getsockname(probe.descriptor(), found->ai_addr, &found->ai_addrlen) != 0) {
    return SystemError(action);
  }
  // Both families keep the port in the same place.
  return ntohs(reinterpret_cast<const sockaddr_in*>(found->ai_addr)->sin_port);
}

}  // namespace yearworm::client
