#include "services/game/match/game_metrics.h"

#include "absl/strings/ascii.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"

namespace yearworm::game {

prometheus::Counter& GameMetrics::CacheLookups(const std::string& result) {
  return registry.Counter("yearworm_game_cache_lookups_total",
                          "Calls that found their match in memory, or had to load it.",
                          {{"result", result}});
}

GameMetrics::GameMetrics(Metrics& metrics) : registry(metrics) {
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
