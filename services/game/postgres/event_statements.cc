#include "services/game/postgres/event_statements.h"

#include <map>
#include <utility>

#include "absl/strings/str_cat.h"
#include "services/common/batcher.h"

namespace yearworm::game {
namespace {

// The lock on the feed's row makes positions appear in their order. Whoever has waited for it may
// find some events numbered already. That leaves positions unused, which no reader notices.
constexpr char kNumberEvents[] = R"(
  WITH waiting AS MATERIALIZED (
    SELECT event_id, row_number() OVER (ORDER BY arrival) AS number FROM (
      SELECT event_id, arrival FROM game.events WHERE app = $1 AND position IS NULL
      ORDER BY arrival LIMIT 2000) oldest
  ), feed AS (
    INSERT INTO game.feeds SELECT $1, count(*) FROM waiting HAVING count(*) > 0
    ON CONFLICT (app) DO UPDATE SET last_position = feeds.last_position + excluded.last_position
    RETURNING last_position - (SELECT count(*) FROM waiting) AS before
  )
  UPDATE game.events SET position = (TABLE feed) + number,
    next_try = (SELECT now() FROM game.webhooks WHERE app = $1)
  FROM waiting
  WHERE events.event_id = waiting.event_id AND coalesce(position, 0) = 0 AND EXISTS (TABLE feed))";

// There is always a row, so that it can tell of a bad cursor, and vouch for that.
constexpr char kReadEvents[] = R"(
  SELECT position, event_id, event, $2 BETWEEN 1 AND expired - 1,
    $2 > expired AND NOT EXISTS (
      SELECT FROM game.events WHERE event_id = $3 AND app = $1 AND position + 0 = $2),
    )" YEARWORM_VOUCH R"(
  FROM (SELECT coalesce((SELECT expired_through FROM game.feeds WHERE app = $1), 0) AS expired) feed
  LEFT JOIN LATERAL (
    SELECT position, event_id, event, sum(bytes) OVER (ORDER BY position) - bytes AS bytes_before
    FROM game.events WHERE app = $1 AND position > greatest($2::bigint, expired)
    ORDER BY position LIMIT $4) page ON bytes_before < $5
  ORDER BY position)";

constexpr char kHasEvents[] = R"(
  SELECT EXISTS (SELECT FROM game.events WHERE app = name AND position IS NULL)
    OR EXISTS (SELECT FROM game.events WHERE app = name AND position > after)
  FROM unnest($1::text[], $2::bigint[]) WITH ORDINALITY AS asked (name, after, number)
  ORDER BY number)";

constexpr char kAddReport[] = R"(
  WITH told AS (
    INSERT INTO game.events (event_id, app, bytes, event)
    SELECT $1, $2, length($3::bytea), $3 WHERE $2 <> '' ON CONFLICT DO NOTHING RETURNING 1
  ), noted AS (INSERT INTO game.deck_notes (notes) SELECT $4::bytea WHERE $5 = ''),
  held AS (
    INSERT INTO game.held_notes SELECT $1, nullif($5, '')::uuid, $4::bytea WHERE $5 <> '' ON CONFLICT DO NOTHING)
  SELECT count(*) FROM told)";

// These two vouch, since finding nothing may rest on a deletion that is not durable yet.
constexpr char kEraseNamesOfMatch[] = R"(
  WITH erased AS (DELETE FROM game.event_names WHERE match_id = $1 RETURNING 1)
  SELECT count(*), )" YEARWORM_VOUCH " FROM erased";

// With it goes the name of a team that bore theirs.
constexpr char kEraseNamesOfPerson[] = R"(
  WITH erased AS (
    DELETE FROM game.event_names WHERE (event_id, name) IN (
      SELECT event_id, name FROM game.event_names WHERE app = $1 AND person_id = $2 AND person_id <> '')
    RETURNING 1)
  SELECT count(*), )" YEARWORM_VOUCH " FROM erased";

// One replica at a time, since two would lock the feeds in different orders.
constexpr char kExpireEvents[] = R"(
  WITH gone AS (
    DELETE FROM game.events WHERE event_id = ANY (ARRAY(
      SELECT event_id FROM game.events
      WHERE commit_time < now() - $1::interval AND position IS NOT NULL AND next_try IS NULL
        AND (SELECT pg_try_advisory_xact_lock(hashtext('yearworm events')))
      ORDER BY commit_time LIMIT 1000))
    RETURNING event_id, app, position
  ), unnamed AS (
    DELETE FROM game.event_names WHERE event_id = ANY (ARRAY(SELECT event_id FROM gone)))
  UPDATE game.feeds SET expired_through = greatest(expired_through, last)
  FROM (SELECT app, max(position) AS last FROM gone GROUP BY app) expired WHERE feeds.app = expired.app
  RETURNING 1)";

constexpr BatchLimits kWaitingReaders = {.size = 1024, .in_flight = 1, .places = 1 << 16};
using FeedPlace = std::pair<std::string, int64_t>;

std::string AsBigint(uint64_t id) { return absl::StrCat(static_cast<int64_t>(id)); }

absl::StatusOr<bool> CountsAny(const absl::StatusOr<Rows>& rows) {
  RETURN_IF_ERROR(rows.status());
  return rows->Int(0, 0) > 0;
}

