#include <gtest/gtest.h>

#include "tools/load/latencies.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::client {
namespace {

TEST(Latencies, PercentilesAreNeverTooLowAndAtMostOnePercentTooHigh) {
  Latencies latencies;
  for (int millis = 1; millis <= 1000; ++millis) latencies.Add(absl::Milliseconds(millis));
  for (const double fraction : {0.001, 0.5, 0.99, 1.0}) {
    EXPECT_GE(latencies.Milliseconds(fraction), 1000 * fraction);
    EXPECT_LE(latencies.Milliseconds(fraction), 1010 * fraction);
  }
}

TEST(Latencies, NoneGiveZero) { EXPECT_EQ(Latencies().Milliseconds(0.99), 0); }

}  // namespace
}  // namespace yearworm::client
