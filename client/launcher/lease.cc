#include "client/launcher/lease.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"

namespace yearworm::client {
namespace {

constexpr char kError[] = "error";
constexpr absl::Duration kTendInterval = absl::Milliseconds(20);

}  // namespace

std::filesystem::path RunFiles::PathOf(const std::string& suffix) const {
  return home_ / "run" / absl::StrCat(name_, ".", suffix);
}

absl::StatusOr<File> RunFiles::Lock(const std::string& suffix, int operation) const {
  ASSIGN_OR_RETURN(File file, File::Open(PathOf(suffix), O_RDWR | O_CREAT));
  if (file.Lock(operation)) return file;
  if (errno == EWOULDBLOCK) return File();
  return SystemError("lock " + PathOf(suffix).string());
}

Record RunFiles::ReadLiveNotice() const {
  if (access(notice().c_str(), F_OK) != 0) return {};
  const absl::StatusOr<File> gate = Lock("gate", LOCK_EX);
  const absl::StatusOr<File> vacancy = Lock("owner", LOCK_EX | LOCK_NB);
  return vacancy.ok() && !vacancy->is_open() ? ReadRecord(notice()) : Record();
}

absl::StatusOr<File> RunFiles::ClaimOwnership() const {
  ASSIGN_OR_RETURN(File ownership, Lock("owner", LOCK_EX | LOCK_NB));
  if (ownership.is_open()) unlink(notice().c_str());
  return ownership;
}

Lease::~Lease() {
  if (!users_.is_open()) return;
  const absl::StatusOr<File> gate = files_.Lock("gate", LOCK_EX);
  users_.Lock(LOCK_UN);
  // Either nobody holds a lease, or the keeper has already noticed that.
  const bool last = users_.Lock(LOCK_EX | LOCK_NB) || !users_.Lock(LOCK_SH | LOCK_NB);
  users_.Lock(LOCK_UN);
  if (!last) return;
  files_.Lock("owner", LOCK_EX).IgnoreError();
  keeper_.AwaitEnd(absl::Seconds(1));
}

absl::StatusOr<Record> Lease::Hold(bool start) {
  if (!start && access(files_.notice().c_str(), F_OK) != 0) return Record();
  ASSIGN_OR_RETURN(const File gate, files_.Lock("gate", LOCK_EX));
  if (!users_.is_open()) {
    // This waits for a keeper that is already stopping.
    ASSIGN_OR_RETURN(users_, files_.Lock("users", LOCK_SH));
  }
  for (bool started = false;; absl::SleepFor(absl::Milliseconds(3))) {
    Record notice = ReadRecord(files_.notice());
    if (started && notice.contains(kError)) {
      return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE", notice[kError]);
    }
    if (started && !keeper_.IsRunning() && ReadRecord(files_.notice()).empty()) {
      return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                     absl::StrCat("The local ", files_.name(), " could not be started; see ",
                                  files_.log().string(), "."));
    }
    if (started) {
      if (notice.empty()) continue;
      return notice;
    }
    ASSIGN_OR_RETURN(const File ownership, files_.ClaimOwnership());
    if (!ownership.is_open()) {
      if (!notice.empty() && !notice.contains(kError)) return notice;
    } else if (start) {
      RETURN_IF_ERROR(StartKeeper(ownership));
      started = true;
    } else {
      return Record();
    }
  }
}

absl::Status Lease::StartKeeper(const File& ownership) {
  keeper_.AwaitEnd(absl::Seconds(1));
  // The logs of this run and the one before are all that is kept.
  rename(files_.log().c_str(), (files_.log().string() + ".old").c_str());
  ASSIGN_OR_RETURN(keeper_,
                   Process::Start({.command = {OwnPath(), kKeepFlag, files_.name(), files_.home()},
                                   .variables = CurrentVariables(),
                                   .log = files_.log(),
                                   .inherited = &ownership}));
  return absl::OkStatus();
}

void Keep(const RunFiles& files, const absl::StatusOr<Record>& notice,
          const std::function<void()>& tend) {
  const Record published = notice.ok() ? *notice : Record{{kError, MessageOf(notice.status())}};
  if (!WriteRecord(files.notice(), published, Durability::kUntilReboot).ok() || !notice.ok())
    return;
  // Never closed: newcomers must wait until this process has ended.
  const int users = open(files.PathOf("users").c_str(), O_RDWR | O_CLOEXEC);
  while (flock(users, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK &&
         !AwaitStopSignal(kTendInterval)) {
    tend();
  }
  unlink(files.notice().c_str());
}

}  // namespace yearworm::client
