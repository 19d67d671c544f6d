// The files in a user's home, which several processes share and no other user may read.
#ifndef YEARWORM_CLIENT_LAUNCHER_FILES_H_
#define YEARWORM_CLIENT_LAUNCHER_FILES_H_

#include <filesystem>
#include <map>
#include <string>
#include <utility>

#include "absl/status/statusor.h"

namespace yearworm::client {

// "Cannot ACTION: " and what errno says.
absl::Status SystemError(const std::string& action);

// An open file descriptor, or none. It is closed on exec.
class File {
 public:
  File() = default;
  explicit File(int descriptor) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File&& other) noexcept;
  ~File() { Close(); }

  // `flags` are those of open(2). With O_CREAT it makes the missing folders too.
  static absl::StatusOr<File> Open(const std::filesystem::path& path, int flags);

  // One without a name, which is gone once it is closed.
  static absl::StatusOr<File> InMemory();

  bool is_open() const { return descriptor_ >= 0; }
  int descriptor() const { return descriptor_; }
  // A name that opens it anew, also in a child of this process.
  std::string path() const;
  void Close();

  // Calls flock(2). A lock ends with the last process that has the descriptor, however that dies,
  // so a lock that is held proves that someone is alive.
  bool Lock(int operation) const;

 private:
  int descriptor_ = -1;
};

// Like mkdir -p, with mode 0700.
absl::Status MakeFolders(const std::filesystem::path& path);

// Empty if it cannot be read.
std::string ReadFile(const std::filesystem::path& path);

enum class Durability { kUntilReboot, kOnDisk };

// Readers see the old contents or the new, never a part.
absl::Status ReplaceFile(const std::filesystem::path& path, const std::string& contents,
                         Durability durability);

// Once a log that others append to has 10 MB, moves them to LOG.old.
void BoundLog(const std::filesystem::path& log);

// A small file of NAME=VALUE lines. One that cannot be read is empty.
using Record = std::map<std::string, std::string>;
Record ReadRecord(const std::filesystem::path& path);
absl::Status WriteRecord(const std::filesystem::path& path, const Record& record,
                         Durability durability);

// 192 random bits, in hexadecimal.
std::string NewSecret();

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LAUNCHER_FILES_H_
