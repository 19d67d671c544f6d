// An imitation of PostgreSQL with a synchronous standby, and of the ways in which it fails.
#ifndef YEARWORM_TESTS_SIMULATOR_MEMORY_DATABASE_H_
#define YEARWORM_TESTS_SIMULATOR_MEMORY_DATABASE_H_

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "services/game/match/event_feed.h"
#include "services/game/match/match_context.h"
#include "tests/simulator/world.h"

namespace yearworm::game::simulator {

struct StoredRow {
  Row row;
  absl::Time commit_time;
  // Counts the commits of the whole database.
  int commit_number = 0;
  // The standby has it, so it outlasts a failover. This stays true when a restore drops the row.
  bool durable = false;
  v1::EndReason end_reason = v1::END_REASON_UNSPECIFIED;
  Activity activity;
  // A later release wrote it.
  bool too_new = false;
  std::string new_join_code;
  std::vector<std::string> person_ids;
  // The checkpoint that came with it, which is of the row before. Only the match's latest counts.
  std::string checkpoint;
  // An erasure wrote it, or wrote it anew.
  bool rewritten = false;
};

struct StoredMatch {
  const std::string& JoinCode() const;
  bool HasPerson(const std::string& person_id) const;

  Listing listing;
  std::vector<std::shared_ptr<StoredRow>> rows;
};

struct StoredStanding {
  std::string app;
  v1::Standing totals;
};

struct StoredEvent {
  std::string app;
  NewEvent added;
  // The commits that added it and that gave it its position. Until that one, the position is 0.
  int commit_number = 0;
  int numbered_in = 0;
  int64_t position = 0;
};

// Shared by the replicas' MemoryLogs. Its methods take effect at once.
class MemoryDatabase {
 public:
  explicit MemoryDatabase(World& world) : world_(world) {}

  absl::Time Now() const {
    return absl::FromUnixSeconds(1'800'000'000) + clock_error + world_.now();
  }
  const std::map<std::string, StoredMatch>& matches() const { return matches_; }
  // Null if there is no such match.
  const StoredMatch* Find(const std::string& match_id) const;

  // Makes the row visible, and not yet durable. False if it lost a race.
  bool Insert(const Append& append);
  // Waits for the standby to have every commit so far. False if it is away.
  bool Confirm();
  bool Erase(const std::string& match_id);
  bool WasDeleted(const std::string& match_id) const { return deleted_.contains(match_id); }
  // Takes effect and is durable at once. False if it lost a race.
  bool RewriteMatch(const Rewrite& rewrite);
  // In the order of their arrival.
  const std::vector<StoredEvent>& events() const { return events_; }
  // As in EventFeed. Each is a commit, which is not yet durable.
  void NumberEvents(const std::string& app);
  bool AddReport(const NewReport& report);
  // `erases` gets an event's app and the event, and one of its people.
  bool EraseNames(const std::function<bool(const StoredEvent&, const v1::Participant&)>& erases);

  void MarkTooNew(const std::string& match_id) {
    matches_.at(match_id).rows.back()->too_new = true;
  }

  // Gives how long a statement takes that waits for the match's lock, and then holds it for `time`.
  // The database lets go of it by itself, whatever has become of the replica.
  absl::Duration TakeLock(const std::string& match_id, absl::Duration time);

  // Promotes the standby, which loses the rows that it never got.
  void FailOver();
  int rows_lost_in_failovers() const { return rows_lost_in_failovers_; }
  // Goes back to a backup from `commits` commits ago.
  void Restore(int commits);

  // Tells the other replicas of a change, if the notification is not lost.
  void Notify(const Process& sender, const Change& change);
  void Listen(Process& process, std::function<void(const Change&)> listener);

  // Counts the restores and erasures, across which durable rows may vanish.
  int era() const { return era_; }

  // By group, and by group and player. Unlike the real ones, they outlast a failover or a restore.
  std::map<std::string, stored::HeardSongs> heard;
  std::map<std::pair<std::string, std::string>, StoredStanding> standings;

  int checkpoints_read = 0;
  int waits_for_locks = 0;
  // The commits of several rows of one match, by how they ended.
  std::map<absl::StatusCode, int> shared_commits;
  int frozen_erasures = 0;

  bool reachable = true;
  bool standby_present = true;
  absl::Duration clock_error;
  // Each of these happens one time in so many, or never for 0.
  int lost_answer_odds = 0;
  int unconfirmed_commit_odds = 0;
  int lost_notification_odds = 0;
  // That a failover soon follows an unconfirmed commit.
  int failover_odds = 0;
  // That a replica freezes between two commits of an erasure.
  int frozen_erasure_odds = 0;
  // Hears of each row as it is inserted.
  std::function<void(const std::string& match_id, const std::shared_ptr<StoredRow>&)> on_insert;
  // Hears of each row that an erasure replaces ahead of its last commit, with both fingerprints.
  std::function<void(const std::string& match_id, uint64_t before, uint64_t after)> on_replace;

 private:
  bool MayInsert(const Append& append) const;
  void AddRecords(const Records& records);
  void DropCommitsAfter(int commit_number);

  World& world_;
  std::map<std::string, StoredMatch> matches_;
  std::vector<std::shared_ptr<StoredRow>> unconfirmed_;
  std::vector<StoredEvent> events_;
  std::set<std::string> deleted_;
  int confirmed_commits_ = 0;
  // When each lock will be free.
  std::map<std::string, absl::Duration> locks_;
  int commits_ = 0;
  // A piece of an erasure cannot be undone here, so no restore goes back past one: a real backup
  // never has the piece without the commits before it.
  int oldest_backup_ = 0;
  int era_ = 0;
  int rows_lost_in_failovers_ = 0;
  std::vector<std::pair<Process*, std::function<void(const Change&)>>> listeners_;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_MEMORY_DATABASE_H_