absl::StatusOr<std::vector<v1::AppEvent>> SelectEvents(Connection& connection,
                                                       const std::string& app, Cursor after,
                                                       int limit) {
  RETURN_IF_ERROR(NumberEvents(connection, app));
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kReadEvents, {app, absl::StrCat(after.position), AsBigint(after.event_id),
                                     absl::StrCat(limit), absl::StrCat(EventFeed::kPageBytes)}));
  if (rows.Bool(0, 3)) {
    return Refusal(REASON_EVENTS_EXPIRED,
                   "Events after that cursor are no longer kept. Read from the oldest, without a "
                   "cursor, and find the matches before it with FindMatches.");
  }
  if (rows.Bool(0, 4)) return BadCursor();
  if (rows.IsNull(0, 0)) return std::vector<v1::AppEvent>();
  return EventsIn(connection, rows);
}

absl::StatusOr<std::vector<absl::StatusOr<bool>>> SelectWhoHasEvents(
    Connection& connection, const std::vector<FeedPlace>& places) {
  ArrayParameter apps(kSqlText), positions(kSqlBigint);
  for (const auto& [app, position] : places) {
    apps.Add(app);
    positions.Add(position);
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kHasEvents, {apps.Finish(), positions.Finish()}));
  std::vector<absl::StatusOr<bool>> answers(rows.size());
  for (int row = 0; row < rows.size(); ++row) answers[row] = rows.Bool(row, 0);
  return answers;
}

class PostgresFeed final : public EventFeed {
 public:
  PostgresFeed(StatementPool& look_ups, StatementPool& pool)
      : waiting_(look_ups.Batching<FeedPlace, bool>("feeds", kWaitingReaders, SelectWhoHasEvents)),
        pool_(pool) {}

  void ReadEvents(const std::string& owner, const std::string& app, Cursor after, int limit,
                  Done<std::vector<v1::AppEvent>> done) override {
    pool_.Run(owner, std::move(done), SelectEvents, app, after, limit);
  }

  void HasEventsAfter(const std::string& owner, const std::string& app, int64_t position,
                      Done<bool> done) override {
    waiting_.Ask(owner, {app, position}, std::move(done));
  }

  void AddReport(const std::string& owner, NewReport report, Done<bool> done) override {
    pool_.Run(owner, std::move(done), [report = std::move(report)](Connection& connection) {
      return CountsAny(
          connection.Query(kAddReport, {AsBigint(report.event.id), report.app,
                                        BytesParameter(report.event.event.SerializeAsString()),
                                        BytesParameter(report.deck_notes),
                                        report.is_held ? report.event.event.match_id() : ""}));
    });
  }

  void EraseNames(const std::string& owner, NamesToErase names, Done<bool> done) override {
    pool_.Run(owner, std::move(done), [names = std::move(names)](Connection& connection) {
      return CountsAny(names.match_id.empty()
                           ? connection.Query(kEraseNamesOfPerson, {names.app, names.person_id})
                           : connection.Query(kEraseNamesOfMatch, {names.match_id}));
    });
  }

 private:
  Batcher<FeedPlace, bool> waiting_;
  StatementPool& pool_;
};

}  // namespace

std::unique_ptr<EventFeed> MakeEventFeed(StatementPool& look_ups, StatementPool& pool) {
  return std::make_unique<PostgresFeed>(look_ups, pool);
}

absl::Status NumberEvents(Connection& connection, const std::string& app) {
  return connection.Query(kNumberEvents, {app}).status();
}

absl::StatusOr<std::vector<v1::AppEvent>> EventsIn(Connection& connection, const Rows& rows) {
  std::vector<v1::AppEvent> events(rows.size());
  std::vector<int64_t> with_names;
  for (int row = 0; row < rows.size(); ++row) {
    if (!events[row].ParseFromString(rows.Bytes(row, 2))) {
      return Refusal(REASON_DATABASE_ERROR, "An event in the database cannot be read.");
    }
    events[row].set_cursor(
        Cursor{rows.Int(row, 0), static_cast<uint64_t>(rows.Int(row, 1))}.Text());
    if (events[row].has_results()) with_names.push_back(rows.Int(row, 1));
  }
  if (with_names.empty()) return events;

  ASSIGN_OR_RETURN(
      const Rows names,
      connection.Query("SELECT event_id, player_id, name, person_id FROM game.event_names "
                       "WHERE event_id = ANY ($1::bigint[])",
                       {ArrayOf(kSqlBigint, with_names)}));
  std::map<std::pair<int64_t, int64_t>, int> places;
  for (int row = 0; row < names.size(); ++row) places[{names.Int(row, 0), names.Int(row, 1)}] = row;
  for (int row = 0; row < rows.size(); ++row) {
    ForEachParticipant(events[row], [&](v1::Participant& one, bool is_team) {
      const auto found = places.find({rows.Int(row, 1), one.player_id()});
      one.set_erased(found == places.end());
      if (one.erased()) return;
      one.set_name(std::string(names.Text(found->second, 2)));
      if (!is_team) one.set_person_id(std::string(names.Text(found->second, 3)));
    });
  }
  return events;
}

absl::StatusOr<bool> ExpireEvents(Connection& connection, absl::Duration keep) {
  ASSIGN_OR_RETURN(const Rows feeds, connection.Query(kExpireEvents, {IntervalParameter(keep)}));
  return !feeds.empty();
}

}  // namespace yearworm::game
