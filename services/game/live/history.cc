#include "services/game/live/history.h"

#include "api/refusal.h"

namespace yearworm::game {
namespace {

absl::StatusOr<std::vector<Row>> ReadThrough(Connection& connection, const std::string& match_id,
                                             int version) {
  ASSIGN_OR_RETURN(std::vector<Row> rows, ReadRows(connection, match_id, 0, version));
  if (rows.size() != static_cast<size_t>(version)) return HistoryChanged();
  return rows;
}

}  // namespace

absl::StatusOr<v1::Update> ReadUpdate(Connection& connection, const std::string& match_id,
                                      int version) {
  ASSIGN_OR_RETURN(const std::vector<Row> rows, ReadThrough(connection, match_id, version));
  rules::State state;
  for (const Row& row : rows) rules::Apply(row.outcome, state);
  v1::Update update;
  FillUpdate(rows.back(), update);
  rules::FillView(state, *update.mutable_match());
  return update;
}

absl::StatusOr<Backlog> ReadBacklog(Connection& connection, const std::string& match_id, int after,
                                    int through, bool with_views) {
  ASSIGN_OR_RETURN(const std::vector<Row> rows, ReadThrough(connection, match_id, through));
  Backlog backlog{.last_fingerprint = rows.back().fingerprint};
  rules::State state;
  for (const Row& row : rows) {
    rules::Apply(row.outcome, state);
    if (row.version == after) backlog.fingerprint_before = row.fingerprint;
    if (row.version > after) backlog.updates.push_back(Publication(state, row).Encode(with_views));
  }
  return backlog;
}

absl::Status HistoryChanged() {
  return Refusal(absl::StatusCode::kUnavailable, "HISTORY_CHANGED",
                 "The stored match changed during the call. Try again.");
}

}  // namespace yearworm::game
