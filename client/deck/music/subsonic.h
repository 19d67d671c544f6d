// Reads the songs of a music server that speaks the Subsonic API, such as Navidrome.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_SUBSONIC_H_
#define YEARWORM_CLIENT_DECK_MUSIC_SUBSONIC_H_

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "client/deck/music/track.h"

namespace yearworm::client {

bool IsSubsonicSource(const std::string& source);

// Thread-safe. It must outlive its tracks. It refuses with MUSIC_SERVER_FAILED.
class SubsonicServer {
 public:
  // `source` is subsonic+http://USER@HOST:PORT, perhaps with https or a path. The password leaves
  // the environment, so that no child process has it.
  static absl::StatusOr<SubsonicServer> Open(const std::string& source);

  // The songs of the playlist of that name or id or, if that is empty, all.
  absl::StatusOr<int> CountSongs(const std::string& playlist) const;
  absl::Status ForEachSong(const std::string& playlist, const VisitTrack& visit) const;

 private:
  using Fields = std::vector<std::pair<std::string, std::string>>;
  using Json = nlohmann::json;

  absl::StatusOr<File> Stream(const std::string& id) const;
  // Writes the answer to a file without a name.
  absl::StatusOr<File> Post(const std::string& method, Fields fields) const;
  absl::StatusOr<Json> Ask(const std::string& method, Fields fields) const;
  absl::StatusOr<Json> Playlist(const std::string& name) const;
  absl::Status ForEachAlbum(const std::function<absl::Status(const Json&)>& visit) const;
  Track TrackOf(const Json& song, const Json& album) const;
  absl::Status Failure(const std::string& what) const;

  // Without the user.
  std::string url_;
  std::string user_;
  std::string password_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_SUBSONIC_H_
