#include "client/cli/seat_claim.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <tuple>
#include <utility>

#include "absl/strings/str_cat.h"

namespace yearworm::client {
namespace {

// The file has one byte while a terminal plays, and none once that has quit.
std::filesystem::path PathOf(const SavedMatches& saved, const std::string& match_id,
                             int access_id) {
  const std::filesystem::path folder = saved.FolderOf(match_id);
  return folder.empty() ? folder : folder / absl::StrCat("terminal-", access_id);
}

}  // namespace

SeatClaim::SeatClaim(const SavedMatches& saved, const std::string& match_id, int access_id)
    : file_(File::Open(PathOf(saved, match_id, access_id), O_RDWR | O_CREAT).value_or(File())) {
  if (file_.Lock(LOCK_SH)) std::ignore = ftruncate(file_.descriptor(), 1);
}

SeatClaim& SeatClaim::operator=(SeatClaim&& other) noexcept {
  std::swap(file_, other.file_);
  return *this;
}

SeatClaim::~SeatClaim() {
  if (file_.is_open()) std::ignore = ftruncate(file_.descriptor(), 0);
}

SeatUse UseOfSeat(const SavedMatches& saved, const std::string& match_id, int access_id) {
  const std::filesystem::path path = PathOf(saved, match_id, access_id);
  const absl::StatusOr<File> file = File::Open(path, O_RDONLY);
  if (!file.ok()) return SeatUse::kNeverPlayed;
  if (!file->Lock(LOCK_EX | LOCK_NB)) return SeatUse::kInUse;
  return ReadFile(path).empty() ? SeatUse::kQuit : SeatUse::kAbandoned;
}

}  // namespace yearworm::client
