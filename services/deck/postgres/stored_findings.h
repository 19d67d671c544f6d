// What the music services said of songs, kept in PostgreSQL for all replicas. Either function can
// fail as Connection::Query does.
//
// Each app has findings of its own, and the empty `app` is the operator. Otherwise a quick answer
// would tell one app which songs another has.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_STORED_FINDINGS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_STORED_FINDINGS_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Nothing if the song was never looked up, or was not fully found and that was over 30 days ago.
// With `with_lyrics`, a finding from before the lyrics were asked about does not count.
absl::StatusOr<std::optional<v1::SongFinding>> RecallFinding(Connection& connection,
                                                             const std::string& app,
                                                             const v1::Song& song,
                                                             bool with_lyrics);

absl::Status RememberFinding(Connection& connection, const std::string& app, const v1::Song& song,
                             const v1::SongFinding& finding);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_STORED_FINDINGS_H_
