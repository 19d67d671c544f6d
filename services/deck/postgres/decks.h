// Decks and their revisions in PostgreSQL. Any function can fail as Connection::Query does.
//
// What these functions tell, a refusal included, is as durable as the operator has configured: see
// YEARWORM_VOUCH. A revision's songs are stored with it, so whoever has loaded a revision may read
// them without waiting again.
//
// An `app` sees its own decks, and the shared ones whose names those leave free. The empty `app`
// owns the shared decks, and sees no others. What is not seen is refused as if it did not exist.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_DECKS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_DECKS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "services/common/database.h"
#include "services/deck/revision.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Creates or updates the schema `deck`. Replicas may do so at the same time.
absl::Status MigrateDecks(Connection& connection);

// The statement with which DatabaseProbe finds out whether the disk has room.
std::string TrialWrite();

// Refuses with BAD_DECK_NAME unless a new deck may be called so.
absl::Status CheckDeckName(absl::string_view name);

// The form in which names are compared. Empty for one that no deck can have.
std::string NameKey(absl::string_view name);

// The deck that `app` sees under this name now. Refuses with DECK_NOT_FOUND.
absl::StatusOr<v1::Deck> FindDeck(Connection& connection, const std::string& app,
                                  absl::string_view name);

struct CurrentRevision {
  int64_t id;
  bool shared;
};

// The same, but only its revision, which is quicker.
absl::StatusOr<CurrentRevision> FindCurrentRevision(Connection& connection, const std::string& app,
                                                    absl::string_view name);

// The same for many, in one statement. Unset for each that is not there.
absl::StatusOr<std::vector<std::optional<CurrentRevision>>> FindCurrentRevisions(
    Connection& connection, const google::protobuf::RepeatedPtrField<v1::DeckOfApp>& decks);

absl::Status DeckNotFound(absl::string_view name);

// FindCurrentRevision() for reading or changing songs: refuses an app with ADMIN_ONLY if the deck
// is shared.
absl::StatusOr<int64_t> OwnRevisionId(Connection& connection, const std::string& app,
                                      absl::string_view name);

// A revision of any owner. Refuses with REVISION_NOT_FOUND.
absl::StatusOr<Revision> LoadRevision(Connection& connection, int64_t revision_id);

// The same for many, in one statement.
absl::StatusOr<std::vector<Revision>> LoadRevisions(Connection& connection,
                                                    const std::vector<int64_t>& ids);

// Refuses with REVISION_NOT_FOUND unless `app` sees the revision.
absl::Status CheckVisible(const Revision& revision, const std::string& app);

// The same, and with ADMIN_ONLY unless `app` owns it.
absl::Status CheckOwned(const Revision& revision, const std::string& app);

absl::StatusOr<v1::ListDecksResponse> ListDecks(Connection& connection, const std::string& app,
                                                const v1::ListDecksRequest& request);
// For the operator: the decks of all apps.
absl::StatusOr<v1::ListDecksResponse> ListDecksOfApps(Connection& connection,
                                                      const v1::ListDecksRequest& request);

int64_t NewRevisionId();

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_DECKS_H_
