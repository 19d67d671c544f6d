// Runs the simulator. It uses the seeds from YEARWORM_SEED on, and YEARWORM_SEEDS says how many. A
// seed that fails prints the end of its trace.
#include <gtest/gtest.h>

#include <cstdlib>
#include <iostream>

#include "services/common/log.h"
#include "tests/simulator/simulation.h"

namespace yearworm::game::simulator {
namespace {

constexpr size_t kTraceEndBytes = 6000;

uint64_t Setting(const char* name, uint64_t fallback) {
  const char* text = std::getenv(name);
  return text == nullptr ? fallback : std::strtoull(text, nullptr, 10);
}

// The broken guarantee, or an empty string.
std::string Failure(uint64_t seed, Coverage& coverage, std::string* trace) {
  try {
    Simulate(seed, coverage, trace);
    return "";
  } catch (const std::logic_error& broken) {
    return broken.what();
  }
}

class ClusterSimulator : public testing::Test {
 protected:
  static void SetUpTestSuite() { StartLogging("simulator", "error"); }
};

TEST_F(ClusterSimulator, EveryGuaranteeHoldsThroughEveryFault) {
  const uint64_t first = Setting("YEARWORM_SEED", 1);
  const uint64_t count = Setting("YEARWORM_SEEDS", 2000);
  Coverage coverage;
  for (uint64_t seed = first; seed < first + count; ++seed) {
    if (Failure(seed, coverage, nullptr).empty()) continue;
    std::string trace;
    const std::string failure = Failure(seed, coverage, &trace);
    FAIL() << trace.substr(count == 1 ? 0 : trace.size() - std::min(trace.size(), kTraceEndBytes))
           << "Broken: " << failure << "\nFor the whole trace: YEARWORM_SEED=" << seed
           << " YEARWORM_SEEDS=1";
  }
  std::cout << count << " seeds passed:";
  for (const auto& [what, times] : coverage) std::cout << " " << what << " " << times << ";";
  std::cout << "\n";
  if (count < 1000) return;
  for (const char* what : {"crash",
                           "pause",
                           "restore",
                           "clock jump",
                           "a failover lost a row",
                           "a match was loaded from a checkpoint",
                           "rematch",
                           "a player was erased",
                           "a replica froze inside an erasure",
                           "a statement waited for a lock",
                           "a snapshot replaced a history",
                           "a turn was taken back",
                           "a seat was passed over",
                           "a match was paused",
                           "the feed had match.started",
                           "the feed had match.ended",
                           "the feed had song.reported",
                           "a member moved for a team",
                           "answers shared a commit",
                           "a shared commit came second",
                           "a shared commit was left in doubt",
                           "an answer lost the race with the reveal",
                           "several seats won a card",
                           "END_REASON_ROUNDS_PLAYED",
                           "END_REASON_OUT_OF_TOKENS",
                           "an acknowledged command was repeated",
                           "DATABASE_UNAVAILABLE",
                           "DECK_UNAVAILABLE",
                           "DRAINING",
                           "HISTORY_CHANGED",
                           "MATCH_TOO_NEW",
                           "NOT_YOUR_TURN",
                           "OVERLOADED",
                           "PLAYER_DEPARTED",
                           "TOO_MANY_MATCHES",
                           "WATCHER_TOO_SLOW"}) {
    EXPECT_GT(coverage[what], 0) << what << " never happened";
  }
}

TEST_F(ClusterSimulator, ASeedGivesTheSameTraceTwiceAndAnotherSeedAnother) {
  Coverage coverage;
  std::string previous;
  for (uint64_t seed = 1; seed <= 50; ++seed) {
    std::string once, again;
    Failure(seed, coverage, &once);
    Failure(seed, coverage, &again);
    ASSERT_EQ(once, again) << "seed " << seed;
    ASSERT_NE(once, std::exchange(previous, once)) << "seed " << seed;
  }
}

}  // namespace

}  // namespace yearworm::game::simulator
