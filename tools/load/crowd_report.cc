// What a run with --together prints.
#include "absl/strings/str_format.h"
#include "tools/load/crowd_run.h"

namespace yearworm::client {
namespace {

double BytesPerPlayerRound(const LoadPlan& plan, const CrowdResult& result) {
  return static_cast<double>(result.player_bytes) / plan.players / std::max(result.rounds, 1);
}

}  // namespace

std::string CrowdAsJson(const LoadPlan& plan, const CrowdResult& result) {
  const LoadResult& load = result.load;
  return absl::StrFormat(
      R"({"players":%d,"viewers":%d,"rounds":%d,"commands":%d,"p50_ms":%.2f,"p99_ms":%.2f,)"
      R"("reveal_p50_ms":%.2f,"reveal_p99_ms":%.2f,"viewer_reveal_p99_ms":%.2f,)"
      R"("bytes_per_player_round":%.0f,"join_seconds":%.2f,"viewers_arrival_seconds":%.2f,)"
      R"("longest_outage_seconds":%.2f,"errors":%d,"lost_updates":%d,"retries":%d,"connections":%d})",
      plan.players, plan.viewers, result.rounds, load.moves, load.latencies.Milliseconds(0.5),
      load.latencies.Milliseconds(0.99), result.player_reveals.Milliseconds(0.5),
      result.player_reveals.Milliseconds(0.99), result.viewer_reveals.Milliseconds(0.99),
      BytesPerPlayerRound(plan, result), absl::ToDoubleSeconds(result.join_time),
      absl::ToDoubleSeconds(result.viewers_arrival_time),
      absl::ToDoubleSeconds(result.longest_outage), load.errors(), load.lost_updates, load.retries,
      plan.connections + load.extra_connections + (plan.over_websocket() ? plan.players : 0));
}

std::string CrowdAsText(const LoadPlan& plan, const CrowdResult& result) {
  const LoadResult& load = result.load;
  std::string text = absl::StrFormat(
      "Arrivals          %d players in %.1f s, %d viewers in %.1f s\n"
      "Rounds            %d, with %d moves\n"
      "Acknowledged      p50 %.2f ms, p99 %.2f ms\n"
      "Reveal            p99 %.2f ms for players, %.2f ms for viewers\n"
      "Bytes             %.0f for each player and round\n"
      "Lost updates      %d\n"
      "Retries           %d\n"
      "Errors            %d",
      plan.players, absl::ToDoubleSeconds(result.join_time), plan.viewers,
      absl::ToDoubleSeconds(result.viewers_arrival_time), result.rounds, load.moves,
      load.latencies.Milliseconds(0.5), load.latencies.Milliseconds(0.99),
      result.player_reveals.Milliseconds(0.99), result.viewer_reveals.Milliseconds(0.99),
      BytesPerPlayerRound(plan, result), load.lost_updates, load.retries, load.errors());
  for (const auto& [reason, count] : load.errors_by_reason)
    absl::StrAppendFormat(&text, "\n  %s: %d", reason, count);
  return text;
}

}  // namespace yearworm::client
