#include "services/game/postgres/removal_statements.h"

#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/common/statement_parts.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/write_statements.h"

namespace yearworm::game {
namespace {

// $0 is the new rows, $1 the match, $2 the salt, and $3 a query that has a row if it may go ahead.
constexpr char kRewrite[] = R"(
  WITH unchanged AS MATERIALIZED (
    SELECT FROM $0, game.log, game.matches
    WHERE matches.match_id = $1 AND log.match_id = $1 AND log.version = new.version
      AND )" YEARWORM_FINGERPRINT R"( = new.fingerprint
    ORDER BY log.version FOR UPDATE OF log
  ), allowed AS ($3), replaced AS (
    UPDATE game.log SET outcome = new.outcome, fingerprint = hashint8extended(log.fingerprint, $2),
      request_digest = CASE WHEN drops_digest <> 0 THEN 0 ELSE request_digest END
    FROM $0 WHERE log.match_id = $1 AND log.version = new.version AND EXISTS (TABLE allowed)))";

// The rest of the last commit. $0 is the match, $1 the salt, and $2 the version before the notice.
constexpr char kForget[] = R"(, salted AS (
    UPDATE game.matches SET salt = $1, salted_through = $2
    WHERE match_id = $0 AND EXISTS (TABLE allowed)
  ), dropped AS (
    DELETE FROM game.checkpoints WHERE match_id = $0 AND EXISTS (TABLE allowed)
  ), unlisted AS (
    DELETE FROM game.people WHERE match_id = $0 AND person_id = ANY ($3) AND EXISTS (TABLE allowed)
  ), unnamed AS (
    DELETE FROM game.event_names WHERE match_id = $0 AND player_id = ANY ($6) AND EXISTS (TABLE allowed)
  ), unranked AS (
    DELETE FROM game.standings
    WHERE group_id = $4 AND player_key = ANY ($5) AND EXISTS (TABLE allowed)))";

// A commit may have to wait for the match's row of game.matches, and never for its log. So counting
// the log's rows makes those, which may be many, go first. $2 is a group to look at in any case.
// It vouches, since finding nothing to delete may rest on a deletion that is not durable yet.
constexpr char kDelete[] = R"(
  WITH rows AS (DELETE FROM game.log WHERE match_id = $1 RETURNING 1),
    listing AS (
      DELETE FROM game.matches WHERE match_id = $1 AND (SELECT count(*) FROM rows) >= 0
      RETURNING app, group_id, group_name, CASE WHEN group_name = '' THEN group_id END AS id),
    kept AS (
      INSERT INTO game.kept_groups SELECT app, group_id FROM listing
      WHERE app > '' AND group_name > '' AND group_id IS NOT NULL ON CONFLICT DO NOTHING),
    unused AS MATERIALIZED (
      SELECT id FROM (SELECT coalesce((SELECT id FROM listing), nullif($2, '')::uuid) AS id) secret
      WHERE NOT EXISTS (SELECT FROM game.matches WHERE group_id = id AND match_id <> $1 OFFSET 0)),
    recent AS (DELETE FROM game.recent_songs WHERE group_id = (TABLE unused)),
    earlier AS (DELETE FROM game.earlier_songs WHERE group_id = (TABLE unused)),
    standings AS (DELETE FROM game.standings WHERE group_id = (TABLE unused))
  SELECT count(*), min(id::text), )" YEARWORM_VOUCH " FROM listing";

}  // namespace

absl::StatusOr<bool> RewriteRows(Connection& connection, const Rewrite& rewrite) {
  InputRows rows{{"version", kSqlInt},
                 {"fingerprint", kSqlBigint},
                 {"outcome", kSqlBytea},
                 {"drops_digest", kSqlInt}};
  for (const Rewrite::Replacement& row : rewrite.rows) {
    rows.Add(row.version, row.fingerprint, row.outcome.SerializeAsString(),
             row.drops_digest ? 1 : 0);
  }
  Parameters parameters;
  const std::string input = rows.As("new", parameters);
  const std::string match = parameters.Add(rewrite.match_id, "uuid");
  const std::string salt = parameters.Add(static_cast<int64_t>(rewrite.salt), "bigint");
  const std::string unchanged =
      "(SELECT count(*) FROM unchanged) = " + parameters.Add(std::ssize(rewrite.rows), "int");
  const std::optional<Append>& notice = rewrite.notice;
  std::string sql = absl::Substitute(
      kRewrite, input, match, salt,
      notice ? ConditionalInsert(*notice, unchanged, parameters) : "SELECT WHERE " + unchanged);
  if (notice) {
    const std::string version = parameters.Add(notice->after.version, "int");
    const std::string people = parameters.Add(ArrayOf(kSqlText, rewrite.person_ids), "text[]");
    const std::string group = parameters.Add(rewrite.group_id, "uuid");
    const std::string keys = parameters.Add(ArrayOf(kSqlText, rewrite.standing_keys), "text[]");
    const std::string players = parameters.Add(ArrayOf(kSqlInt, rewrite.player_ids), "int[]");
    sql += absl::Substitute(kForget, match, salt, version, people, group, keys, players);
  }
  sql += " SELECT 1 FROM allowed";
  ASSIGN_OR_RETURN(const Rows allowed, connection.Query(sql.c_str(), parameters.values));
  return !allowed.empty();
}

absl::StatusOr<bool> DeleteRows(Connection& connection, const std::string& match_id) {
  ASSIGN_OR_RETURN(const Rows deleted, connection.Query(kDelete, {match_id, ""}));
  // The first could not see what was committing meanwhile: a move, or the deletion of the only
  // other match of the group.
  RETURN_IF_ERROR(connection.Query(kDelete, {match_id, std::string(deleted.Text(0, 1))}).status());
  return deleted.Int(0, 0) > 0;
}

}  // namespace yearworm::game
