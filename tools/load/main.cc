// yearworm-load: turns the flags into a plan, runs it, and prints what it measured.
#include <fstream>

#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "client/cli/environment.h"
#include "client/cli/load_flags.h"
#include "client/cli/run.h"
#include "client/cli/settings_flags.h"
#include "tools/load/crowd_run.h"
#include "tools/load/html_report.h"
#include "tools/load/load_run.h"

namespace yearworm::client {
namespace {

constexpr int kMaxDefaultConnections = 256;
// The driver works on one thread, so it cannot use more than one core.
constexpr double kDriverLimitShare = 0.9;

absl::Status PlanWebSockets(const Arguments& arguments, Environment& environment, LoadPlan& plan) {
  if (plan.unary || arguments.Has("--connections")) {
    return UsageError(
        "Over WebSocket, each player has a connection and moves on it. Leave out --unary and "
        "--connections.");
  }
  plan.connections = plan.addresses.size();
  ASSIGN_OR_RETURN(std::vector<std::string> urls, environment.GameHttpAddresses());
  if (arguments.Has("--http-server")) urls = arguments.CommaList("--http-server");
  for (const std::string& url : urls) {
    const absl::string_view address = absl::StripSuffix(url, "/");
    plan.websocket_addresses.emplace_back(address.substr(address.rfind('/') + 1));
  }
  if (urls.size() == plan.addresses.size()) return absl::OkStatus();
  return UsageError("Give --http-server one HOST:PORT for each server, in the same order.");
}

absl::Status CheckKindOfRun(const Arguments& arguments) {
  constexpr int kMaxPlayersInTurns = 20;
  if (arguments.Has("--together")) {
    for (const char* flag : {"--rate", "--unary", "--report", "--from-version", "--turn-seconds"}) {
      if (arguments.Has(flag))
        return UsageError(absl::StrCat(flag, " does not go with --together."));
    }
    return arguments.Integer("--matches").value_or(1) == 1
               ? absl::OkStatus()
               : UsageError("--together plays one match. Run several loads for more.");
  }
  if (arguments.Has("--viewers") || arguments.Integer("--players") > kMaxPlayersInTurns) {
    return UsageError("Viewers, and more than 20 players, need --together.");
  }
  if (arguments.Has("--rate") != arguments.Has("--closed-loop")) return absl::OkStatus();
  return UsageError("Give either --rate PER_SECOND or --closed-loop.");
}

absl::StatusOr<LoadPlan> PlanFrom(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(CheckKindOfRun(arguments));
  LoadPlan plan{.routed = arguments.Text("--routing") == "match",
                .tls = environment.tls(),
                .app_key = environment.app_key(),
                .matches = static_cast<int>(
                    arguments.Integer("--matches").value_or(arguments.Has("--together") ? 1 : 50)),
                .players = static_cast<int>(arguments.Integer("--players").value_or(4)),
                .viewers = static_cast<int>(arguments.Integer("--viewers").value_or(0)),
                .rate = arguments.Number("--rate"),
                .first_version = static_cast<int>(arguments.Integer("--from-version").value_or(0)),
                .warm_up = absl::Seconds(arguments.Integer("--warm-up-seconds").value_or(1)),
                .duration = absl::Seconds(arguments.Integer("--seconds").value_or(10)),
                .unary = arguments.Has("--unary"),
                .all_views = arguments.Has("--all-views")};
  if (plan.rate && *plan.rate < 0.01) return UsageError("--rate must be at least 0.01.");
  plan.connections =
      arguments.Integer("--connections")
          .value_or(std::min(plan.matches * plan.players + plan.viewers, kMaxDefaultConnections));
  ASSIGN_OR_RETURN(plan.settings, SettingsFrom(arguments));
  // Waiting for challengers would measure the clock and not the server.
  if (!plan.settings.has_challenge_window_seconds()) plan.settings.set_challenge_window_seconds(0);
  ASSIGN_OR_RETURN(plan.addresses, environment.GameAddresses(IfStopped::kFail));
  if (arguments.Text("--transport") == "websocket") {
    RETURN_IF_ERROR(PlanWebSockets(arguments, environment, plan));
  }
  return plan;
}

double MovesPerSecond(const LoadPlan& plan, const LoadResult& result) {
  return result.moves / absl::ToDoubleSeconds(plan.duration);
}

std::string AsJson(const LoadPlan& plan, const LoadResult& result) {
  const auto entry = [](std::string* text, const auto& error) {
    absl::StrAppend(text, JsonString(error.first), ":", error.second);
  };
  const Latencies& latencies = result.latencies;
  return absl::StrFormat(
      R"({"commands_per_second":%.1f,"p50_ms":%.2f,"p90_ms":%.2f,"p99_ms":%.2f,"p999_ms":%.2f,)"
      R"("max_ms":%.2f,"commands":%d,"unsent_commands":%d,"errors":%d,"errors_by_reason":{%s},)"
      R"("refusal_p99_ms":%.2f,"lost_updates":%d,"retries":%d,"matches_finished":%d,"matches":%d,)"
      R"("streams":%d,"connections":%d,"driver_cpu_share":%.2f,"driver_limited":%s})",
      MovesPerSecond(plan, result), latencies.Milliseconds(0.5), latencies.Milliseconds(0.9),
      latencies.Milliseconds(0.99), latencies.Milliseconds(0.999), latencies.Milliseconds(1),
      result.moves, result.unsent_moves, result.errors(),
      absl::StrJoin(result.errors_by_reason, ",", entry),
      result.refusal_latencies.Milliseconds(0.99), result.lost_updates, result.retries,
      result.matches_finished, plan.matches, plan.matches * plan.players,
      plan.connections + result.extra_connections +
          (plan.over_websocket() ? plan.matches * plan.players : 0),
      result.driver_cpu_share, result.driver_cpu_share > kDriverLimitShare ? "true" : "false");
}

std::string AsText(const LoadPlan& plan, const LoadResult& result) {
  const Latencies& latencies = result.latencies;
  std::string text = absl::StrFormat(
      "Moves             %.0f a second, %d in all; %d were due and never sent\n"
      "Latency           p50 %.2f ms, p90 %.2f ms, p99 %.2f ms, p99.9 %.2f ms, most %.2f ms\n"
      "Matches finished  %d\n"
      "Lost updates      %d\n"
      "Retries           %d\n"
      "Errors            %d\n",
      MovesPerSecond(plan, result), result.moves, result.unsent_moves, latencies.Milliseconds(0.5),
      latencies.Milliseconds(0.9), latencies.Milliseconds(0.99), latencies.Milliseconds(0.999),
      latencies.Milliseconds(1), result.matches_finished, result.lost_updates, result.retries,
      result.errors());
  for (const auto& [reason, count] : result.errors_by_reason) {
    absl::StrAppendFormat(&text, "  %s: %d\n", reason, count);
  }
  absl::StrAppendFormat(&text, "Driver            %.0f%% of a core: %s",
                        100 * result.driver_cpu_share,
                        result.driver_cpu_share > kDriverLimitShare
                            ? "it was the limit, so the server may manage more"
                            : "it had time to spare");
  return text;
}

std::vector<std::string> MissedThresholds(const Arguments& arguments, const LoadPlan& plan,
                                          const LoadResult& result) {
  std::vector<std::string> missed;
  if (result.lost_updates > 0) missed.emplace_back("no lost update");
  const auto most_ms = arguments.Number("--max-p99-ms");
  if (most_ms && (result.moves == 0 || result.latencies.Milliseconds(0.99) > *most_ms)) {
    missed.emplace_back("--max-p99-ms");
  }
  const auto least_moves = arguments.Number("--min-commands-per-second");
  if (least_moves && MovesPerSecond(plan, result) < *least_moves) {
    missed.emplace_back("--min-commands-per-second");
  }
  const auto most_errors = arguments.Integer("--max-errors");
  if (most_errors && result.errors() > *most_errors) missed.emplace_back("--max-errors");
  return missed;
}

absl::Status ReportMisses(const std::vector<std::string>& missed, const Output& output) {
  if (missed.empty()) return absl::OkStatus();
  output.Note("Missed: " + absl::StrJoin(missed, ", ") + ".");
  return AlreadyReported(absl::FailedPreconditionError("A threshold was missed."));
}

absl::Status Load(const Arguments& arguments, Environment& environment) {
  const Output& output = environment.output();
  ASSIGN_OR_RETURN(const LoadPlan plan, PlanFrom(arguments, environment));
  if (plan.settings.together()) {
    ASSIGN_OR_RETURN(const CrowdResult crowd, RunCrowd(plan));
    output.Line(output.json() ? CrowdAsJson(plan, crowd) : CrowdAsText(plan, crowd));
    return ReportMisses(MissedThresholds(arguments, plan, crowd.load), output);
  }
  const std::string report = arguments.Text("--report");
  absl::Status unwritable = absl::FailedPreconditionError(
      absl::StrCat("Cannot write ", report, ". Give --report a file in a folder that you own."));
  if (arguments.Has("--report") && !std::ofstream(report, std::ios::app)) return unwritable;
  ASSIGN_OR_RETURN(const LoadResult result,
                   RunLoad(plan, [&](const std::string& line) { output.Note(line); }));
  if (result.extra_connections > 0) {
    output.Note(absl::StrFormat(
        "Opened %d more than the %d planned connections: the server limits the streams on each.",
        result.extra_connections, plan.connections));
  }
  output.Line(output.json() ? AsJson(plan, result) : AsText(plan, result));
  if (!report.empty() &&
      !(std::ofstream(report) << HtmlReport(plan, result, AsText(plan, result)) << std::flush)) {
    return unwritable;
  }
  return ReportMisses(MissedThresholds(arguments, plan, result), output);
}

}  // namespace
}  // namespace yearworm::client

int main(int argc, char** argv) {
  namespace client = yearworm::client;
  client::Command program = client::LoadDriverCommand();
  program.name = "yearworm-load";
  program.run = client::Load;
  return client::RunProgram(program, {argv + 1, argv + argc});
}
