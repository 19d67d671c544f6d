#include "client/launcher/files.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>
#include <fstream>
#include <sstream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"

namespace yearworm::client {

namespace fs = std::filesystem;

absl::Status SystemError(const std::string& action) {
  return Refusal(absl::StatusCode::kFailedPrecondition, "LOCAL_FAILURE",
                 absl::StrCat("Cannot ", action, ": ", std::strerror(errno), "."));
}

File& File::operator=(File&& other) noexcept {
  Close();
  descriptor_ = std::exchange(other.descriptor_, -1);
  return *this;
}

absl::StatusOr<File> File::Open(const fs::path& path, int flags) {
  if ((flags & O_CREAT) != 0) RETURN_IF_ERROR(MakeFolders(path.parent_path()));
  File file(open(path.c_str(), flags | O_CLOEXEC, 0600));
  if (!file.is_open()) return SystemError("open " + path.string());
  return file;
}

absl::StatusOr<File> File::InMemory() {
  File file(memfd_create("yearworm", MFD_CLOEXEC));
  if (!file.is_open()) return SystemError("make a file in memory");
  return file;
}

std::string File::path() const { return absl::StrCat("/proc/", getpid(), "/fd/", descriptor_); }

void File::Close() {
  if (is_open()) close(std::exchange(descriptor_, -1));
}

bool File::Lock(int operation) const {
  return TEMP_FAILURE_RETRY(flock(descriptor_, operation)) == 0;
}

absl::Status MakeFolders(const fs::path& path) {
  std::error_code error;
  if (fs::is_directory(path, error)) return absl::OkStatus();
  if (path.has_relative_path()) RETURN_IF_ERROR(MakeFolders(path.parent_path()));
  if (mkdir(path.c_str(), 0700) == 0) return absl::OkStatus();
  absl::Status failure = SystemError("make the folder " + path.string());
  return fs::is_directory(path, error) ? absl::OkStatus() : failure;
}

std::string ReadFile(const fs::path& path) {
  std::ostringstream contents;
  contents << std::ifstream(path).rdbuf();
  return contents.str();
}

absl::Status ReplaceFile(const fs::path& path, const std::string& contents, Durability durability) {
  const fs::path draft = path.parent_path() / ("." + NewSecret());
  ASSIGN_OR_RETURN(const File file, File::Open(draft, O_WRONLY | O_CREAT | O_EXCL));
  const bool on_disk = durability == Durability::kOnDisk;
  errno = ENOSPC;  // What a short write means.
  if (write(file.descriptor(), contents.data(), contents.size()) != std::ssize(contents) ||
      (on_disk && fsync(file.descriptor()) != 0) || rename(draft.c_str(), path.c_str()) != 0) {
    absl::Status failure = SystemError("write " + path.string());
    unlink(draft.c_str());
    return failure;
  }
  if (on_disk) {
    ASSIGN_OR_RETURN(const File folder, File::Open(path.parent_path(), O_RDONLY));
    fsync(folder.descriptor());
  }
  return absl::OkStatus();
}

void BoundLog(const fs::path& log) {
  constexpr uintmax_t kLongestLog = 10'000'000;
  std::error_code error;
  if (fs::file_size(log, error) < kLongestLog || error) return;
  fs::copy_file(log, log.string() + ".old", fs::copy_options::overwrite_existing, error);
  fs::resize_file(log, 0, error);
}

Record ReadRecord(const fs::path& path) {
  Record record;
  for (const absl::string_view line : absl::StrSplit(ReadFile(path), '\n', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> field = absl::StrSplit(line, absl::MaxSplits('=', 1));
    absl::CUnescape(field.second, &record[field.first]);
  }
  return record;
}

absl::Status WriteRecord(const fs::path& path, const Record& record, Durability durability) {
  std::string contents;
  for (const auto& [name, value] : record) {
    absl::StrAppend(&contents, name, "=", absl::CEscape(value), "\n");
  }
  return ReplaceFile(path, contents, durability);
}

std::string NewSecret() {
  std::string bytes(24, '\0');
  if (getentropy(bytes.data(), bytes.size()) != 0) std::abort();
  return absl::BytesToHexString(bytes);
}

}  // namespace yearworm::client
