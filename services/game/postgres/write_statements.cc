#include "services/game/postgres/write_statements.h"

#include <algorithm>

#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "services/common/statement_parts.h"
#include "services/game/match/event_feed.h"
#include "services/game/postgres/log_statements.h"

namespace yearworm::game {
namespace {

// In each part, $0 stands for its input rows, which it knows as `new`.

// A row goes in only if the match's last row is the one that its commit follows.
constexpr char kAppend[] = R"(
  INSERT INTO game.log
    (match_id, version, fingerprint, request_key, request_digest, format, outcome)
  SELECT match_id, version, fingerprint, request_key, request_digest, format, outcome FROM $0
  WHERE coalesce((
    SELECT old.version = new.follows AND old.fingerprint = new.previous FROM game.log old
    WHERE old.match_id = new.match_id AND old.version >= new.follows
    ORDER BY old.version DESC LIMIT 1), follows = 0) $1 $2
  RETURNING match_id)";

// Two rows of one version can pass that check at the same moment, and then the primary key fails
// the later statement. This clause makes it pass over the row, but costs a fifth more for each.
// It cannot be used where a match has several rows, since it would let the later ones in.
constexpr char kPassOverRaces[] = "ON CONFLICT DO NOTHING";

// The lock makes an erasure either wait for this commit, and then find the rematch, or come first.
constexpr char kRequireBasis[] = R"(
  AND match_id NOT IN (
    SELECT match_id FROM $0 WHERE NOT EXISTS (
      SELECT FROM game.log JOIN game.matches USING (match_id)
      WHERE match_id = new.basis_id AND log.version = new.version
        AND )" YEARWORM_FINGERPRINT R"( = new.fingerprint FOR SHARE OF matches)))";

// The parts below follow kAppend, whose result they know as `added`.

constexpr char kAddListing[] = R"(, listed AS (
  INSERT INTO game.matches (match_id, join_code, app, group_id, group_name, creator, started, players)
  SELECT match_id, join_code, app, nullif(group_id, '')::uuid, group_name, creator, false, 0
  FROM $0 JOIN added USING (match_id)))";

// For a start, a latecomer or an end.
constexpr char kSummarise[] = R"(, summarised AS (
  UPDATE game.matches SET started = new.started <> 0, players = matches.players + new.players,
    end_reason = nullif(new.end_reason, 0), end_time = CASE WHEN new.end_reason <> 0 THEN now() END,
    creator = CASE WHEN new.end_reason = 0 THEN creator ELSE 0 END
  FROM $0 JOIN added USING (match_id) WHERE matches.match_id = new.match_id
), dropped AS (
  DELETE FROM game.checkpoints WHERE match_id = ANY (ARRAY(
    SELECT match_id FROM $0 JOIN added USING (match_id) WHERE end_reason <> 0))))";

constexpr char kAddEvents[] = R"(, told AS (
  INSERT INTO game.events (event_id, app, bytes, event)
  SELECT event_id, app, bytes, event FROM $0 JOIN added USING (match_id) ORDER BY place))";

constexpr char kAddNames[] = R"(, named AS (
  INSERT INTO game.event_names
  SELECT event_id, match_id, player_id, app, person_id, name FROM $0 JOIN added USING (match_id)))";

// Most commits have this part, so it only stores its input. $1 is the number of matches.
constexpr char kAddNotes[] = R"(, noted AS (
  INSERT INTO game.recent_notes
  SELECT $0, CASE WHEN count(*) < $1 THEN array_agg(match_id) END FROM added HAVING count(*) > 0))";

// With the row, so that no copy from before an erasure can store its names again. The lock passes
// over a match that is being deleted.
constexpr char kStoreCheckpoints[] = R"(, stored AS (
  INSERT INTO game.checkpoints (match_id, version, fingerprint, layout, state)
  SELECT match_id, version, fingerprint, layout, state FROM $0 JOIN added USING (match_id)
  WHERE EXISTS (SELECT FROM game.matches WHERE matches.match_id = new.match_id FOR KEY SHARE)
  ON CONFLICT (match_id) DO UPDATE SET version = excluded.version,
    fingerprint = excluded.fingerprint, layout = excluded.layout, state = excluded.state))";

constexpr char kChangeCode[] = R"(, retired AS (
  INSERT INTO game.earlier_codes SELECT join_code, match_id FROM game.matches
  WHERE match_id = ANY (ARRAY(SELECT match_id FROM $0 JOIN added USING (match_id)))
  ON CONFLICT (join_code) DO UPDATE SET match_id = excluded.match_id
), recoded AS (
  UPDATE game.matches SET join_code = new.join_code
  FROM $0 JOIN added USING (match_id) WHERE matches.match_id = new.match_id))";

