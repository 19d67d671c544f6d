#include "services/game/postgres/log_statements.h"

#include <endian.h>

#include <algorithm>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "services/common/migrations.h"

namespace yearworm::game {

// Generated from migrations/.
std::vector<absl::string_view> MatchLogMigrations();

namespace {

// A row of the log as two columns. The first is one string of bytes, which costs both sides less
// than six columns do. Its numbers have eight bytes each, and the highest comes first. See Number.
// The second, for a match's first row, is its group's id, a space and its app. The oldest rows do
// not name their app, and a migration has changed some groups' ids.
#define YEARWORM_PACKED_ROW                                                                      \
  "int8send(log.version) || int8send" YEARWORM_FINGERPRINT                                       \
  " || int8send(request_key) || "                                                                \
  "int8send(request_digest) || int8send(format) || outcome, CASE WHEN log.version = 1 THEN "     \
  "(SELECT concat(group_id, ' ', app) FROM game.matches WHERE matches.match_id = log.match_id) " \
  "END"
// What YEARWORM_FINGERPRINT needs, for each row of `reader`.
#define YEARWORM_JOIN_SALT                                            \
  "LEFT JOIN LATERAL (SELECT salt, salted_through FROM game.matches " \
  "WHERE matches.match_id = reader.match_id AND salted_through > 0 OFFSET 0) salting ON true"

enum Number {
  kVersionField,
  kFingerprintField,
  kRequestKeyField,
  kRequestDigestField,
  kFormatField,
  kNumbers
};

// Gives nothing for a reader who is up to date, and then writes nothing either. The row at the
// reader's own version comes back only if it is another, and a row of nulls says that there is
// neither it nor a later one.
constexpr char kSelectTails[] = R"(
  SELECT )" YEARWORM_PACKED_ROW R"(, reader.number, )" YEARWORM_VOUCH R"(
  FROM unnest($1::uuid[], $2::int[], $3::bigint[]) WITH ORDINALITY
    AS reader (match_id, version, fingerprint, number)
  )" YEARWORM_JOIN_SALT R"(
  LEFT JOIN LATERAL (
    SELECT * FROM game.log
    WHERE log.match_id = reader.match_id
      AND log.version BETWEEN reader.version AND reader.version + $4 OFFSET 0) log ON true
  WHERE coalesce(log.version <> reader.version OR
                 )" YEARWORM_FINGERPRINT R"( <> reader.fingerprint, reader.version > 0)
  ORDER BY reader.number, log.version)";

// Begins with the row at `after`, for its fingerprint. Measuring a large row does not fetch it.
constexpr char kSelectPages[] = R"(
  SELECT )" YEARWORM_PACKED_ROW R"(, reader.number, )" YEARWORM_VOUCH R"(
  FROM unnest($1::uuid[], $2::int[], $3::int[]) WITH ORDINALITY
    AS reader (match_id, after, through, number)
  )" YEARWORM_JOIN_SALT R"(, LATERAL (
    SELECT *, sum(CASE WHEN version > after THEN octet_length(outcome) ELSE 0 END)
      OVER (ORDER BY version ROWS UNBOUNDED PRECEDING) AS bytes
    FROM game.log WHERE log.match_id = reader.match_id AND version BETWEEN after AND through) log
  WHERE bytes - octet_length(outcome) < $4 ORDER BY reader.number, log.version)";

// It need not vouch: a checkpoint is of a version that was durable before it was written.
constexpr char kSelectCheckpoints[] = R"(
  SELECT found.*, number
  FROM unnest($1::uuid[], $2::int[]) WITH ORDINALITY AS reader (id, through, number), LATERAL (
    SELECT version, fingerprint, state
    FROM game.checkpoints JOIN game.log USING (match_id, version, fingerprint)
    WHERE match_id = id AND layout = $3 AND version <= through OFFSET 0) found)";

absl::Status Damaged() {
  return Refusal(REASON_MATCH_DAMAGED, "The stored history of this match is damaged.");
}

uint64_t NumberIn(absl::string_view packed, Number which) {
  uint64_t number = 0;
  std::memcpy(&number, packed.data() + which * sizeof(number), sizeof(number));
  return be64toh(number);
}

int VersionIn(absl::string_view packed) {
  return static_cast<int>(NumberIn(packed, kVersionField));
}

absl::string_view OutcomeIn(absl::string_view packed) {
  return packed.substr(kNumbers * sizeof(uint64_t));
}

absl::StatusOr<Row> ParseRow(absl::string_view packed, absl::string_view owners,
                             int expected_version) {
  if (static_cast<int>(NumberIn(packed, kFormatField)) > kRowFormat) {
    return Refusal(REASON_MATCH_TOO_NEW, "A newer release wrote this match. Try another replica.");
  }
  Row row{.version = VersionIn(packed),
          .fingerprint = NumberIn(packed, kFingerprintField),
          .receipt = {NumberIn(packed, kRequestKeyField), NumberIn(packed, kRequestDigestField)}};
  const absl::string_view outcome = OutcomeIn(packed);
  if (row.version != expected_version ||
      !row.outcome.ParseFromArray(outcome.data(), outcome.size())) {
    return Damaged();
  }
  if (owners.size() > 1) {
    stored::Ownership& ownership = *row.outcome.mutable_secret()->mutable_ownership();
    ownership.set_group_id(std::string(owners.substr(0, owners.find(' '))));
    ownership.set_app(std::string(owners.substr(owners.find(' ') + 1)));
  }
  return row;
}

}  // namespace

