#include "services/deck/postgres/removal.h"

#include <cstdint>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/leases.h"

// Every transaction here locks revisions, then unswept lineages, then songs and clips, and then
// an app's usage. So none waits for another that waits for it.
namespace yearworm::deck {
namespace {

constexpr int kRevisionsPerBatch = 500;
constexpr int kPositionsPerSweep = 10'000;

// Deletes the songs and clips that no revision has from one slice of a lineage, and adds them to
// `freed`. Gives the first position of the next slice, if there is one. An edit keeps only songs of
// the current revision, so it never brings one of these back.
absl::StatusOr<std::optional<int64_t>> SweepSlice(Connection& connection, int64_t lineage_id,
                                                  int64_t first, Usage& freed) {
  // width_bucket() counts the numbers up to its first argument, by a binary search.
  constexpr char kSweep[] = R"(
    WITH kept AS MATERIALIZED (
      SELECT ARRAY(SELECT number FROM deck.all_revisions WHERE lineage_id = $1 ORDER BY number)),
    gone AS (
      DELETE FROM deck.songs
      WHERE lineage_id = $1 AND position >= $2 AND position < $3
        AND width_bucket(added_in - 1, (TABLE kept)) = width_bucket(removed_in - 1, (TABLE kept))
      RETURNING length(song) AS bytes)
    SELECT count(*), coalesce(sum(bytes), 0),
           (SELECT min(position) FROM deck.songs WHERE lineage_id = $1 AND position >= $3)
    FROM gone)";
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kSweep, {absl::StrCat(lineage_id), absl::StrCat(first),
                                             absl::StrCat(first + kPositionsPerSweep)}));
  freed += {.songs = rows.Int(0, 0), .bytes = rows.Int(0, 1)};
  ASSIGN_OR_RETURN(const Usage clips,
                   SweepClips(connection, lineage_id, first, first + kPositionsPerSweep));
  freed += clips;
  if (rows.IsNull(0, 2)) return std::nullopt;
  return rows.Int(0, 2);
}

// Removes all that is stored under the name of a deck that has been deleted.
absl::Status Purge(Connection& connection, const std::vector<Parameter>& app_and_key,
                   Usage& freed) {
  constexpr char kRevisions[] = R"(
    DELETE FROM deck.all_revisions WHERE revision_id = ANY(ARRAY(
      SELECT revision_id FROM deck.all_revisions WHERE app = $1 AND deck_key = $2
      LIMIT 5000 FOR UPDATE))
    RETURNING lineage_id)";
  constexpr char kUnswept[] =
      "DELETE FROM deck.unswept_lineages WHERE app = $1 AND deck_key = $2 RETURNING lineage_id";
  absl::flat_hash_set<int64_t> lineages;
  while (true) {
    ASSIGN_OR_RETURN(const Rows revisions, connection.Query(kRevisions, app_and_key));
    if (revisions.empty()) break;
    freed.revisions += revisions.size();
    for (int row = 0; row < revisions.size(); ++row) lineages.insert(revisions.Int(row, 0));
  }
  ASSIGN_OR_RETURN(const Rows unswept, connection.Query(kUnswept, app_and_key));
  for (int row = 0; row < unswept.size(); ++row) lineages.insert(unswept.Int(row, 0));
  for (const int64_t lineage_id : lineages) {
    for (std::optional<int64_t> next = 0; next;) {
      ASSIGN_OR_RETURN(next, SweepSlice(connection, lineage_id, *next, freed));
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::optional<Usage>> DropExpiredRevisions(Connection& connection,
                                                          absl::Duration keep) {
  constexpr char kDrop[] = R"(
    WITH gone AS (
      DELETE FROM deck.all_revisions WHERE revision_id = ANY($1::bigint[])
      RETURNING lineage_id, app, deck_key),
    noted AS (
      INSERT INTO deck.unswept_lineages SELECT DISTINCT ON (lineage_id) * FROM gone
      ON CONFLICT (lineage_id) DO UPDATE SET next_position = 0)
    SELECT app, count(*) FROM gone GROUP BY app)";
  ASSIGN_OR_RETURN(const std::vector<int64_t> ids,
                   LockExpiredRevisions(connection, keep, kRevisionsPerBatch));
  if (ids.empty()) return std::nullopt;
  ASSIGN_OR_RETURN(const Rows apps, connection.Query(kDrop, {ArrayOf(kSqlBigint, ids)}));
  for (int row = 0; row < apps.size(); ++row) {
    RETURN_IF_ERROR(
        Refund(connection, std::string{apps.Text(row, 0)}, {.revisions = apps.Int(row, 1)}));
  }
  return Usage{.revisions = static_cast<int64_t>(ids.size())};
}

absl::StatusOr<std::optional<Usage>> SweepNextSlice(Connection& connection) {
  constexpr char kNext[] = R"(
    SELECT lineage_id, app, next_position FROM deck.unswept_lineages
    LIMIT 1 FOR UPDATE SKIP LOCKED)";
  constexpr char kAdvance[] =
      "UPDATE deck.unswept_lineages SET next_position = $2 WHERE lineage_id = $1";
  constexpr char kFinish[] = "DELETE FROM deck.unswept_lineages WHERE lineage_id = $1";
  ASSIGN_OR_RETURN(const Rows lineage, connection.Query(kNext));
  if (lineage.empty()) return std::nullopt;
  Usage freed;
  ASSIGN_OR_RETURN(const std::optional<int64_t> next,
                   SweepSlice(connection, lineage.Int(0, 0), lineage.Int(0, 2), freed));
  const std::string id{lineage.Text(0, 0)};
  RETURN_IF_ERROR(next ? connection.Query(kAdvance, {id, absl::StrCat(*next)}).status()
                       : connection.Query(kFinish, {id}).status());
  RETURN_IF_ERROR(Refund(connection, std::string{lineage.Text(0, 1)}, freed));
  return freed;
}

}  // namespace

absl::Status DeleteDeck(Connection& connection, const std::string& app,
                        const v1::DeleteDeckRequest& request) {
  constexpr char kDelete[] =
      "DELETE FROM deck.all_decks WHERE app = $1 AND name_key = $2 RETURNING 1";
  const std::vector<Parameter> app_and_key = {app, NameKey(request.deck())};
  return ChangeDeck(connection, app, request.deck(), [&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Rows deleted, connection.Query(kDelete, app_and_key));
    Usage freed{.decks = deleted.size()};
    if (request.purge()) RETURN_IF_ERROR(Purge(connection, app_and_key, freed));
    if (freed.decks + freed.revisions + freed.songs > 0) return Refund(connection, app, freed);
    // The owner has no such deck, so this gives the refusal.
    return OwnRevisionId(connection, app, request.deck()).status();
  });
}

absl::StatusOr<std::optional<Usage>> CollectBatch(Connection& connection, absl::Duration keep) {
  constexpr char kTurn[] = "SELECT pg_try_advisory_xact_lock(hashtext('yearworm deck collector'))";
  std::optional<Usage> freed;
  RETURN_IF_ERROR(connection.InTransaction([&]() -> absl::Status {
    ASSIGN_OR_RETURN(const Rows turn, connection.Query(kTurn));
    if (!turn.Bool(0, 0)) return absl::OkStatus();
    // Songs first: dropping more revisions would start their lineage's sweep again.
    ASSIGN_OR_RETURN(freed, SweepNextSlice(connection));
    if (freed) return absl::OkStatus();
    ASSIGN_OR_RETURN(freed, DropExpiredRevisions(connection, keep));
    return absl::OkStatus();
  }));
  return freed;
}

}  // namespace yearworm::deck
