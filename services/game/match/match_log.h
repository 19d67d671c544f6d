// Where matches are stored. A match is a log: a row for each accepted command, numbered from 1.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_LOG_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_LOG_H_

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/game/match/database_clock.h"
#include "services/game/rules/outcome.pb.h"
#include "yearworm/game/v1/app_event.pb.h"
#include "yearworm/game/v1/group.pb.h"

namespace yearworm::game {

// Recognises a command when it is sent again.
struct Receipt {
  // A hash of the request id. 0 if there was none.
  uint64_t key = 0;
  // A hash of the content. 0 stands for any content.
  uint64_t digest = 0;
};

struct Row {
  int version = 0;
  // A random number. After a restore, it tells this row from another of the same version.
  uint64_t fingerprint = 0;
  Receipt receipt;
  stored::Outcome outcome;
};

// How far a reader has come in a match. Version 0, with fingerprint 0, is before its first row.
struct Position {
  std::string match_id;
  int version = 0;
  uint64_t fingerprint = 0;
};

// What a match's first row enters into the directory, which finds matches without their ids.
struct Listing {
  std::string join_code;
  std::string app;
  // Both may be empty, as in stored::Ownership.
  std::string group_id;
  std::string group_name;
  // For an app's match that was made without its secret key: see DeriveCreator(). Otherwise 0.
  int creator = 0;
};

// What a row adds to the records of groups and people, in the same commit.
struct Records {
  std::string app;
  // For a match without a group, the one under which its people's standings are kept.
  std::string group_id;
  std::string group_name;
  // The people who take a seat.
  std::vector<std::string> person_ids;
  stored::HeardSongs heard;
  // What to add to each player's totals, by the key that tells players apart.
  std::map<std::string, v1::Standing> standings;
};

// An event for an app's feed. Its cursor is not known yet.
struct NewEvent {
  // Random, or a hash of what makes it a repeat.
  uint64_t id = 0;
  v1::AppEvent event;
};

// What a commit adds to its match's summary, and to its app's usage.
struct Activity {
  bool starts_match = false;
  int players = 0;
  int moves = 0;
  int bytes = 0;
};

// What a replica made of a match's rows, up to the one of this version and fingerprint. See
// checkpoints.h.
struct Checkpoint {
  int version = 0;
  uint64_t fingerprint = 0;
  std::string bytes;
};

struct Append {
  Position after;
  Row row;
  // The rows that follow `row`. They all go in with it, or none does.
  std::vector<Row> later_rows;
  std::optional<Listing> listing;
  // Unspecified unless the row ends the match.
  v1::EndReason end_reason = v1::END_REASON_UNSPECIFIED;
  // Whether the match has started, with this row or before.
  bool started = false;
  // Empty for a match without an app, which has no events and no usage.
  std::string app;
  Activity activity;
  std::vector<NewEvent> events;
  // Figures and reports for the deck service: a part of a deck::v1::RecordPlaysRequest.
  std::string deck_notes;
  // Empty unless the row changes the match's code.
  std::string new_join_code;
  std::optional<Records> records;
  // For a rematch's first row: the row of the match from which its players were copied. If that has
  // been rewritten since, the copy may hold an erased name.
  std::optional<Position> basis;
  // The bytes of a checkpoint at `after`, to replace the match's last one. Mostly empty.
  std::string checkpoint;

  bool ends_match() const { return end_reason != v1::END_REASON_UNSPECIFIED; }
  const Row& last_row() const { return later_rows.empty() ? row : later_rows.back(); }
};

// One commit of an erasure from one match. Each row that it replaces gets a new fingerprint. In the
// last, which has the notice, all earlier rows do, so no replica can go on from a copy that it made
// before.
struct Rewrite {
  struct Replacement {
    int version = 0;
    // As it was read. Nothing changes unless every row still has it.
    uint64_t fingerprint = 0;
    stored::Outcome outcome;
    // Sets the receipt's digest to 0.
    bool drops_digest = false;
  };

