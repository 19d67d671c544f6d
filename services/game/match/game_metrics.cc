#include "services/game/match/game_metrics.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"

namespace yearworm::game {
namespace {

prometheus::Counter& CacheLookups(Metrics& metrics, const std::string& result) {
  return metrics.Counter("yearworm_game_cache_lookups_total",
                         "Calls that found their match in memory, or had to load it.",
                         {{"result", result}});
}

}  // namespace

GameMetrics::GameMetrics(Metrics& metrics)
    : registry(metrics),
      live_matches(metrics.Gauge("yearworm_game_live_matches", "Matches held in memory.")),
      streams(metrics.Gauge("yearworm_game_streams", "Open watch and play streams.")),
      waiting_reads(metrics.Gauge("yearworm_game_waiting_reads",
                                  "Reads that wait for their match to change.")),
      pending_commands(metrics.Gauge("yearworm_game_pending_commands",
                                     "Commands and reads that wait for their answer.")),
      commit_duration(metrics.Histogram("yearworm_game_commit_duration_seconds",
                                        "The time to commit one batch of rows.",
                                        Metrics::LatencyBuckets())),
      commit_batch_rows(metrics.Histogram("yearworm_game_commit_batch_rows",
                                          "The rows that shared one commit.",
                                          {1, 2, 4, 8, 16, 32, 64, 128, 256, 512})),
      delivery_lag(metrics.Histogram(
          "yearworm_game_delivery_lag_seconds",
          "The time from deciding a command, on any replica, to sending its update from this one.",
          Metrics::LatencyBuckets())),
      conflicts(metrics.Counter("yearworm_game_conflicts_total",
                                "Rows that lost a race, and were decided again.")),
      rows_heard(metrics.Counter("yearworm_game_rows_heard_total",
                                 "Rows that other replicas told this one of.")),
      cache_hits(CacheLookups(metrics, "hit")),
      cache_misses(CacheLookups(metrics, "miss")),
      history_resets(
          metrics.Counter("yearworm_game_history_resets_total",
                          "Cached matches whose stored history turned out to be another.")),
      slow_watchers(metrics.Counter("yearworm_game_slow_watchers_total",
                                    "Streams that were cut off for reading too slowly.")) {
  for (int mode = v1::MODE_ORIGINAL; mode <= v1::Mode_MAX; ++mode) {
    const prometheus::Labels labels = {
        {"mode", absl::AsciiStrToLower(absl::StripPrefix(v1::Mode_Name(mode), "MODE_"))}};
    starts_[mode] =
        &metrics.Counter("yearworm_game_matches_started_total", "Matches that began.", labels);
    ends_[mode] = &metrics.Counter("yearworm_game_matches_ended_total",
                                   "Matches that ended after they began.", labels);
  }
  const auto* kinds = v1::Move::descriptor()->FindOneofByName("kind");
  for (int i = 0; i < kinds->field_count(); ++i) {
    moves_[kinds->field(i)->number()] =
        &metrics.Counter("yearworm_game_moves_total", "Committed moves.",
                         {{"move", std::string{kinds->field(i)->name()}}});
  }
  // An alert on a counter's rate sees its first increase only if it was there at 0.
  Refusals("OVERLOADED");
  Refusals("DATABASE_UNAVAILABLE");
  Refusals("DECK_UNAVAILABLE");
}

void GameMetrics::CountRefusal(const absl::Status& refusal) {
  Refusals(ReasonOf(refusal)).Increment();
}

prometheus::Counter& GameMetrics::Refusals(const std::string& reason) {
  prometheus::Counter*& counter = refusals_[reason];
  if (counter == nullptr) {
    counter = &registry.Counter("yearworm_game_refusals_total", "Refused calls and moves.",
                                {{"reason", reason}});
  }
  return *counter;
}

}  // namespace yearworm::game
