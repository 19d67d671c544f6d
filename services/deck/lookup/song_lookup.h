// Asks MusicBrainz, Deezer and iTunes for a song's original year and a preview of it.
#ifndef YEARWORM_SERVICES_DECK_LOOKUP_SONG_LOOKUP_H_
#define YEARWORM_SERVICES_DECK_LOOKUP_SONG_LOOKUP_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"
#include "services/deck/lookup/pacer.h"
#include "yearworm/deck/v1/song.pb.h"

namespace yearworm::deck {

struct MusicServiceOptions {
  // Scheme, host and port. Empty: the service is never asked.
  std::string base_url;
  // The least time between two calls. Pauses after a throttled call are multiples of it.
  absl::Duration interval;
};

struct LookupOptions {
  MusicServiceOptions musicbrainz{"https://musicbrainz.org", absl::Milliseconds(1100)};
  MusicServiceOptions deezer{"https://api.deezer.com", absl::Milliseconds(125)};
  MusicServiceOptions itunes{"https://itunes.apple.com", absl::Milliseconds(3200)};
  // The iTunes store to search.
  std::string country = "US";
  // Deezer allows its previews only for private use, and Apple only for promoting its store. So an
  // operator has to ask for either.
  bool deezer_previews = false;
  bool itunes_previews = false;
  // An e-mail address or a URL at which the services can reach the operator. May be empty.
  std::string contact;
  // The longest that one HTTP call may take.
  absl::Duration call_timeout = absl::Seconds(8);
  // Told of each HTTP call, on the thread that made it. `service` is "musicbrainz", "deezer" or
  // "itunes"; `result` is "ok", "throttled" or "failed". May be empty.
  std::function<void(absl::string_view service, absl::string_view result)> on_call;
};

struct SongFindings {
  // The year of the first release, whatever year the song was given. 0: not found.
  int year = 0;
  // The service that gave the year.
  std::string year_source;
  // "deezer:ID" or "itunes:ID". Empty: not found.
  std::string preview_source;
  // Unset: Deezer does not say.
  std::optional<bool> explicit_lyrics;
  // Empty if every service that was needed answered: only then may the findings be cached, under
  // the song's DuplicateKey. Otherwise a sentence that says which did not, and why.
  std::string problem;
};

struct Preview {
  // Good for at least kPreviewUrlLifetime. Empty: no service has a preview of the song.
  std::string url;
  // Where it came from, as "deezer:ID" or "itunes:ID".
  std::string source;
};

inline constexpr absl::Duration kPreviewUrlLifetime = absl::Minutes(10);

// Thread-safe. Calls block, and all threads share each service's pace, so make one for the process.
// Keeps no cache. Never takes a cover, a karaoke version or another artist for the song.
class SongLookup {
 public:
  explicit SongLookup(LookupOptions options);
  // No call may be running.
  ~SongLookup();

  // Usually takes a second or two, and returns by the deadline; allow 30 seconds, to sit out
  // throttling. UNAVAILABLE with LOOKUP_UNAVAILABLE if nothing was found and a service did not
  // answer.
  absl::StatusOr<SongFindings> LookUp(const v1::Song& song, const Patience& patience);

  // Tries the song's preview source, and then a search by name. Returns by the deadline, and fails
  // as LookUp does. Gets a service's next turn ahead of any waiting LookUp.
  absl::StatusOr<Preview> ResolvePreview(const v1::Song& song, Patience patience);

  // Makes running and later calls fail at once, for shutting down.
  void Stop();

 private:
  struct Services;
  std::unique_ptr<Services> services_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_LOOKUP_SONG_LOOKUP_H_
