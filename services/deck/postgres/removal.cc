#include "services/deck/postgres/removal.h"

#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/common/statement_parts.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/leases.h"
#include "services/deck/postgres/publishing.h"
#include "services/deck/postgres/reports.h"

namespace yearworm::deck {
namespace {

// Every statement here locks retired revisions, then unswept lineages, then songs and clips that no
// revision has, and then usage. A change to a deck locks usage first, and then none of the others.
// So none waits for another that waits for it.

// $0 is a condition, and $1 how to lock.
constexpr char kDropRevisions[] = R"(
  WITH gone AS (
    DELETE FROM deck.all_revisions WHERE revision_id = ANY (ARRAY(
      SELECT revision_id FROM deck.all_revisions WHERE $0 LIMIT 500 $1))
    RETURNING lineage_id, app, deck_key
  ), noted AS (
    INSERT INTO deck.unswept_lineages SELECT DISTINCT ON (lineage_id) * FROM gone
    ON CONFLICT (lineage_id) DO UPDATE SET next_position = 0 RETURNING 1
  ), refunded AS (
    UPDATE deck.app_usage SET revisions = revisions - freed.count
    FROM (SELECT app, count(*) FROM gone WHERE (SELECT count(*) FROM noted) > 0 GROUP BY app) freed
    WHERE app_usage.app = freed.app)
  SELECT count(*) FROM gone)";

constexpr char kDropDrafts[] = R"(
  WITH gone AS (DELETE FROM deck.drafts WHERE $0 RETURNING lineage_id, app, deck_key)
  INSERT INTO deck.unswept_lineages SELECT * FROM gone)";

// That there is none may be news of another's sweep, so there is always a row to vouch with.
constexpr char kFindUnswept[] = R"(
  SELECT found.*, )" YEARWORM_VOUCH R"( FROM (SELECT) AS always LEFT JOIN (
    SELECT lineage_id, next_position, xmin FROM deck.unswept_lineages WHERE $0 LIMIT 1) found ON true)";

// Deletes the songs and clips that no revision has from one slice of the lineage $1, from the
// position $2 on. An edit keeps only songs of the current revision, so it never brings one of these
// back. If the lineage's row has changed since it was read, more revisions may have gone than this
// statement sees, and it does nothing.
//
// width_bucket() counts the numbers up to its first argument, by a binary search. A clip is
// hundreds of pieces, so a slice with many clips takes several runs.
constexpr char kSweep[] = R"(
  WITH lineage AS MATERIALIZED (
    SELECT app FROM deck.unswept_lineages WHERE lineage_id = $1 AND xmin = $3::xid FOR UPDATE
  ), kept AS MATERIALIZED (
    SELECT ARRAY(SELECT number FROM deck.all_revisions WHERE lineage_id = $1 ORDER BY number)
  ), old_songs AS (
    DELETE FROM deck.songs
    WHERE EXISTS (TABLE lineage) AND lineage_id = $1 AND position >= $2 AND position < $2 + 10000
      AND width_bucket(added_in - 1, (TABLE kept)) = width_bucket(removed_in - 1, (TABLE kept))
    RETURNING length(song) AS bytes
  ), old_clips AS (
    DELETE FROM deck.clips WHERE EXISTS (TABLE lineage) AND clip_id = ANY (ARRAY(
      SELECT clip_id FROM deck.clips
      WHERE lineage_id = $1 AND position >= $2 AND position < $2 + 10000
        AND width_bucket(added_in - 1, (TABLE kept)) = width_bucket(removed_in - 1, (TABLE kept))
      LIMIT 50))
    RETURNING length(audio) AS bytes
  ), swept AS MATERIALIZED (
    SELECT app, (SELECT count(*) FROM old_songs) AS count,
      (SELECT coalesce(sum(bytes), 0) FROM (TABLE old_songs UNION ALL TABLE old_clips) old) AS size,
      CASE WHEN (SELECT count(*) FROM old_clips) = 50 THEN $2 ELSE
        (SELECT min(position) FROM deck.songs WHERE lineage_id = $1 AND position >= $2 + 10000)
      END AS next
    FROM lineage
  ), advanced AS (
    UPDATE deck.unswept_lineages SET next_position = next FROM swept
    WHERE lineage_id = $1 AND next IS NOT NULL
  ), finished AS (
    DELETE FROM deck.unswept_lineages USING swept WHERE lineage_id = $1 AND next IS NULL
  ), refunded AS (
    UPDATE deck.app_usage SET songs = songs - count, bytes = bytes - size FROM swept
    WHERE app_usage.app = swept.app)
  SELECT coalesce(sum(count), 0) FROM swept)";

constexpr char kFindDeckOfApp[] = R"(
  SELECT coalesce(deck_key, '') FROM deck.all_revisions WHERE app = $1
  UNION ALL SELECT coalesce(deck_key, '') FROM deck.unswept_lineages WHERE app = $1
  UNION ALL SELECT deck_key FROM deck.drafts WHERE app = $1 LIMIT 1)";