constexpr char kAddPeople[] = R"(, seated AS (
  INSERT INTO game.people (app, person_id, match_id)
  SELECT app, person_id, match_id FROM $0 JOIN added USING (match_id)
  ON CONFLICT DO NOTHING))";

constexpr char kAddSongs[] = R"(, heard AS (
  INSERT INTO game.recent_songs (group_id, songs)
  SELECT group_id, songs FROM $0 JOIN added USING (match_id)))";

// Grouped, since two matches of one group can end in one batch, and sorted against deadlocks.
constexpr char kAddStandings[] = R"(, counted AS (
  INSERT INTO game.standings AS total
    (group_id, player_key, app, group_name, person_id, name, matches, wins, placements,
     right_placements, guesses, right_guesses, challenges, challenges_won)
  SELECT group_id, player_key, min(app), min(group_name), min(person_id), min(name), sum(matches),
    sum(wins), sum(placements), sum(right_placements), sum(guesses), sum(right_guesses),
    sum(challenges), sum(challenges_won)
  FROM $0 JOIN added USING (match_id)
  GROUP BY group_id, player_key ORDER BY group_id, player_key
  ON CONFLICT (group_id, player_key) DO UPDATE SET
    name = excluded.name,
    matches = total.matches + excluded.matches,
    wins = total.wins + excluded.wins,
    placements = total.placements + excluded.placements,
    right_placements = total.right_placements + excluded.right_placements,
    guesses = total.guesses + excluded.guesses,
    right_guesses = total.right_guesses + excluded.right_guesses,
    challenges = total.challenges + excluded.challenges,
    challenges_won = total.challenges_won + excluded.challenges_won))";

// One statement for a batch of rows. It has only the parts that the batch needs, which spares most
// batches the cost of setting up the others.
class Batch {
 public:
  void Add(const Append& append) {
    const std::string& id = append.after.match_id;
    AddRow(append.after, append.row);
    for (const Row& row : append.later_rows) AddRow(append.after, row);
    has_runs_ |= !append.later_rows.empty();
    if (const auto& basis = append.basis) {
      bases_.Add(id, basis->match_id, basis->version, basis->fingerprint);
    }
    if (const auto& listing = append.listing) {
      listings_.Add(id, listing->join_code, listing->app, listing->group_id, listing->group_name,
                    listing->creator);
    }
    const Activity& activity = append.activity;
    if (append.ends_match() || activity.starts_match || activity.players > 0) {
      summaries_.Add(id, append.started ? 1 : 0, activity.players, append.end_reason);
    }
    if (!append.app.empty() || !append.deck_notes.empty()) {
      notes_.Add(id, append.app, activity.starts_match ? 1 : 0, activity.players, activity.moves,
                 activity.bytes, append.deck_notes);
    }
    ++match_count_;
    for (const NewEvent& event : append.events) AddEvent(id, append.app, event);
    if (!append.new_join_code.empty()) codes_.Add(id, append.new_join_code);
    if (!append.checkpoint.empty()) {
      checkpoints_.Add(id, append.after.version, append.after.fingerprint, kCheckpointLayout,
                       append.checkpoint);
    }
    if (append.records) AddRecords(id, *append.records);
  }

  std::string AppendIf(absl::string_view condition, Parameters& parameters) const {
    return absl::Substitute(kAppend, rows_.As("new", parameters), condition, kPassOverRaces);
  }

  Statement Finish(bool expects_race) const {
    Parameters parameters;
    const auto part = [&](absl::string_view sql, const InputRows& input) {
      return input.empty() ? "" : absl::Substitute(sql, input.As("new", parameters));
    };
    const std::string rows = rows_.As("new", parameters);
    std::string sql = absl::Substitute(kAppend, rows, part(kRequireBasis, bases_),
                                       expects_race && !has_runs_ ? kPassOverRaces : "");
    std::string rest = part(kAddListing, listings_);
    rest += part(kSummarise, summaries_);
    rest += part(kAddEvents, events_);
    rest += part(kAddNames, names_);
    if (!notes_.empty()) {
      const std::string lists = notes_.AsArrays(parameters);
      rest += absl::Substitute(kAddNotes, lists, parameters.Add(match_count_, "int"));
    }
    rest += part(kStoreCheckpoints, checkpoints_);
    rest += part(kChangeCode, codes_);
    rest += part(kAddPeople, people_);
    rest += part(kAddSongs, songs_);
    rest += part(kAddStandings, standings_);
    if (has_runs_) {
      sql = absl::StrCat("WITH written AS (", sql, "), added AS (SELECT DISTINCT * FROM written)",
                         rest, " TABLE added");
    } else if (!rest.empty()) {
      sql = absl::StrCat("WITH added AS (", sql, ")", rest, " TABLE added");
    }
    return {std::move(sql), std::move(parameters.values)};
  }