  std::string match_id;
  std::vector<Replacement> rows;
  // Random, and not 0. The new fingerprints are made with it.
  uint64_t salt = 0;

  // The rest is for the last commit. This row tells of the erasure. It has to go in as any other
  // does, so that no move slips past.
  std::optional<Append> notice;
  // The people who are no longer listed under this match.
  std::vector<std::string> person_ids;
  // The standings to delete.
  std::string group_id;
  std::vector<std::string> standing_keys;
  // The players whose names leave the app's events.
  std::vector<int> player_ids;
};

// The versions in (after, through] of a match.
struct VersionRange {
  std::string match_id;
  int after = 0;
  int through = 0;
};

// Rows that follow each other.
struct Page {
  // That of the row before them. Unset if the log has no such row: the match was erased, or the
  // database has lost rows. There are then no rows either.
  std::optional<uint64_t> fingerprint_before;
  std::vector<Row> rows;
  // The page is full, so further rows may follow.
  bool full = false;
};

// What a replica needs to know of a database that can take its writes.
struct Probe {
  ClockReading clock;
  // The secret, the same for all replicas, from which matches' ids and hosts' tokens are derived.
  std::string id_key;
  // Those of the given matches whose log does not end at the given position.
  std::vector<std::string> changed_matches;
};

// The callback of a call to the storage. It runs once, later, on the scheduler. Any call can fail:
// with DATABASE_UNAVAILABLE if the database does not answer, or with OVERLOADED if `owner` has too
// many calls waiting.
template <typename Result>
using Done = std::function<void(absl::StatusOr<Result>)>;

// Whatever a call reports of a row is as durable as the operator has configured: it is safe to tell
// anyone. That holds for reads too, which wait for the standby if need be.
//
// No call holds a lock while it waits for the replica, so one that freezes holds up no other.
//
// The real one is postgres/postgres_log.h, and the simulator has another. The same tests, in
// tests/game/match_log_test.cc, hold both to this contract.
class MatchLog {
 public:
  // A page ends at this many rows, or with the row that takes it past this many bytes.
  static constexpr int kTailRows = 8;
  static constexpr int kPageRows = 512;
  static constexpr size_t kPageBytes = 256 << 10;

  virtual ~MatchLog() = default;

  // `done` gets the row back, with: OK; ABORTED if `after` is not the end of the log, the join
  // code is taken or the basis is gone; or another failure, after which the row may or may not be
  // there. A match may have one of these in flight.
  using Committed = std::function<void(const absl::Status&, const Append&)>;
  virtual void Commit(Append append, Committed done) = 0;

  // The first kTailRows after `after`. It is cheap, and no long read can hold it up.
  virtual void ReadTail(Position after, Done<Page> done) = 0;
  // The first page of the range.
  virtual void ReadPage(const std::string& owner, VersionRange range, Done<Page> done) = 0;
  // The match's latest, unless that is past `through` or this release cannot read it. The row that
  // ends a match removes it, and so does a rewrite.
  virtual void ReadCheckpoint(const std::string& owner, const std::string& match_id, int through,
                              Done<std::optional<Checkpoint>> done) = 0;

  // Fails unless the database can take writes. One may be in flight.
  virtual void RunProbe(std::vector<Position> positions, Done<Probe> done) = 0;
  // Deletes the match and its log, tells the other replicas, and gives whether it was there. A
  // group that goes by a secret is deleted with its last match.
  virtual void Delete(const std::string& match_id, Done<bool> done) = 0;
  // Gives false if it lost a race, and so nothing changed. The other replicas hear of a notice.
  virtual void RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) = 0;
};

// The owner of the statements that operators and the janitor cause.
inline constexpr char kOperator[] = "operator";

// A Change with this version makes a replica read the log, whatever it holds.
inline constexpr int kAnyVersion = INT32_MAX;

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_LOG_H_
