// How long a revision is kept. The deck service does not know which matches are running, so each
// deal takes a lease on its revisions. One that is no longer current expires when `keep` has passed
// since both its retirement and its last deal. An app's revision that was never dealt can only be
// needed for paging, and expires after an hour at most.
//
// So that deals stay reads, a deal is put on record only if the last on record is older than a
// thirtieth of `keep`. Expiry waits that much longer.
//
// Any function can fail as Connection::Query does.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_LEASES_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_LEASES_H_

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/common/database.h"
#include "services/common/statement_parts.h"

namespace yearworm::deck {

inline constexpr absl::Duration kDefaultRevisionKeep = absl::Hours(30 * 24);

// Puts a deal on record where that is due. Gives those of `ids` that there is no revision for,
// which may not be durable yet.
absl::StatusOr<std::vector<int64_t>> RenewLeases(Connection& connection,
                                                 const std::vector<int64_t>& ids,
                                                 absl::Duration keep);

// The condition that a row of deck.all_revisions has expired.
std::string HasExpired(absl::Duration keep, Parameters& parameters);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_LEASES_H_
