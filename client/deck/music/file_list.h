// The files that a folder or an M3U playlist holds.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_FILE_LIST_H_
#define YEARWORM_CLIENT_DECK_MUSIC_FILE_LIST_H_

#include <filesystem>
#include <functional>
#include <string>

namespace yearworm::client {

struct ListedFile {
  // Absolute.
  std::filesystem::path path;
  // For a report: the path within the folder, or the playlist's line. Any bytes.
  std::string name;
  // Why it cannot be read, as a sentence. Empty: it is an ordinary file.
  std::string problem;
};

// By its extension.
bool IsAudioFile(const std::filesystem::path& path);

// Whether `source` is a folder, an M3U playlist or one audio file on this computer.
bool IsMusicSource(const std::string& source);

// Calls `visit` for each file of such a source, until that fails. A folder is read to any depth, in
// the order of the disk, and its names are not kept. `encoding` is a playlist's, or empty.
absl::Status ForEachFile(const std::filesystem::path& source, const std::string& encoding,
                         const std::function<absl::Status(ListedFile)>& visit);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_FILE_LIST_H_