 private:
  void AddRow(const Position& after, const Row& row) {
    rows_.Add(after.match_id, row.version, after.version, after.fingerprint, row.fingerprint,
              row.receipt.key, row.receipt.digest, kRowFormat, row.outcome.SerializeAsString());
  }

  void AddEvent(const std::string& id, const std::string& app, const NewEvent& added) {
    v1::AppEvent event = added.event;
    ForEachParticipant(event, [&](v1::Participant& one, bool /*is_team*/) {
      if (!one.erased())
        names_.Add(id, added.id, one.player_id(), app, one.person_id(), one.name());
      one.clear_name();
      one.clear_person_id();
    });
    events_.Add(id, ++event_count_, added.id, app, added.event.ByteSizeLong(),
                event.SerializeAsString());
  }

  void AddRecords(const std::string& id, const Records& records) {
    for (const std::string& person : records.person_ids) people_.Add(id, records.app, person);
    if (!records.heard.keys().empty()) {
      songs_.Add(id, records.group_id, records.heard.SerializeAsString());
    }
    for (const auto& [key, total] : records.standings) {
      standings_.Add(id, records.group_id, key, records.app, records.group_name, total.person_id(),
                     total.name(), total.matches(), total.wins(), total.placements(),
                     total.right_placements(), total.guesses(), total.right_guesses(),
                     total.challenges(), total.challenges_won());
    }
  }

  // Whether some match has several rows.
  bool has_runs_ = false;
  int match_count_ = 0;
  int event_count_ = 0;

  static constexpr InputRows::Column kMatch{"match_id", kSqlUuid};
  InputRows rows_{kMatch,
                  {"version", kSqlInt},
                  {"follows", kSqlInt},
                  {"previous", kSqlBigint},
                  {"fingerprint", kSqlBigint},
                  {"request_key", kSqlBigint},
                  {"request_digest", kSqlBigint},
                  {"format", kSqlInt},
                  {"outcome", kSqlBytea}};
  InputRows bases_{
      kMatch, {"basis_id", kSqlUuid}, {"version", kSqlInt}, {"fingerprint", kSqlBigint}};
  InputRows listings_{kMatch,
                      {"join_code", kSqlText},
                      {"app", kSqlText},
                      {"group_id", kSqlText},
                      {"group_name", kSqlText},
                      {"creator", kSqlInt}};
  InputRows summaries_{kMatch, {"started", kSqlInt}, {"players", kSqlInt}, {"end_reason", kSqlInt}};
  InputRows events_{kMatch,
                    {"place", kSqlInt},
                    {"event_id", kSqlBigint},
                    {"app", kSqlText},
                    {"bytes", kSqlInt},
                    {"event", kSqlBytea}};
  InputRows names_{kMatch,
                   {"event_id", kSqlBigint},
                   {"player_id", kSqlInt},
                   {"app", kSqlText},
                   {"person_id", kSqlText},
                   {"name", kSqlText}};
  InputRows notes_{kMatch,
                   {"app", kSqlText},
                   {"starts", kSqlInt},
                   {"players", kSqlInt},
                   {"moves", kSqlInt},
                   {"bytes", kSqlInt},
                   {"deck_notes", kSqlBytea}};
  InputRows checkpoints_{kMatch,
                         {"version", kSqlInt},
                         {"fingerprint", kSqlBigint},
                         {"layout", kSqlInt},
                         {"state", kSqlBytea}};
  InputRows codes_{kMatch, {"join_code", kSqlText}};
  InputRows people_{kMatch, {"app", kSqlText}, {"person_id", kSqlText}};
  InputRows songs_{kMatch, {"group_id", kSqlUuid}, {"songs", kSqlBytea}};
  InputRows standings_{kMatch,
                       {"group_id", kSqlUuid},
                       {"player_key", kSqlText},
                       {"app", kSqlText},
                       {"group_name", kSqlText},
                       {"person_id", kSqlText},
                       {"name", kSqlText},
                       {"matches", kSqlInt},
                       {"wins", kSqlInt},
                       {"placements", kSqlInt},
                       {"right_placements", kSqlInt},
                       {"guesses", kSqlInt},
                       {"right_guesses", kSqlInt},
                       {"challenges", kSqlInt},
                       {"challenges_won", kSqlInt}};
};

}  // namespace

Statement InsertStatement(const std::vector<const Append*>& appends, bool expects_race) {
  Batch batch;
  for (const Append* append : appends) batch.Add(*append);
  return batch.Finish(expects_race);
}

std::string ConditionalInsert(const Append& append, absl::string_view condition,
                              Parameters& parameters) {
  Batch batch;
  batch.Add(append);
  return batch.AppendIf(absl::StrCat("AND ", condition), parameters);
}

}  // namespace yearworm::game
