// Speaks to MusicBrainz, Deezer or iTunes, at its pace and with its ways of saying no.
#ifndef YEARWORM_SERVICES_DECK_LOOKUP_MUSIC_SERVICE_H_
#define YEARWORM_SERVICES_DECK_LOOKUP_MUSIC_SERVICE_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/deck/lookup/pacer.h"
#include "services/deck/lookup/recording.h"
#include "services/deck/lookup/song_lookup.h"

namespace yearworm::deck {

struct SearchResults {
  std::vector<Recording> recordings;
  // How many the service has in all, if it says.
  int64_t total = 0;
};

struct SearchPage {
  // Keeps to the recordings that first came out before this year. 0: all.
  int before_year = 0;
  // How many results to pass over.
  int offset = 0;
};

// Thread-safe. A service that is switched off finds nothing. Failure, which never means "not
// found", is UNAVAILABLE with a sentence that names the service.
class MusicService {
 public:
  enum class Kind { kMusicBrainz, kDeezer, kItunes };

  // Borrows the options.
  MusicService(Kind kind, const LookupOptions& options);

  // As in a preview source and in the metrics.
  absl::string_view name() const;

  // By name, though Deezer is first asked for the ISRC. Only MusicBrainz takes a `page`.
  absl::StatusOr<SearchResults> Search(const v1::Song& song, const Patience& patience,
                                       SearchPage page = {});
  // Finds nothing for a song without an ISRC, or at iTunes.
  absl::StatusOr<SearchResults> SearchByIsrc(const v1::Song& song, const Patience& patience);
  // One track of Deezer's or iTunes's, with a fresh preview URL; none if it is gone.
  absl::StatusOr<SearchResults> Fetch(absl::string_view id, const Patience& patience);

  void Stop() { pacer_.Stop(); }

 private:
  absl::StatusOr<SearchResults> Call(const std::string& target, const Patience& patience);

  const Kind kind_;
  const LookupOptions& options_;
  const MusicServiceOptions& own_options_;
  Pacer pacer_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_LOOKUP_MUSIC_SERVICE_H_
