// Lets any number of commands share something that runs: the database, or the services.
//
// It belongs to none of them, but to a keeper: this program, started in the background as
// `yearworm --keep NAME HOME`. The keeper stops it and ends when the last lease is gone, whether
// its holder left or was killed. They agree through these files in HOME/run:
//
//   NAME.users   each lease holds a shared lock, and the keeper ends once it gets it exclusively
//   NAME.owner   locked for as long as the keeper lives
//   NAME.notice  how to reach the thing; believed only while NAME.owner is locked
//   NAME.gate    locked while someone comes or goes
#ifndef YEARWORM_CLIENT_LAUNCHER_LEASE_H_
#define YEARWORM_CLIENT_LAUNCHER_LEASE_H_

#include <filesystem>
#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "client/launcher/files.h"
#include "client/launcher/process.h"

namespace yearworm::client {

inline constexpr char kKeepFlag[] = "--keep";

// The files of one shared thing.
class RunFiles {
 public:
  RunFiles(std::filesystem::path home, std::string name)
      : home_(std::move(home)), name_(std::move(name)) {}

  const std::filesystem::path& home() const { return home_; }
  const std::string& name() const { return name_; }
  std::filesystem::path log() const { return home_ / "logs" / (name_ + ".log"); }
  std::filesystem::path notice() const { return PathOf("notice"); }
  std::filesystem::path PathOf(const std::string& suffix) const;

  // Opens NAME.SUFFIX and locks it. The result is closed if LOCK_NB found it taken.
  absl::StatusOr<File> Lock(const std::string& suffix, int operation) const;

  // The notice of a living owner. Empty if there is none. Creates no file.
  Record ReadLiveNotice() const;

  // The owner's lock, with any earlier notice removed. Closed if there is an owner already.
  absl::StatusOr<File> ClaimOwnership() const;

 private:
  std::filesystem::path home_;
  std::string name_;
};

// Not thread-safe.
class Lease {
 public:
  explicit Lease(RunFiles files) : files_(std::move(files)) {}
  // If this is the last lease, waits until the keeper has ended.
  ~Lease();

  // Takes the lease if it is not held yet, and returns the keeper's notice. Where there is no
  // keeper, it starts one if `start` says so, and otherwise returns an empty record.
  absl::StatusOr<Record> Hold(bool start);

 private:
  absl::Status StartKeeper(const File& ownership);

  const RunFiles files_;
  File users_;
  Process keeper_;
};

// The keeper's side. Publishes the notice, or why there is none. Then calls `tend` now and again
// until the last lease is gone or a stop signal comes. The caller then stops its thing and exits.
void Keep(const RunFiles& files, const absl::StatusOr<Record>& notice,
          const std::function<void()>& tend);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_LEASE_H_
