// Finds the file that a playlist's line means, which another program or computer may have written.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_PATH_FINDER_H_
#define YEARWORM_CLIENT_DECK_MUSIC_PATH_FINDER_H_

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace yearworm::client {

// Not thread-safe.
class PathFinder {
 public:
  // `folder` holds the playlist.
  explicit PathFinder(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // `line` is UTF-8. It may be percent-encoded or a file:// URL, have backslashes, and differ from
  // the disk in case and in how accents are stored. If its start leads nowhere here, the longest
  // end of it counts that is in the playlist's folder, or in the one above.
  std::optional<std::filesystem::path> Find(const std::string& line);

 private:
  // `from` / `relative`, as the disk spells it, if that is a file.
  std::optional<std::filesystem::path> Follow(std::filesystem::path from,
                                              const std::filesystem::path& relative);

  const std::filesystem::path folder_;
  // The names in the folders that were last searched, by their folded forms.
  std::map<std::filesystem::path, std::map<std::string, std::string>> listings_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_PATH_FINDER_H_
