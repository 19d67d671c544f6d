// Look-ups at the music services, remembered so that none is made twice.
#ifndef YEARWORM_SERVICES_DECK_FINDINGS_H_
#define YEARWORM_SERVICES_DECK_FINDINGS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/common/metrics.h"
#include "services/deck/lookup/song_lookup.h"
#include "services/deck/lru_cache.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Thread-safe. Calls block for as long as a music service takes. Years and preview sources are kept
// in PostgreSQL, for all replicas; preview URLs expire, and are kept in memory for a few minutes.
class Findings {
 public:
  // Without `options`, no music service is ever asked.
  Findings(std::optional<LookupOptions> options, Metrics& metrics);

  // Refuses with BAD_LOOKUP, or with LOOKUPS_OFF if the first song needs a service and none may be
  // asked. A service that does not answer is a `problem` of the finding.
  absl::StatusOr<v1::LookUpSongsResponse> LookUp(Connection& connection, const std::string& app,
                                                 const v1::LookUpSongsRequest& request);

  // Fails with LOOKUP_UNAVAILABLE if the services have not answered by `deadline`.
  absl::StatusOr<v1::ResolvePreviewResponse> ResolvePreview(Connection& connection, v1::Song song,
                                                            absl::Time deadline);

  // Makes running and later look-ups fail at once.
  void Stop();

 private:
  absl::StatusOr<v1::SongFinding> Ask(Connection& connection, const std::string& app,
                                      const v1::Song& song);

  std::optional<SongLookup> services_;
  // By the song's hash and preview source, and a period of time after which nobody asks.
  LruCache<std::string, Preview> preview_urls_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_FINDINGS_H_
