// Deals hands from decks, and keeps in memory what that needs.
#ifndef YEARWORM_SERVICES_DECK_DEAL_DEALER_H_
#define YEARWORM_SERVICES_DECK_DEAL_DEALER_H_

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/common/metrics.h"
#include "services/deck/clips/clip_addresses.h"
#include "services/deck/deal/selection.h"
#include "services/deck/deal/unheard_first.h"
#include "services/deck/lru_cache.h"
#include "services/deck/revision.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Refuses with BAD_DEAL.
absl::StatusOr<v1::CheckDecksResponse> CheckDecks(Connection& connection,
                                                  const v1::CheckDecksRequest& request);

// Thread-safe. Each deal asks the database for its decks' revisions, or whether those that it names
// are still there. Everything cached belongs to a revision, which never changes, whose id is random
// and so never reused, and which was durable when it was loaded. A deal reads the names in
// each revision, once. A filter, a mix or a history also reads a catalogue of each, once. Each of
// these steps is one statement, however many decks there are.
class Dealer {
 public:
  // postgres/leases.h says what `revision_keep` means.
  Dealer(absl::Duration revision_keep, std::shared_ptr<ClipAddresses> clips, Metrics& metrics);

  // Refuses with BAD_DEAL, BAD_FILTER, DECK_NOT_FOUND or REVISION_NOT_FOUND, and with UNAVAILABLE
  // if the shuffle's version is newer than this replica.
  absl::StatusOr<v1::DealResponse> Deal(Connection& connection, const v1::DealRequest& request);

  absl::StatusOr<v1::GetDeckResponse> Describe(Connection& connection, const std::string& app,
                                               absl::string_view name);

 private:
  using Revisions = std::vector<std::shared_ptr<const Revision>>;

  // Both take a lease on the revisions.
  absl::StatusOr<Revisions> NamedRevisions(Connection& connection, const v1::DealRequest& request);
  absl::StatusOr<Revisions> PinnedRevisions(Connection& connection, const v1::DealRequest& request);
  // As RenewLeases(), but none is gone if the database is out of reach: running matches then go on
  // with what is cached.
  absl::StatusOr<std::vector<int64_t>> RenewIfReachable(Connection& connection,
                                                        const std::vector<int64_t>& ids);
  // Loads those that are `gone` anew, which gives the refusal once their removal is durable.
  absl::StatusOr<Revisions> CachedRevisions(Connection& connection, const std::vector<int64_t>& ids,
                                            const std::vector<int64_t>& gone = {});
  absl::StatusOr<std::vector<std::shared_ptr<const Catalogue>>> CataloguesOf(
      Connection& connection, const Revisions& revisions);
  absl::StatusOr<std::vector<std::shared_ptr<const DeckNames>>> NamesOf(Connection& connection,
                                                                        const Revisions& revisions);
  absl::StatusOr<std::shared_ptr<const Selection>> SelectionOf(Connection& connection,
                                                               const Revisions& revisions,
                                                               const Filter& filter, int version);
  // In the order of `selection`, which is null for all of one revision.
  absl::StatusOr<std::shared_ptr<const std::vector<SongIdentity>>> IdentitiesOf(
      Connection& connection, const Revisions& revisions, const Filter& filter, int version,
      const Selection* selection);
  absl::Status AddLookalikes(Connection& connection, const Revisions& revisions, bool with_typos,
                             v1::DealResponse& response);
  absl::Status AddSongs(Connection& connection, const Revisions& revisions,
                        const std::vector<Pick>& hand, v1::DealResponse& response);

  const absl::Duration revision_keep_;
  const std::shared_ptr<ClipAddresses> clips_;
  // Whether the last renewal found the database out of reach, and how many are under way.
  std::atomic<bool> in_outage_ = false;
  std::atomic<int> renewals_ = 0;
  LruCache<int64_t, Revision> revisions_;
  LruCache<int64_t, Catalogue> catalogues_;
  LruCache<int64_t, DeckNames> names_;
  LruCache<std::string, Selection> selections_;
  LruCache<std::string, std::vector<SongIdentity>> identities_;
  // What Describe() tells of a revision, without the deck.
  LruCache<int64_t, v1::GetDeckResponse> summaries_;
  // Serialised, by revision and position.
  LruCache<std::pair<int64_t, int>, std::string> songs_;
  // Serialised, by a hash of the revisions and by song id.
  LruCache<std::pair<int64_t, int64_t>, std::string> lookalikes_;
  prometheus::Counter& deals_;
  prometheus::Counter& songs_dealt_;
  prometheus::Counter& hits_;
  prometheus::Counter& misses_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DEAL_DEALER_H_
