#include "client/cli/load_flags.h"

#include "client/cli/settings_flags.h"

namespace yearworm::client {
namespace {

Parameter Count(std::string name, std::string help, int64_t min, int64_t max) {
  return {.name = std::move(name),
          .help = std::move(help),
          .type = Type::kInteger,
          .min = min,
          .max = max};
}

}  // namespace

Command LoadDriverCommand() {
  return {
      .name = "load",
      .summary = "Measure a server with bots that play whole matches.",
      .details =
          "Every bot has its own access token and stream. A move is done when every player has\n"
          "its update. With --rate, its latency counts from when it was due, however late it was\n"
          "sent. Exits with 1 if an update is lost or a given threshold is missed.\n"
          "With --together, one match plays round after round, each answered within two seconds.",
      .example =
          "yearworm load --matches 50 --players 4 --seconds 10 --closed-loop\n"
          "yearworm load --matches 1000 --seconds 60 --rate 100 --max-p99-ms 50 --max-errors 0\n"
          "yearworm load --together --players 1000 --viewers 10000",
      .parameters = WithSettingsFlags({
          Count("--matches", "Matches at a time. Default: 50", 1, 1'000'000),
          Count("--players", "Bots in each: up to 20, or 1,000 with --together. Default: 4", 1,
                1000),
          Count("--viewers", "With --together, streams that only look on. Default: 0", 0,
                1'000'000),
          Count("--seconds", "How long to measure. Default: 10", 1, 86'400),
          Count("--warm-up-seconds", "How long to play before that. Default: 1", 0, 3600),
          Count("--from-version", "First play each match to this version, at full speed", 0,
                100'000),
          {.name = "--rate",
           .help = "Offer this many moves a second",
           .type = Type::kNumber,
           .value_name = "PER_SECOND",
           .max = 1'000'000},
          {.name = "--closed-loop",
           .help = "Move again as soon as a move is done, to find the peak",
           .type = Type::kSwitch},
          Count("--connections", "In all. Default: one a player, up to 256", 1, 10'000),
          {.name = "--transport",
           .help = "What the streams travel over. Default: grpc",
           .choices = {"grpc", "websocket"}},
          {.name = "--http-server",
           .help =
               "The servers' HTTP ports, for WebSockets. Default: those of `serve`, or --server",
           .value_name = "HOST:PORT,..."},
          {.name = "--routing",
           .help = "Bring a match's players to one replica, or spread them. Default: random",
           .choices = {"match", "random"}},
          {.name = "--report",
           .help = "Write a web page with plots of latency and throughput over time",
           .type = Type::kPath},
          {.name = "--unary",
           .help = "Send each move as a call of its own, and not on the stream",
           .type = Type::kSwitch},
          {.name = "--all-views",
           .help = "Every stream takes the view with each update, and not only one a match",
           .type = Type::kSwitch},
          {.name = "--max-p99-ms", .help = "Fail above this latency", .type = Type::kNumber},
          {.name = "--min-commands-per-second",
           .help = "Fail below this throughput",
           .type = Type::kNumber},
          {.name = "--max-errors", .help = "Fail above this many errors", .type = Type::kInteger},
      })};
}

}  // namespace yearworm::client
