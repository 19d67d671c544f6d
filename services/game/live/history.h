// Earlier versions of a match, rebuilt from its log. Each function blocks on its connection.
#ifndef YEARWORM_SERVICES_GAME_LIVE_HISTORY_H_
#define YEARWORM_SERVICES_GAME_LIVE_HISTORY_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/game/live/publication.h"

namespace yearworm::game {

// The update of one version, with its view.
absl::StatusOr<v1::Update> ReadUpdate(Connection& connection, const std::string& match_id,
                                      int version);

// A stretch of updates that a watcher has missed.
struct Backlog {
  // The fingerprints at the stretch's two ends. That of version 0 is 0.
  uint64_t fingerprint_before = 0;
  uint64_t last_fingerprint = 0;
  std::vector<Encoded> updates;
};

// The updates with versions in (after, through].
absl::StatusOr<Backlog> ReadBacklog(Connection& connection, const std::string& match_id, int after,
                                    int through, bool with_views);

// The refusal for a log that has changed course, or gone, in the middle of a call.
absl::Status HistoryChanged();

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LIVE_HISTORY_H_
