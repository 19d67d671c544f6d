// Reads the names of revisions' songs.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_NAMES_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_NAMES_H_

#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "services/deck/deal/deck_names.h"
#include "services/deck/revision.h"

namespace yearworm::deck {

// One for each revision, in order. Refuses with REVISION_NOT_FOUND, and can fail as
// Connection::Query does.
absl::StatusOr<std::vector<DeckNames>> LoadNames(Connection& connection,
                                                 const std::vector<Revision>& revisions);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_NAMES_H_
