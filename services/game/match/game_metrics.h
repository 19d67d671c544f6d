// The game service's own metrics.
#ifndef YEARWORM_SERVICES_GAME_MATCH_GAME_METRICS_H_
#define YEARWORM_SERVICES_GAME_MATCH_GAME_METRICS_H_

#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"
#include "services/common/metrics.h"
#include "yearworm/game/v1/move.pb.h"
#include "yearworm/game/v1/settings.pb.h"

namespace yearworm::game {

// The members are thread-safe; the methods are for the scheduler's thread.
class GameMetrics {
 public:
  explicit GameMetrics(Metrics& metrics);

  void CountStart(v1::Mode mode) { starts_.at(mode)->Increment(); }
  void CountEnd(v1::Mode mode) { ends_.at(mode)->Increment(); }
  void CountMove(v1::Move::KindCase kind) { moves_.at(kind)->Increment(); }
  void CountRefusal(const absl::Status& refusal);

  Metrics& registry;
  prometheus::Gauge& live_matches =
      registry.Gauge("yearworm_game_live_matches", "Matches held in memory.");
  prometheus::Gauge& streams =
      registry.Gauge("yearworm_game_streams", "Open watch and play streams.");
  prometheus::Gauge& waiting_reads =
      registry.Gauge("yearworm_game_waiting_reads", "Reads that wait for their match to change.");
  prometheus::Gauge& pending_commands = registry.Gauge(
      "yearworm_game_pending_commands", "Commands and reads that wait for their answer.");
  prometheus::Histogram& commit_duration =
      registry.Histogram("yearworm_game_commit_duration_seconds",
                         "The time to commit one batch of rows.", Metrics::LatencyBuckets());
  prometheus::Histogram& commit_batch_rows =
      registry.Histogram("yearworm_game_commit_batch_rows", "The rows that shared one commit.",
                         {1, 2, 4, 8, 16, 32, 64, 128, 256, 512});
  prometheus::Histogram& delivery_lag = registry.Histogram(
      "yearworm_game_delivery_lag_seconds",
      "The time from deciding a command, on any replica, to sending its update from this one.",
      Metrics::LatencyBuckets());
  prometheus::Counter& conflicts = registry.Counter(
      "yearworm_game_conflicts_total", "Rows that lost a race, and were decided again.");
  prometheus::Counter& rows_heard = registry.Counter("yearworm_game_rows_heard_total",
                                                     "Rows that other replicas told this one of.");
  prometheus::Counter& cache_hits = CacheLookups("hit");
  prometheus::Counter& cache_misses = CacheLookups("miss");
  prometheus::Counter& history_resets =
      registry.Counter("yearworm_game_history_resets_total",
                       "Cached matches whose stored history turned out to be another.");
  prometheus::Counter& slow_watchers = registry.Counter(
      "yearworm_game_slow_watchers_total", "Streams that were cut off for reading too slowly.");

 private:
  prometheus::Counter& CacheLookups(const std::string& result);
  prometheus::Counter& Refusals(const std::string& reason);

  absl::flat_hash_map<int, prometheus::Counter*> starts_;
  absl::flat_hash_map<int, prometheus::Counter*> ends_;
  absl::flat_hash_map<int, prometheus::Counter*> moves_;
  absl::flat_hash_map<std::string, prometheus::Counter*> refusals_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_GAME_METRICS_H_
