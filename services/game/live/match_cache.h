// The matches that a replica holds in memory, kept in step with the database.
#ifndef YEARWORM_SERVICES_GAME_LIVE_MATCH_CACHE_H_
#define YEARWORM_SERVICES_GAME_LIVE_MATCH_CACHE_H_

#include <array>
#include <functional>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "services/game/live/live_match.h"

namespace yearworm::game {

struct CacheOptions {
  DatabaseOptions database;
  // A direct connection, for LISTEN.
  DatabaseOptions listening;
  int max_matches = 50'000;
  int max_pending_commands = 2048;
};

// For the event loop only. Loads a match once however many ask, and evicts those that nobody uses.
// Each second it sweeps the watched ones for rows whose notification was lost. The sweep is also
// how it learns that the database is out of reach, and it then ends every watch.
class MatchCache {
 public:
  MatchCache(EventLoop& loop, Dealer& dealer, GameMetrics& metrics, const CacheOptions& options);

  // Call once the schema is migrated. `on_availability` hears each change, first to true.
  void Start(std::function<void(bool)> on_availability);

  // Refuses at once while the database is out of reach, and past a limit.
  void Submit(absl::string_view match_id, LiveMatch::Request request);

  // Makes this replica and the others read the match again.
  void NoteErased(const std::string& match_id);

  bool available() const { return available_; }
  MatchContext& context() { return context_; }

 private:
  // A tick tends one slice, so that the work is spread over the second.
  static constexpr size_t kSlices = 10;
  using Slice = absl::flat_hash_map<std::string, std::shared_ptr<LiveMatch>>;
  struct Probe;

  Slice& SliceOf(absl::string_view match_id);
  absl::StatusOr<LiveMatch*> Find(absl::string_view match_id);
  void Note(const Change& change);
  void Tick();
  void Evict(Slice& slice, bool all_unused);
  void Sweep(const Slice& slice);
  void OnProbe(const absl::StatusOr<Probe>& probe);
  void SetAvailable(bool available);

  const CacheOptions options_;
  MatchContext context_;
  std::array<Slice, kSlices> slices_;
  int size_ = 0;
  size_t ticks_ = 0;
  size_t sweeps_ = 0;

  std::function<void(bool)> on_availability_;
  bool available_ = false;
  int failed_probes_ = 0;
  // Set while a probe is in flight.
  std::optional<EventLoop::Instant> probe_start_;

  // Last, so that their threads stop first.
  Store store_;
  WorkerPool prober_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LIVE_MATCH_CACHE_H_
