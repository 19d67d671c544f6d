// Where matches are stored. A match is a log: a row for each accepted command, numbered from 1.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_LOG_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_LOG_H_

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "services/game/match/database_clock.h"
#include "services/game/rules/outcome.pb.h"
#include "yearworm/game/v1/admin_service.pb.h"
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
  std::optional<Listing> listing;
  bool ends_match = false;
  // Empty unless the row changes the match's code.
  std::string new_join_code;
  std::optional<Records> records;
  // For a rematch's first row: the row of the match from which its players were copied. If that has
  // been rewritten since, the copy may hold an erased name.
  std::optional<Position> basis;
  // The bytes of a checkpoint at `after`, to replace the match's last one. Mostly empty.
  std::string checkpoint;
};

// Erases players from one match, in one commit. Every earlier row gets a new fingerprint, so no
// replica can go on from a copy that it made before.
struct Rewrite {
  struct Replacement {
    int version = 0;
    stored::Outcome outcome;
    // Sets the receipt's digest to 0.
    bool drops_digest = false;
  };

  // The row that tells of it. It has to go in as any other does, so that no move slips past.
  Append notice;
  std::vector<Replacement> rows;
  // Not 0. The fingerprints change by an exclusive or with this.
  uint64_t salt = 0;
  // The people who are no longer listed under this match.
  std::vector<std::string> person_ids;
  // The standings to delete.
  std::string group_id;
  std::vector<std::string> standing_keys;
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

// What replicas tell each other of a token's streams. See Presence.
struct PresenceSignal {
  enum Kind : char { kHere = 'h', kGone = 'g', kWhoHasGone = 'w' };

  Kind kind;
  int access_id = 0;
};

// A durable row, with the fingerprint of the one that it follows.
struct NextRow {
  uint64_t fingerprint_before = 0;
  Row row;
};

// A hint that a match's log has reached a version or, with `presence`, of who is connected.
struct Change {
  std::string match_id;
  int version = 0;
  std::optional<PresenceSignal> presence;
  // The row of that version, which spares a read. May be null.
  std::shared_ptr<const NextRow> next;
};

// What a replica has to do with a match.
enum class Interest {
  kNone,
  // It has a copy, and may commit rows that other replicas have to hear of.
  kHeld,
  // It has watchers too, who wait for the rows that other replicas commit.
  kWatched,
};

// What a replica needs to know of a database that can take its writes.
struct Probe {
  ClockReading clock;
  // The secret, the same for all replicas, from which matches' ids and hosts' tokens are derived.
  std::string id_key;
  // Those of the given matches whose log does not end at the given position.
  std::vector<std::string> changed_matches;
};

struct DirectoryEntry {
  std::string match_id;
  std::string app;
  int version = 0;
  bool finished = false;
  absl::Time create_time;
  absl::Time update_time;
  std::string join_code;
  std::string group_name;
};

// Whose matches or standings are meant. An empty field chooses nothing. A person needs an app.
struct Scope {
  std::string app;
  std::string group_id;
  std::string person_id;
};

struct MatchQuery {
  Scope scope;
  std::optional<bool> finished;
  // The lowest and the highest id to list. Unset: any.
  std::optional<std::pair<std::string, std::string>> id_range;
  // The list goes on after this entry, of which only the creation time and the id matter.
  std::optional<DirectoryEntry> after;
  int limit = 0;
};

// Each callback runs once, later, on the scheduler. Any call can fail: with DATABASE_UNAVAILABLE if
// the database does not answer, or with OVERLOADED if `owner` has too many calls waiting.
//
// Whatever a call reports of a row is as durable as the operator has configured: it is safe to tell
// anyone. That holds for reads too, which wait for the standby if need be.
//
// The real one is postgres/postgres_log.h, and the simulator has another. The same tests, in
// tests/game/match_log_test.cc, hold both to this contract.
class MatchLog {
 public:
  template <typename Result>
  using Done = std::function<void(absl::StatusOr<Result>)>;

  // A page ends at this many rows, or with the row that takes it past this many bytes.
  static constexpr int kTailRows = 8;
  static constexpr int kPageRows = 512;
  static constexpr size_t kPageBytes = 256 << 10;

  // A group remembers this many songs: the latest.
  static constexpr int kMaxHeardSongs = 50'000;

