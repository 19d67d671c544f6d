// The game service's own metrics.
#ifndef YEARWORM_SERVICES_GAME_MATCH_GAME_METRICS_H_
#define YEARWORM_SERVICES_GAME_MATCH_GAME_METRICS_H_

#include <map>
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
  prometheus::Gauge& live_matches;
  prometheus::Gauge& streams;
  prometheus::Gauge& waiting_reads;
  prometheus::Gauge& pending_commands;
  prometheus::Histogram& commit_duration;
  prometheus::Histogram& commit_batch_rows;
  prometheus::Histogram& delivery_lag;
  prometheus::Counter& conflicts;
  prometheus::Counter& rows_heard;
  prometheus::Counter& cache_hits;
  prometheus::Counter& cache_misses;
  prometheus::Counter& history_resets;
  prometheus::Counter& slow_watchers;

 private:
  prometheus::Counter& Refusals(const std::string& reason);

  absl::flat_hash_map<int, prometheus::Counter*> starts_;
  absl::flat_hash_map<int, prometheus::Counter*> ends_;
  absl::flat_hash_map<int, prometheus::Counter*> moves_;
  absl::flat_hash_map<std::string, prometheus::Counter*> refusals_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_GAME_METRICS_H_
