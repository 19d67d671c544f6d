// The web addresses at which players hear a song without learning which it is.
//
// A clip's page is at /clip/TICKET, and its audio at /clip/TICKET/audio. A song that has no clip,
// and only a link that spells it out, has a page at /clip/song/TICKET, and /clip/song/TICKET/search
// leads to that link. A ticket is the clip's or the song's id, encrypted afresh for every deal, and
// the time when it expires. So nobody can guess one, or tell that two are for the same song. The
// key is in PostgreSQL, so any replica reads any ticket, and a deal writes nothing.
#ifndef YEARWORM_SERVICES_DECK_CLIPS_CLIP_ADDRESSES_H_
#define YEARWORM_SERVICES_DECK_CLIPS_CLIP_ADDRESSES_H_

#include <cstdint>
#include <functional>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/deck/clips/audio.pb.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

inline constexpr char kClipPath[] = "/clip/";
inline constexpr char kAudioSuffix[] = "/audio";
inline constexpr char kSongPath[] = "/clip/song/";
inline constexpr char kSearchSuffix[] = "/search";

struct ClipOptions {
  absl::Duration lifetime = absl::Hours(30 * 24);
  // Gives what goes before kClipPath, such as "https://example.com", and sees to it that something
  // listens there. It must be thread-safe. Empty: nothing serves clips, so none is dealt.
  std::function<std::string()> site = [] { return std::string(); };
};

// Whether a song is one that ClipAddresses::Attach() has given an address.
bool WasDealtWithClip(const v1::Song& song);

// Thread-safe. Any function can fail as Connection::Query does.
class ClipAddresses {
 public:
  explicit ClipAddresses(ClipOptions options) : options_(std::move(options)) {}

  // Points the QR payload and the preview source of a song that has a clip at that clip. Points the
  // QR payload of any other song at its page.
  absl::Status Attach(Connection& connection, v1::Song& song);

  // The addresses of a song that WasDealtWithClip(): those that it was dealt with, unless they
  // are about to expire, or the site has moved.
  absl::StatusOr<v1::ResolvePreviewResponse> Resolve(Connection& connection, const v1::Song& song);

  // The same for the page of any other dealt song. Empty if it needs none, or can have none.
  absl::StatusOr<std::string> SongPageOf(Connection& connection, const v1::Song& song);

  // Both refuse with NOT_FOUND if the ticket is false or has expired, or if what it names is gone.
  absl::StatusOr<v1::Song> LoadSong(Connection& connection, absl::string_view ticket);
  absl::StatusOr<pages::Audio> LoadAudio(Connection& connection,
                                         const pages::AudioRequest& request);

 private:
  // The address under `path` for `id`: `dealt` if that still works well, and otherwise a new one.
  // Empty if nothing serves pages.
  absl::StatusOr<std::string> AddressOf(Connection& connection, const char* path, int64_t id,
                                        absl::string_view dealt);
  absl::StatusOr<int64_t> IdIn(Connection& connection, absl::string_view ticket);
  absl::StatusOr<std::string> Key(Connection& connection);

  const ClipOptions options_;
  std::mutex mutex_;
  // Guarded by `mutex_`. Empty until it is first needed.
  std::string key_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_CLIPS_CLIP_ADDRESSES_H_
