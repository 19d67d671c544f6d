#include "client/launcher/postgres.h"

#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <csignal>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "client/launcher/postgres_programs.h"

namespace yearworm::client {
namespace {

namespace fs = std::filesystem;

// Recovery after a crash under load has up to max_wal_size to replay.
constexpr absl::Duration kSlowestStep = absl::Minutes(5);
constexpr absl::Duration kPollInterval = absl::Milliseconds(3);

bool Exists(const fs::path& path) { return access(path.c_str(), F_OK) == 0; }

absl::Status NoDatabase(const std::string& sentence) {
  return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE", sentence);
}

}  // namespace

Postgres::Postgres(const fs::path& home, fs::path log)
    : folder_(home / "database"), log_(std::move(log)) {}

Postgres::~Postgres() {
  server_.Signal(SIGINT);  // PostgreSQL's "fast" shutdown.
  server_.AwaitEndOrKill(absl::Minutes(1));
}

absl::Status Postgres::Start() {
  RETURN_IF_ERROR(MakeFolders(folder_));
  ASSIGN_OR_RETURN(programs_, FindPostgresPrograms(folder_ / "data"));
  RETURN_IF_ERROR(ChooseAccount());
  if (!Exists(folder_ / "data")) RETURN_IF_ERROR(Create());

  // The last run's port keeps the URL good for whoever still has it.
  if (!absl::SimpleAtoi(ReadFile(folder_ / "port"), &port_)) port_ = 0;
  for (int tries_left = 3;; --tries_left) {
    if (port_ == 0) {
      ASSIGN_OR_RETURN(port_, ProbePort("127.0.0.1", 0));
    }
    absl::Status status = Run();
    if (status.ok()) break;
    if (tries_left == 0 || server_.IsRunning() || ProbePort("127.0.0.1", port_).ok()) return status;
    port_ = 0;
  }
  return ReplaceFile(folder_ / "port", absl::StrCat(port_), Durability::kUntilReboot);
}

void Postgres::Tend() {
  BoundLog(log_);
  if (!server_.IsRunning() && !Run().ok()) AwaitStopSignal(absl::Seconds(1));
}

std::string Postgres::url() const {
  return absl::StrCat("postgresql://yearworm:", ReadFile(folder_ / "password"),
                      "@127.0.0.1:", port_, "/postgres");
}

// PostgreSQL refuses to run as root, so root lends the folder to another account.
absl::Status Postgres::ChooseAccount() {
  if (geteuid() != 0) return absl::OkStatus();
  if (!Exists("/proc/self/fd"))
    return NoDatabase("As root, the local database needs /proc mounted.");
  struct stat folder = {};
  if (stat(folder_.c_str(), &folder) != 0) return SystemError("read " + folder_.string());
  const passwd* entry = getpwuid(folder.st_uid);
  if (entry == nullptr || folder.st_uid == 0) entry = getpwnam("postgres");
  if (entry == nullptr) entry = getpwnam("nobody");
  if (entry == nullptr) return NoDatabase("There is no account but root for PostgreSQL to run as.");
  account_ = {entry->pw_uid, entry->pw_gid};
  if (folder.st_uid == account_->user) return absl::OkStatus();

  // A home that root has copied or restored has files to hand over too.
  std::error_code error;
  for (const fs::path& path : fs::recursive_directory_iterator(folder_, error)) {
    std::ignore = lchown(path.c_str(), account_->user, account_->group);
  }
  if (chown(folder_.c_str(), account_->user, account_->group) != 0) {
    return SystemError("hand " + folder_.string() + " to PostgreSQL's account");
  }
  return absl::OkStatus();
}

absl::Status Postgres::Create() {
  const fs::path password = folder_ / "password";
  RETURN_IF_ERROR(ReplaceFile(password, NewSecret(), Durability::kOnDisk));
  if (account_ && lchown(password.c_str(), account_->user, account_->group) != 0) {
    return SystemError("hand " + password.string() + " to PostgreSQL's account");
  }
  // Under another name until it is whole, so that an interrupted first start leaves no half.
  const std::string draft = "draft-" + NewSecret().substr(0, 8);
  ASSIGN_OR_RETURN(Process initdb, Launch({programs_ / "initdb", "--pgdata", Inside(draft),
                                           "--username=yearworm", "--pwfile", Inside("password"),
                                           "--auth=scram-sha-256", "--encoding=UTF8", "--locale=C"},
                                          SIGKILL));
  std::error_code error;
  for (const fs::path& path : fs::directory_iterator(folder_, error)) {
    const std::string name = path.filename();
    if (absl::StartsWith(name, "draft-") && name != draft) fs::remove_all(path, error);
  }
  initdb.AwaitEndOrKill(kSlowestStep);
  if (!initdb.Succeeded()) return Failure("The local database could not be created");
  ASSIGN_OR_RETURN(const File folder, File::Open(folder_, O_RDONLY));
  if (rename((folder_ / draft).c_str(), (folder_ / "data").c_str()) != 0 ||
      fsync(folder.descriptor()) != 0) {
    return SystemError("write to " + folder_.string());
  }
  return absl::OkStatus();
}

absl::Status Postgres::Run() {
  ASSIGN_OR_RETURN(
      server_,
      Launch({programs_ / "postgres", "-D", Inside("data"), absl::StrCat("--port=", port_),
              "--listen_addresses=127.0.0.1", "--unix_socket_directories=", "--max_connections=300",
              "--shared_buffers=256MB", "--max_wal_size=2GB", "--jit=off", "--log_checkpoints=off"},
             SIGINT));
  const absl::Time deadline = absl::Now() + kSlowestStep;
  // The last line of this file is how pg_ctl, too, learns that a server is ready.
  while (!absl::EndsWith(absl::StripAsciiWhitespace(ReadFile(folder_ / "data/postmaster.pid")),
                         "\nready")) {
    if (!server_.IsRunning() || absl::Now() > deadline || AwaitStopSignal(kPollInterval)) {
      return Failure("The local database did not start");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<Process> Postgres::Launch(std::vector<std::string> command,
                                         int orphan_signal) const {
  // Each of PostgreSQL's processes inherits this lock, so it is free only when all are gone.
  ASSIGN_OR_RETURN(const File folder, File::Open(folder_, O_RDONLY));
  const absl::Time deadline = absl::Now() + absl::Minutes(1);
  while (!folder.Lock(LOCK_EX | LOCK_NB)) {
    if (absl::Now() > deadline || AwaitStopSignal(kPollInterval)) {
      return NoDatabase(
          absl::StrCat("An earlier PostgreSQL is still using ", folder_.string(), "."));
    }
  }
  // After a crash, this may name a zombie or a stranger that has the same process id by now, and
  // PostgreSQL would take that for a running server.
  unlink((folder_ / "data/postmaster.pid").c_str());
  return Process::Start({.command = std::move(command),
                         .variables = {{"LC_ALL", "C"}, {"TZ", "UTC"}, {"PATH", "/usr/bin:/bin"}},
                         .folder = "/",
                         .log = log_,
                         .inherited = &folder,
                         .account = account_,
                         .orphan_signal = orphan_signal});
}

std::string Postgres::Inside(const std::string& name) const {
  if (!account_) return folder_ / name;
  // The account may not pass through root's own folders, but it may use an open descriptor.
  return absl::StrCat("/proc/self/fd/", kInheritedDescriptor, "/", name);
}

absl::Status Postgres::Failure(const std::string& what) const {
  return NoDatabase(absl::StrCat(what, "; ", log_.string(), " says why."));
}

}  // namespace yearworm::client
