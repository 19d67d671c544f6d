#include "services/game/postgres/group_statements.h"

#include <algorithm>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/common/statement_parts.h"

namespace yearworm::game {
namespace {

constexpr int kMaxRecentRows = 128;

constexpr char kSelectSongs[] = R"(
  SELECT (SELECT songs FROM game.earlier_songs WHERE group_id = $1),
    string_agg(songs, '' ORDER BY number), count(*), array_agg(number)
  FROM game.recent_songs WHERE group_id = $1)";

// Replaces the recent rows $2 with the earlier songs $3. If one of those rows has gone, then
// another replica has done that already, or the songs were deleted.
constexpr char kFoldSongs[] = R"(
  WITH held AS MATERIALIZED (
    SELECT FROM game.recent_songs WHERE group_id = $1 AND number = ANY ($2::bigint[])
    ORDER BY number FOR UPDATE SKIP LOCKED
  ), folded AS (
    DELETE FROM game.recent_songs WHERE group_id = $1 AND number = ANY ($2)
      AND (SELECT count(*) FROM held) = cardinality($2)
    RETURNING 1)
  INSERT INTO game.earlier_songs SELECT $1, $3 WHERE EXISTS (TABLE folded)
  ON CONFLICT (group_id) DO UPDATE SET songs = excluded.songs)";

// The deletions vouch, since finding nothing may rest on a deletion that is not durable yet.
constexpr char kDeleteSongs[] = R"(
  WITH recent AS (DELETE FROM game.recent_songs WHERE group_id = $1 RETURNING 1),
    earlier AS (DELETE FROM game.earlier_songs WHERE group_id = $1 RETURNING 1)
  SELECT count(*), )" YEARWORM_VOUCH " FROM (TABLE recent UNION ALL TABLE earlier) deleted";

// In these two, $0 is a condition from InScope(). A match that ends may have to wait for a
// standing, and all other moves behind it, so only a few are deleted at once.
constexpr char kDeleteStandings[] = R"(
  WITH deleted AS (
    DELETE FROM game.standings WHERE (group_id, player_key) IN (
      SELECT * FROM (SELECT group_id, player_key FROM game.standings WHERE $0 LIMIT 1000) few
      ORDER BY 1, 2)
    RETURNING 1)
  SELECT count(*), )" YEARWORM_VOUCH " FROM deleted";

constexpr char kSelectStandings[] = R"(
  SELECT name, person_id, group_name, matches, wins, placements, right_placements, guesses,
    right_guesses, challenges, challenges_won, )" YEARWORM_VOUCH R"(
  FROM game.standings WHERE $0 ORDER BY -wins, matches, player_key, group_id OFFSET $1 LIMIT $2)";

std::string InScope(const Scope& scope, Parameters& parameters) {
  std::vector<std::string> conditions;
  if (!scope.group_id.empty()) {
    conditions.push_back("group_id = " + parameters.Add(scope.group_id, "uuid"));
  }
  if (!scope.person_id.empty()) {
    conditions.push_back("app = " + parameters.Add(scope.app, "text"));
    conditions.push_back("person_id = " + parameters.Add(scope.person_id, "text"));
  }
  return absl::StrJoin(conditions, " AND ");
}

// A memory that is damaged counts as empty, since it must not keep a group from playing.
stored::HeardSongs ParseSongs(const Rows& rows) {
  stored::HeardSongs songs;
  stored::HeardSongs recent;
  const bool parsed =
      songs.ParseFromString(rows.Bytes(0, 0)) && recent.ParseFromString(rows.Bytes(0, 1));
  songs.MergeFrom(recent);
  if (!parsed || songs.keys_size() != songs.song_ids_size()) {
    songs.Clear();
  }
  return songs;
}

// The last mention of each song, for as many songs as a group remembers.
stored::HeardSongs WithoutRepeats(const stored::HeardSongs& songs) {
  stored::HeardSongs kept;
  absl::flat_hash_set<uint64_t> seen;
  for (int i = songs.keys_size() - 1; i >= 0 && kept.keys_size() < GroupRecords::kMaxHeardSongs;
       --i) {
    if (!seen.insert(songs.keys(i)).second) continue;
    kept.add_keys(songs.keys(i));
    kept.add_song_ids(songs.song_ids(i));
  }
  std::reverse(kept.mutable_keys()->begin(), kept.mutable_keys()->end());
  std::reverse(kept.mutable_song_ids()->begin(), kept.mutable_song_ids()->end());
  return kept;
}