  static constexpr absl::Duration kCodeLifeAfterEnd = absl::Hours(1);

  virtual ~MatchLog() = default;

  // `done` gets the row back, with: OK; ABORTED if `after` is not the end of the log, the join
  // code is taken or the basis is gone; or another failure, after which the row may or may not be
  // there. A match may have one of these in flight.
  virtual void Commit(Append append, std::function<void(const absl::Status&, Append)> done) = 0;

  // The first kTailRows after `after`. It is cheap, and no long read can hold it up.
  virtual void ReadTail(Position after, Done<Page> done) = 0;
  // The first page of the versions in (after, through].
  virtual void ReadPage(const std::string& match_id, int after, int through, Done<Page> done) = 0;
  // The match's latest, unless that is past `through` or this release cannot read it. The row that
  // ends a match removes it, and so does a rewrite.
  virtual void ReadCheckpoint(const std::string& match_id, int through,
                              Done<std::optional<Checkpoint>> done) = 0;

  // Fails unless the database can take writes. One may be in flight.
  virtual void RunProbe(std::vector<Position> positions, Done<Probe> done) = 0;
  // `listener` hears of the rows that other replicas commit to the matches that are watched here,
  // and of every erasure. A change can be late, or get lost.
  virtual void Listen(std::function<void(const Change&)> listener) = 0;
  // A match is kHeld first. Say kWatched again after a change was lost, since the other replicas
  // may not know of it.
  virtual void SetInterest(const std::string& match_id, Interest interest) = 0;
  // Passes the signal to the other replicas' listeners. It writes nothing, and can get lost too.
  virtual void Announce(const std::string& match_id, PresenceSignal signal) = 0;

  // The id of the match that has this code or, failing that, has had it. An empty string if there
  // is none, or it ended more than kCodeLifeAfterEnd ago.
  virtual void FindByJoinCode(const std::string& owner, const std::string& join_code,
                              Done<std::string> done) = 0;
  // Counts the app's unfinished matches, no further than `limit`.
  virtual void CountLiveMatches(const std::string& app, int limit, Done<int> done) = 0;
  // Newest first.
  virtual void ListMatches(const std::string& owner, const MatchQuery& query,
                           Done<std::vector<DirectoryEntry>> done) = 0;
  // The ids of unfinished matches with no row in the last `idle`.
  virtual void FindIdleMatches(absl::Duration idle, int limit,
                               Done<std::vector<std::string>> done) = 0;
  // The ids of matches that ended more than `age` ago.
  virtual void FindOldMatches(absl::Duration age, int limit,
                              Done<std::vector<std::string>> done) = 0;
  // Erases the match and its log, tells the other replicas, and gives whether it was there. A group
  // that goes by a secret is erased with its last match.
  virtual void Erase(const std::string& match_id, Done<bool> done) = 0;
  // Tells the other replicas, and gives false if the notice lost a race, and so nothing changed.
  virtual void RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done) = 0;

  // It only orders a shuffle, so it may include what is not durable yet.
  virtual void ReadHeardSongs(const std::string& group_id, Done<stored::HeardSongs> done) = 0;
  // Most wins first, passing over `skip`. The scope has a group, a person or both.
  virtual void ListStandings(const std::string& owner, const Scope& scope, int skip, int limit,
                             Done<std::vector<v1::Standing>> done) = 0;
  // Both give whether there was anything to delete.
  virtual void DeleteHeardSongs(const std::string& owner, const std::string& group_id,
                                Done<bool> done) = 0;
  virtual void DeleteStandings(const std::string& owner, const Scope& scope, Done<bool> done) = 0;

  // The apps that have matches or standings, by name. `has_key` is not set.
  virtual void ListApps(Done<std::vector<v1::AppSummary>> done) = 0;
  // Deletes the standings of the app, and the songs that its groups have heard. Gives whether it
  // had standings.
  virtual void DeleteGroupsOfApp(const std::string& app, Done<bool> done) = 0;
};

// The owner of the statements that operators and the janitor cause.
inline constexpr char kOperator[] = "operator";

// A Change with this version makes a replica read the log, whatever it holds.
inline constexpr int kAnyVersion = INT32_MAX;

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_LOG_H_
