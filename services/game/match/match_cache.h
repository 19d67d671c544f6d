// The matches that a replica holds in memory, kept in step with the database.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_CACHE_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_CACHE_H_

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <unordered_map>

#include "services/game/match/live_match.h"

namespace yearworm::game {

struct MatchLimits {
  int max_matches = 50'000;
  int max_cache_megabytes = 1024;
  int max_pending_commands = 2048;
  int max_stream_megabytes = 128;
  absl::Duration keep_songs_interval = absl::Hours(24);
  int checkpoint_rows = 128;
  int erasure_rows = 256;
};

// What one owner may hold of a pool of items before it has to leave some for others.
inline constexpr size_t kItemAllowance = 256;

// Owned by a shared_ptr. Loads a match once however many ask, and evicts those that nobody uses.
//
// Ten times a second it probes the database. A probe reads the clock, and checks a tenth of the
// watched matches for rows whose notification was lost. That check is "the sweep". While probes
// fail, the replica takes no calls and has no watchers.
class MatchCache : public std::enable_shared_from_this<MatchCache> {
 public:
  MatchCache(Scheduler& scheduler, const Storage& storage, CardSource& cards, GameMetrics& metrics,
             const MatchLimits& limits);
  // Only once the scheduler has stopped.
  ~MatchCache();

  // Call once the schema is migrated. `on_availability` hears each change, first to true.
  void Start(std::function<void(bool)> on_availability);

  // Refuses at once while the database is out of reach, and past a limit.
  void Submit(absl::string_view match_id, MatchRequest request);

  // Deletes a match from the log and from every replica, and gives whether it was there.
  void Delete(const std::string& match_id, Done<bool> done);

  // Erases players from a match, here and on every other replica. See MatchLog::RewriteMatch().
  void RewriteMatch(const std::string& owner, Rewrite rewrite, Done<bool> done);

  // By this replica's copy, which is at most a few minutes behind.
  bool HoldsUnfinished(const std::string& match_id) {
    const LiveMatch* match = Held(match_id);
    return match != nullptr && match->settled() && !rules::IsFinished(match->state());
  }

  MatchContext& context() { return context_; }

 private:
  // Both leases are on the account that first asked for the match.
  struct Entry {
    std::shared_ptr<LiveMatch> match;
    FairPool::Lease place;
    FairPool::Lease bytes;
    int measured_version = 0;
  };
  // A tick tends one slice, so that the work is spread over the second. Unlike Abseil's maps, this
  // one has the same order in every run, which the simulator needs.
  static constexpr size_t kSlices = 10;
  using Slice = std::unordered_map<std::string, Entry>;

  Slice& SliceOf(const std::string& match_id);
  absl::StatusOr<LiveMatch*> Find(absl::string_view match_id, const std::string& account);
  // Null if the match is not in the cache.
  LiveMatch* Held(const std::string& match_id);
  void Note(const Change& change);
  void Forget(const std::string& match_id, const absl::Status& why);
  void Tick();
  void Evict(Slice& slice, bool all_unused);
  // Evicts unused matches until `fits` says true, and returns what it said last.
  bool MakeRoom(absl::FunctionRef<bool()> fits);
  void Measure(Slice& slice);
  void RunProbe(const Slice& slice);
  void OnProbe(const absl::StatusOr<Probe>& probe);
  void SetAvailable(bool available);

  MatchContext context_;
  FairPool places_;
  FairPool bytes_;
  std::array<Slice, kSlices> slices_;
  size_t ticks_ = 0;
  size_t probes_ = 0;
  // A search for unused matches has been in vain since the last tick.
  bool searched_in_vain_ = false;

  std::function<void(bool)> on_availability_;
  int failed_probes_ = 0;
  // The uptime at which the probe in flight began.
  std::optional<absl::Duration> probe_start_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_CACHE_H_
