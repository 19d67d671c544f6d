#include "services/deck/postgres/leases.h"

#include <algorithm>

#include "absl/strings/substitute.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

constexpr int kRenewalsPerKeep = 30;
constexpr absl::Duration kUndealtKeep = absl::Hours(1);

}  // namespace

absl::StatusOr<std::vector<int64_t>> RenewLeases(Connection& connection,
                                                 const std::vector<int64_t>& ids,
                                                 absl::Duration keep) {
  // A current revision will retire later than this deal, so it only matters that it was dealt.
  constexpr char kIsDue[] = R"(
    SELECT revision_id, CASE WHEN retire_time IS NULL THEN app <> '' AND deal_time IS NULL
                             ELSE coalesce(deal_time < now() - $2::interval, true) END
    FROM deck.all_revisions WHERE revision_id = ANY ($1::bigint[]))";
  // In order, against deadlocks.
  constexpr char kRecord[] = R"(
    UPDATE deck.all_revisions SET deal_time = now() WHERE revision_id = ANY (ARRAY(
      SELECT revision_id FROM deck.all_revisions WHERE revision_id = ANY ($1::bigint[])
      ORDER BY revision_id FOR NO KEY UPDATE))
    RETURNING revision_id)";
  std::vector<int64_t> gone = ids;
  std::vector<int64_t> due;
  if (ids.empty()) return gone;
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kIsDue, {ArrayOf(kSqlBigint, ids),
                                             IntervalParameter(keep / kRenewalsPerKeep)}));
  for (int row = 0; row < rows.size(); ++row) {
    rows.Bool(row, 1) ? due.push_back(rows.Int(row, 0)) : void(std::erase(gone, rows.Int(row, 0)));
  }
  if (due.empty()) return gone;
  ASSIGN_OR_RETURN(const Rows recorded, connection.Query(kRecord, {ArrayOf(kSqlBigint, due)}));
  for (int row = 0; row < recorded.size(); ++row) std::erase(gone, recorded.Int(row, 0));
  return gone;
}

std::string HasExpired(absl::Duration keep, Parameters& parameters) {
  const auto ago = [&](absl::Duration time) {
    return "now() - " + parameters.Add(IntervalParameter(time), "interval");
  };
  const std::string undealt = ago(std::min(keep, kUndealtKeep));
  const std::string retired = ago(keep);
  return absl::Substitute(R"(retire_time < $0 AND (app <> '' AND deal_time IS NULL
                               OR retire_time < $1 AND coalesce(deal_time < $2, true)))",
                          undealt, retired, ago(keep + keep / kRenewalsPerKeep));
}

}  // namespace yearworm::deck
