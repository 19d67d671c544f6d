#include "services/deck/postgres/leases.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

constexpr int kRenewalsPerKeep = 30;
constexpr absl::Duration kUndealtKeep = absl::Hours(1);

absl::StatusOr<bool> RecordDeal(Connection& connection, int64_t revision_id) {
  constexpr char kRecord[] =
      "UPDATE deck.all_revisions SET deal_time = now() WHERE revision_id = $1 RETURNING 1";
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kRecord, {absl::StrCat(revision_id)}));
  return !rows.empty();
}

}  // namespace

absl::StatusOr<bool> RenewLease(Connection& connection, int64_t revision_id, absl::Duration keep) {
  // A current revision will retire later than this deal, so it only matters that it was dealt.
  constexpr char kIsDue[] = R"(
    SELECT CASE WHEN retire_time IS NULL THEN app <> '' AND deal_time IS NULL
                ELSE coalesce(deal_time < now() - $2::interval, true) END
    FROM deck.all_revisions WHERE revision_id = $1)";
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kIsDue, {absl::StrCat(revision_id),
                                             IntervalParameter(keep / kRenewalsPerKeep)}));
  if (rows.empty() || !rows.Bool(0, 0)) return !rows.empty();
  return RecordDeal(connection, revision_id);
}

absl::StatusOr<std::vector<int64_t>> LockExpiredRevisions(Connection& connection,
                                                          absl::Duration keep, int limit) {
  constexpr char kExpired[] = R"(
    SELECT revision_id FROM deck.all_revisions
    WHERE retire_time < now() - $1::interval
      AND (app <> '' AND deal_time IS NULL
           OR retire_time < now() - $2::interval
              AND coalesce(deal_time < now() - $3::interval, true))
    LIMIT $4 FOR UPDATE SKIP LOCKED)";
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kExpired,
                       {IntervalParameter(std::min(keep, kUndealtKeep)), IntervalParameter(keep),
                        IntervalParameter(keep + keep / kRenewalsPerKeep), absl::StrCat(limit)}));
  std::vector<int64_t> ids(rows.size());
  for (int row = 0; row < rows.size(); ++row) ids[row] = rows.Int(row, 0);
  return ids;
}

}  // namespace yearworm::deck