absl::Status MigrateMatchLog(Connection& connection) {
  return Migrate(connection, "game", MatchLogMigrations());
}

std::vector<absl::StatusOr<Page>> SelectTails(Connection& connection,
                                              const std::vector<Position>& positions) {
  ArrayParameter ids(kSqlUuid), versions(kSqlInt), fingerprints(kSqlBigint);
  std::vector<absl::StatusOr<Page>> tails;
  tails.reserve(positions.size());
  for (const Position& position : positions) {
    ids.Add(position.match_id);
    versions.Add(position.version);
    fingerprints.Add(position.fingerprint);
    tails.emplace_back(Page{.fingerprint_before = position.fingerprint});
  }
  const absl::StatusOr<Rows> rows = connection.Query(
      kSelectTails,
      {ids.Finish(), versions.Finish(), fingerprints.Finish(), absl::StrCat(MatchLog::kTailRows)});
  if (!rows.ok()) return std::vector<absl::StatusOr<Page>>(positions.size(), rows.status());

  for (int i = 0; i < rows->size(); ++i) {
    const size_t reader = rows->Int(i, 2) - 1;
    const std::string packed = rows->Bytes(i, 0);
    const int version = positions[reader].version;
    absl::StatusOr<Page>& tail = tails[reader];
    if (!tail.ok()) continue;
    if (rows->IsNull(i, 0)) {
      tail->fingerprint_before.reset();
    } else if (VersionIn(packed) == version) {
      tail->fingerprint_before = NumberIn(packed, kFingerprintField);
    } else if (auto row = ParseRow(packed, rows->Text(i, 1), version + tail->rows.size() + 1);
               row.ok()) {
      tail->rows.push_back(*std::move(row));
      tail->full = tail->rows.size() == MatchLog::kTailRows;
    } else {
      tail = row.status();
    }
  }
  return tails;
}

absl::StatusOr<std::vector<absl::StatusOr<Page>>> SelectPages(
    Connection& connection, const std::vector<VersionRange>& ranges) {
  ArrayParameter ids(kSqlUuid), afters(kSqlInt), throughs(kSqlInt);
  std::vector<absl::StatusOr<Page>> pages(ranges.size(), Page());
  for (size_t i = 0; i < ranges.size(); ++i) {
    const auto& [match_id, after, through] = ranges[i];
    ids.Add(match_id);
    afters.Add(after);
    throughs.Add(std::min(through, after + MatchLog::kPageRows));
    if (after == 0) pages[i]->fingerprint_before = 0;
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kSelectPages, {ids.Finish(), afters.Finish(), throughs.Finish(),
                                                   absl::StrCat(MatchLog::kPageBytes)}));
  std::vector<size_t> bytes(ranges.size());
  for (int i = 0; i < rows.size(); ++i) {
    const size_t reader = rows.Int(i, 2) - 1;
    const std::string packed = rows.Bytes(i, 0);
    const int after = ranges[reader].after;
    absl::StatusOr<Page>& page = pages[reader];
    if (page.ok() && VersionIn(packed) == after) {
      page->fingerprint_before = NumberIn(packed, kFingerprintField);
    } else if (!page.ok() || !page->fingerprint_before) {
      continue;
    } else if (auto row = ParseRow(packed, rows.Text(i, 1), after + page->rows.size() + 1);
               row.ok()) {
      page->rows.push_back(*std::move(row));
      bytes[reader] += OutcomeIn(packed).size();
      page->full =
          page->rows.size() == MatchLog::kPageRows || bytes[reader] >= MatchLog::kPageBytes;
    } else {
      page = row.status();
    }
  }
  return pages;
}

absl::StatusOr<std::vector<absl::StatusOr<std::optional<Checkpoint>>>> SelectCheckpoints(
    Connection& connection, const std::vector<VersionRange>& ranges) {
  ArrayParameter ids(kSqlUuid), throughs(kSqlInt);
  for (const VersionRange& range : ranges) {
    ids.Add(range.match_id);
    throughs.Add(range.through);
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kSelectCheckpoints, {ids.Finish(), throughs.Finish(),
                                                         absl::StrCat(kCheckpointLayout)}));
  std::vector<absl::StatusOr<std::optional<Checkpoint>>> found(ranges.size(), std::nullopt);
  for (int i = 0; i < rows.size(); ++i) {
    found[rows.Int(i, 3) - 1] = Checkpoint{static_cast<int>(rows.Int(i, 0)),
                                           static_cast<uint64_t>(rows.Int(i, 1)), rows.Bytes(i, 2)};
  }
  return found;
}

absl::StatusOr<absl::Time> SelectTime(Connection& connection) {
  // A standby's rows may be behind, and a pooler can lead to one unnoticed.
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query("SELECT (extract(epoch FROM clock_timestamp()) * 1e6)::bigint "
                                    "WHERE NOT pg_is_in_recovery()"));
  if (rows.empty()) return DatabaseUnavailable();
  return absl::FromUnixMicros(rows.Int(0, 0));
}

absl::StatusOr<std::string> SelectIdKey(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query("SELECT id_key FROM game.secrets"));
  if (rows.empty()) return DatabaseUnavailable();
  return rows.Bytes(0, 0);
}

}  // namespace yearworm::game
