#include "api/routing.h"

#include "absl/strings/str_format.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"

namespace yearworm {
namespace {

TEST(Routing, ANewReplicaTakesItsShareAndNoOtherMatchMoves) {
  int moved = 0;
  for (int match = 0; match < 4000; ++match) {
    const std::string id = absl::StrFormat("%08x", match * 1'000'003U);
    const size_t home = RankReplicas(id, 4)[0];
    if (home == 3) {
      ++moved;
    } else {
      EXPECT_EQ(home, RankReplicas(id, 3)[0]);
    }
  }
  EXPECT_NEAR(moved, 1000, 100);
}

// The SDKs' tests and docs/api.md have the same example.
TEST(Routing, GivesTheManualsExample) {
  EXPECT_THAT(RankReplicas("9bba0b40-44f4-8df5-84a3-3ca0dea7c26a", 4),
              testing::ElementsAre(0, 2, 3, 1));
}

TEST(Routing, OnlyAnIdGoesIntoAHeader) {
  EXPECT_TRUE(IsRoutable("9BBA0B40-44f4-8df5-84a3-3ca0dea7c26a"));
  EXPECT_FALSE(IsRoutable("9bba0b40-44f4-8df5-84a3-3ca0dea7c2\r\n"));
  EXPECT_FALSE(IsRoutable(""));
}

}  // namespace
}  // namespace yearworm