// Now and then it also moves the group's recent songs to its earlier ones.
absl::StatusOr<stored::HeardSongs> SelectHeardSongs(Connection& connection,
                                                    const std::string& group_id) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kSelectSongs, {group_id}));
  if (rows.Int(0, 2) < kMaxRecentRows) return ParseSongs(rows);
  stored::HeardSongs songs = WithoutRepeats(ParseSongs(rows));
  RETURN_IF_ERROR(connection
                      .Query(kFoldSongs, {group_id, std::string(rows.Text(0, 3)),
                                          BytesParameter(songs.SerializeAsString())})
                      .status());
  return songs;
}

absl::StatusOr<bool> DeleteSongsOfGroup(Connection& connection, const std::string& group_id) {
  ASSIGN_OR_RETURN(const Rows deleted, connection.Query(kDeleteSongs, {group_id}));
  // The first could not see the row of a fold that was committing meanwhile.
  ASSIGN_OR_RETURN(const Rows folded, connection.Query(kDeleteSongs, {group_id}));
  return deleted.Int(0, 0) + folded.Int(0, 0) > 0;
}

absl::StatusOr<std::vector<v1::Standing>> SelectStandings(Connection& connection,
                                                          const Scope& scope, int skip, int limit) {
  Parameters parameters;
  const std::string where = InScope(scope, parameters);
  const std::string offset = parameters.Add(absl::StrCat(skip), "int");
  const std::string sql =
      absl::Substitute(kSelectStandings, where, offset, parameters.Add(absl::StrCat(limit), "int"));
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(sql.c_str(), parameters.values));
  std::vector<v1::Standing> standings(rows.size());
  for (int i = 0; i < rows.size(); ++i) {
    v1::Standing& standing = standings[i];
    standing.set_name(std::string{rows.Text(i, 0)});
    standing.set_person_id(std::string{rows.Text(i, 1)});
    standing.set_group(std::string{rows.Text(i, 2)});
    standing.set_matches(rows.Int(i, 3));
    standing.set_wins(rows.Int(i, 4));
    standing.set_placements(rows.Int(i, 5));
    standing.set_right_placements(rows.Int(i, 6));
    standing.set_guesses(rows.Int(i, 7));
    standing.set_right_guesses(rows.Int(i, 8));
    standing.set_challenges(rows.Int(i, 9));
    standing.set_challenges_won(rows.Int(i, 10));
  }
  return standings;
}

absl::StatusOr<bool> DeleteStandingsOf(Connection& connection, const Scope& scope) {
  Parameters parameters;
  const std::string sql = absl::Substitute(kDeleteStandings, InScope(scope, parameters));
  for (bool any = false;; any = true) {
    ASSIGN_OR_RETURN(const Rows deleted, connection.Query(sql.c_str(), parameters.values));
    if (deleted.Int(0, 0) == 0) return any;
  }
}

class PostgresGroups final : public GroupRecords {
 public:
  explicit PostgresGroups(StatementPool& pool) : pool_(pool) {}

  void ReadHeardSongs(const std::string& owner, const std::string& group_id,
                      Done<stored::HeardSongs> done) override {
    pool_.Run(owner, std::move(done), SelectHeardSongs, group_id);
  }
  void ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                     Done<std::vector<v1::Standing>> done) override {
    pool_.Run(owner, std::move(done), SelectStandings, scope, skip, limit);
  }
  void DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                        Done<bool> done) override {
    pool_.Run(owner, std::move(done), DeleteSongsOfGroup, group_id);
  }
  void DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) override {
    pool_.Run(owner, std::move(done), DeleteStandingsOf, scope);
  }

 private:
  StatementPool& pool_;
};

}  // namespace

std::unique_ptr<GroupRecords> MakeGroupRecords(StatementPool& pool) {
  return std::make_unique<PostgresGroups>(pool);
}

}  // namespace yearworm::game
