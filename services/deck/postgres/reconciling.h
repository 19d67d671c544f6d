// Adds to an imported playlist what the server knows already.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_RECONCILING_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_RECONCILING_H_

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "services/common/database.h"
#include "services/deck/import/importer.h"
#include "services/deck/revision.h"

namespace yearworm::deck {

// The songs get the corrections of the revision that they replace, if one is given, and its
// explicit marks where the file has none. Years that are still doubtful are then settled by the
// other decks, as far as they can be. The report is brought up to date. Can fail as
// Connection::Query does.
absl::Status Reconcile(Connection& connection, const std::string& app, absl::string_view deck,
                       const std::optional<Revision>& replaced, ImportedPlaylist& playlist);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_RECONCILING_H_
