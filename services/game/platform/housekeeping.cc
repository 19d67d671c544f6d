#include "services/game/platform/housekeeping.h"

#include <string>

#include "api/refusal.h"
#include "services/common/app_store.h"
#include "services/game/postgres/event_statements.h"

namespace yearworm::game {
namespace {

// Empties game.recent_notes, one replica at a time. Gives whether many are left.
constexpr char kSortOutNotes[] = R"(
  WITH moved AS (
    DELETE FROM game.recent_notes AS notes WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM game.recent_notes
      WHERE (SELECT pg_try_advisory_xact_lock(hashtext('yearworm recent notes'))) LIMIT 10000))
    RETURNING commit_time, notes
  ), entries AS (SELECT commit_time, entry.* FROM moved, game.entries_of(notes) AS entry),
  used AS (
    INSERT INTO game.usage AS total
    SELECT app, day, sum(starts), sum(players), sum(moves), sum(bytes) FROM entries WHERE app <> ''
    GROUP BY app, day
    ON CONFLICT (app, day) DO UPDATE SET
      matches_started = total.matches_started + excluded.matches_started,
      players = total.players + excluded.players,
      moves = total.moves + excluded.moves,
      stored_bytes = total.stored_bytes + excluded.stored_bytes
  ), noted AS (
    INSERT INTO game.deck_notes (notes)
    SELECT string_agg(deck_notes, '' ORDER BY place) FROM (
      SELECT deck_notes, row_number() OVER (ORDER BY commit_time) AS place FROM entries
      WHERE deck_notes <> '') some_notes
    GROUP BY place / 1000 ORDER BY place / 1000)
  SELECT count(*) = 10000 FROM moved)";

// Joins the oldest notes into a batch, unless one is still waiting, and gives that batch. One
// replica at a time.
constexpr char kTakeDeckNotes[] = R"(
  WITH waiting AS (
    SELECT number, batch_id, notes FROM (SELECT * FROM game.deck_notes ORDER BY number LIMIT 1) first
    WHERE batch_id IS NOT NULL
  ), taken AS (
    DELETE FROM game.deck_notes WHERE batch_id IS NULL AND number = ANY (ARRAY(
      SELECT number FROM (
        SELECT number, sum(length(notes)) OVER (ORDER BY number) - length(notes) AS bytes_before
        FROM game.deck_notes ORDER BY number LIMIT 5000) oldest
      WHERE bytes_before < 250000 AND NOT EXISTS (TABLE waiting)
        AND (SELECT pg_try_advisory_xact_lock(hashtext('yearworm deck notes')))))
    RETURNING number, notes
  ), made AS (
    INSERT INTO game.deck_notes
    SELECT min(number), hashtextextended(gen_random_uuid()::text, 0), string_agg(notes, '' ORDER BY number)
    FROM taken HAVING count(*) > 0 RETURNING *)
  SELECT *, )" YEARWORM_VOUCH " FROM (TABLE waiting UNION ALL TABLE made) batch";

constexpr char kReleaseHeldNotes[] = R"(
  WITH released AS (
    DELETE FROM game.held_notes WHERE event_id = ANY (ARRAY(
      SELECT event_id FROM game.held_notes AS held
      WHERE NOT EXISTS (SELECT FROM game.matches WHERE match_id = held.match_id AND end_time IS NULL OFFSET 0)
      LIMIT 1000 FOR UPDATE SKIP LOCKED))
    RETURNING notes)
  INSERT INTO game.deck_notes (notes) TABLE released)";

// The matches' groups are found by them, so those lose their songs in the same statement.
constexpr char kClearMatches[] = R"(
  WITH listed AS (
    DELETE FROM game.matches WHERE match_id = ANY (ARRAY(
      SELECT match_id FROM game.matches WHERE app = $1 LIMIT 50 FOR UPDATE SKIP LOCKED))
    RETURNING match_id, group_id),
    rows AS (DELETE FROM game.log WHERE match_id = ANY (ARRAY(SELECT match_id FROM listed))),
    recent AS (DELETE FROM game.recent_songs WHERE group_id = ANY (ARRAY(SELECT group_id FROM listed))),
    earlier AS (DELETE FROM game.earlier_songs WHERE group_id = ANY (ARRAY(SELECT group_id FROM listed)))
  SELECT array_agg(match_id), EXISTS (SELECT FROM game.matches WHERE app = $1) FROM listed)";

