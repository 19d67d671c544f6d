// Takes decks, revisions and songs out of PostgreSQL. Any function can fail as Connection::Query
// does.
//
// A revision always goes before its songs. So whoever has read songs, and then finds their revision
// still there, has missed none.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_REMOVAL_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_REMOVAL_H_

#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/deck/postgres/usage.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Deletes a deck of `app`. Its revisions stay until they expire, unless it is purged. Refuses with
// DECK_NOT_FOUND if there is nothing to remove, or with ADMIN_ONLY if only a shared deck has the
// name. A purge takes several commits. After a failure, another one does the rest.
absl::Status DeleteDeck(Connection& connection, const std::string& app,
                        const v1::DeleteDeckRequest& request);

// For ClearDeletedApp().
absl::StatusOr<bool> ClearSomeOfApp(Connection& connection, const std::string& app);

// Removes the songs of an import that was given up. See AddToDraft().
absl::Status DiscardDraft(Connection& connection, int64_t lineage_id);

// Removes one batch of expired revisions, or of songs that no revision has any more, and tells what
// went. Nothing if there is no more to do.
absl::StatusOr<std::optional<Usage>> CollectBatch(Connection& connection, absl::Duration keep);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_REMOVAL_H_