constexpr char kForgetApp[] = R"(
  WITH reports AS (DELETE FROM deck.reports WHERE app = $1),
    figures AS (DELETE FROM deck.song_figures WHERE app = $1)
  DELETE FROM deck.app_usage WHERE app = $1)";

// A condition on one of the tables above, with its parameters.
struct Choice {
  absl::StatusOr<Rows> Run(Connection& connection, const char* sql, const char* lock = "") const {
    return connection.Query(absl::Substitute(sql, condition, lock).c_str(), parameters);
  }

  std::string condition;
  std::vector<Parameter> parameters;
};

// Gives the number of songs that went. Nothing if no chosen lineage is left to sweep.
absl::StatusOr<std::optional<int64_t>> SweepSlice(Connection& connection, const Choice& lineages) {
  ASSIGN_OR_RETURN(const Rows found, lineages.Run(connection, kFindUnswept));
  if (found.IsNull(0, 0)) return std::nullopt;
  const auto text = [&](int column) { return std::string(found.Text(0, column)); };
  ASSIGN_OR_RETURN(const Rows swept, connection.Query(kSweep, {text(0), text(1), text(2)}));
  return swept.Int(0, 0);
}

// Removes the chosen drafts, and all that is left to sweep of such lineages. Gives whether there
// was any.
absl::StatusOr<bool> SweepAll(Connection& connection, const Choice& lineages) {
  RETURN_IF_ERROR(lineages.Run(connection, kDropDrafts).status());
  for (bool any = false;; any = true) {
    ASSIGN_OR_RETURN(const std::optional<int64_t> swept, SweepSlice(connection, lineages));
    if (!swept) return any;
  }
}

// Removes all that the chosen decks have stored, once they are deleted, and gives whether there was
// any.
absl::StatusOr<bool> Purge(Connection& connection, const Choice& deck) {
  const Choice retired{deck.condition + " AND retire_time IS NOT NULL ORDER BY revision_id",
                       deck.parameters};
  for (bool any = false;; any = true) {
    ASSIGN_OR_RETURN(const Rows dropped, retired.Run(connection, kDropRevisions, "FOR UPDATE"));
    if (dropped.Int(0, 0) > 0) continue;
    ASSIGN_OR_RETURN(const bool swept, SweepAll(connection, deck));
    return any || swept;
  }
}

}  // namespace

absl::Status DeleteDeck(Connection& connection, const std::string& app,
                        const v1::DeleteDeckRequest& request) {
  ASSIGN_OR_RETURN(const bool existed, Unpublish(connection, app, request.deck()));
  RETURN_IF_ERROR(DeleteReportsAndFigures(connection, app, request.deck()));
  bool purged = false;
  if (request.purge()) {
    ASSIGN_OR_RETURN(
        purged, Purge(connection, {"app = $1 AND deck_key = $2", {app, NameKey(request.deck())}}));
  }
  if (existed || purged) return absl::OkStatus();
  // This gives the refusal, unless the owner has made such a deck just now.
  RETURN_IF_ERROR(OwnRevisionId(connection, app, request.deck()).status());
  return DeckNotFound(request.deck());
}

absl::StatusOr<bool> ClearSomeOfApp(Connection& connection, const std::string& app) {
  // One deck at a time, so that the service can stop in between.
  ASSIGN_OR_RETURN(const Rows found, connection.Query(kFindDeckOfApp, {app}));
  if (found.empty()) {
    RETURN_IF_ERROR(connection.Query(kForgetApp, {app}).status());
    return false;
  }
  const Choice deck{"app = $1 AND coalesce(deck_key, '') = $2",
                    {app, std::string(found.Text(0, 0))}};
  RETURN_IF_ERROR(
      connection
          .Query("DELETE FROM deck.all_decks WHERE app = $1 AND name_key = $2", deck.parameters)
          .status());
  RETURN_IF_ERROR(Purge(connection, deck).status());
  return true;
}

absl::Status DiscardDraft(Connection& connection, int64_t lineage_id) {
  return SweepAll(connection, {"lineage_id = $1", {absl::StrCat(lineage_id)}}).status();
}

absl::StatusOr<std::optional<Usage>> CollectBatch(Connection& connection, absl::Duration keep) {
  // Songs first: dropping more revisions would start their lineage's sweep again.
  RETURN_IF_ERROR(
      (Choice{"touch_time < now() - interval '1 minute'"}.Run(connection, kDropDrafts).status()));
  ASSIGN_OR_RETURN(const std::optional<int64_t> songs, SweepSlice(connection, {"true"}));
  if (songs) return Usage{.songs = *songs};
  // Two replicas would lock the usage of several apps in different orders, so one does it at a
  // time.
  Parameters parameters;
  const std::string expired =
      HasExpired(keep, parameters) +
      " AND (SELECT pg_try_advisory_xact_lock(hashtext('yearworm deck collector')))";
  ASSIGN_OR_RETURN(const Rows dropped, (Choice{expired, parameters.values}.Run(
                                           connection, kDropRevisions, "FOR UPDATE SKIP LOCKED")));
  if (dropped.Int(0, 0) == 0) return std::nullopt;
  return Usage{.revisions = dropped.Int(0, 0)};
}

}  // namespace yearworm::deck