constexpr char kClearTheRest[] = R"(
  WITH ranked AS (
    DELETE FROM game.standings WHERE ctid = ANY (ARRAY(
      SELECT ctid FROM game.standings WHERE app = $1 LIMIT 1000)) RETURNING 1),
    kept AS (
      DELETE FROM game.kept_groups WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM game.kept_groups WHERE app = $1 LIMIT 100)) RETURNING group_id),
    recent AS (DELETE FROM game.recent_songs WHERE group_id = ANY (ARRAY(TABLE kept))),
    earlier AS (DELETE FROM game.earlier_songs WHERE group_id = ANY (ARRAY(TABLE kept))),
    told AS (
      DELETE FROM game.events WHERE event_id = ANY (ARRAY(
        SELECT event_id FROM game.events WHERE app = $1 AND position IS NOT NULL
        UNION ALL SELECT event_id FROM game.events WHERE app = $1 AND position IS NULL LIMIT 1000))
      RETURNING event_id),
    named AS (DELETE FROM game.event_names WHERE event_id = ANY (ARRAY(TABLE told))),
    feed AS (DELETE FROM game.feeds WHERE app = $1 AND NOT EXISTS (TABLE told)),
    hook AS (DELETE FROM game.webhooks WHERE app = $1),
    lately AS (SELECT FROM game.recent_notes WHERE $1 = ANY (apps)),
    used AS (DELETE FROM game.usage WHERE app = $1 RETURNING 1)
  SELECT EXISTS (TABLE ranked) OR EXISTS (TABLE kept) OR EXISTS (TABLE told) OR EXISTS (TABLE lately)
    OR EXISTS (TABLE used))";

absl::StatusOr<bool> SortOutNotes(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kSortOutNotes));
  return rows.Bool(0, 0);
}

absl::StatusOr<bool> ClearSomeOfApp(Connection& connection, const std::string& app) {
  ASSIGN_OR_RETURN(const Rows matches, connection.Query(kClearMatches, {app}));
  if (!matches.IsNull(0, 0)) {
    // The first could not see a move that was committing meanwhile.
    RETURN_IF_ERROR(connection
                        .Query("DELETE FROM game.log WHERE match_id = ANY ($1::uuid[])",
                               {std::string(matches.Text(0, 0))})
                        .status());
  }
  if (matches.Bool(0, 1)) return true;
  ASSIGN_OR_RETURN(const Rows rest, connection.Query(kClearTheRest, {app}));
  return rest.Bool(0, 0);
}

// Gives whether the batch was so large that more may be waiting.
absl::StatusOr<bool> PassOnDeckNotes(Connection& connection, const Housekeeping& housekeeping) {
  RETURN_IF_ERROR(connection.Query(kReleaseHeldNotes).status());
  ASSIGN_OR_RETURN(const Rows batch, connection.Query(kTakeDeckNotes));
  if (batch.empty()) return false;
  deck::v1::RecordPlaysRequest request;
  // Damaged notes must not hold up all that follow.
  if (request.ParseFromString(batch.Bytes(0, 2))) {
    request.set_batch_id(batch.Int(0, 1));
    RETURN_IF_ERROR(housekeeping.record_plays(request));
  }
  RETURN_IF_ERROR(connection
                      .Query("DELETE FROM game.deck_notes WHERE number = $1 AND batch_id = $2",
                             {std::string(batch.Text(0, 0)), std::string(batch.Text(0, 1))})
                      .status());
  return request.figures_size() + request.reports_size() >= 5000 ||
         request.ByteSizeLong() >= 250'000;
}

}  // namespace

absl::Duration Housekeeping::operator()(Connection& connection) const {
  bool has_more = false;
  for (const absl::StatusOr<bool>& step :
       {SortOutNotes(connection), ExpireEvents(connection, keep_events),
        ClearDeletedApp(connection, "game", ClearSomeOfApp), PassOnDeckNotes(connection, *this)}) {
    has_more |= step.value_or(false);
  }
  return has_more ? absl::Milliseconds(5) : absl::Seconds(1);
}

}  // namespace yearworm::game
