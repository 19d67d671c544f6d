#include "services/deck/deal/shuffle.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <vector>

#include "absl/strings/str_cat.h"

namespace yearworm::deck {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// How many standard deviations Pearson's statistic is from what equally likely cells would give.
double Unevenness(const std::vector<int>& cells) {
  const double expected = std::accumulate(cells.begin(), cells.end(), 0.0) / cells.size();
  double statistic = 0;
  for (const int seen : cells) statistic += (seen - expected) * (seen - expected) / expected;
  const double freedom = cells.size() - 1.0;
  return std::abs(statistic - freedom) / std::sqrt(2 * freedom);
}

// Matches in the database rest on these orders: see kShuffleVersion.
TEST(Shuffle, VersionOneKeepsItsOrder) {
  EXPECT_THAT(Shuffle("golden", 10).Stretch(0, 10), ElementsAre(5, 9, 6, 2, 4, 7, 8, 1, 0, 3));
  EXPECT_THAT(Shuffle("golden", 1024).Stretch(1020, 4), ElementsAre(578, 51, 591, 719));
  EXPECT_THAT(Shuffle("golden", 1025).Stretch(0, 4), ElementsAre(940, 662, 854, 418));
  EXPECT_THAT(Shuffle("golden", 300'000).Stretch(299'996, 4),
              ElementsAre(177399, 152736, 217281, 76711));
}

TEST(Shuffle, DealingToTheEndGivesEachEntryOnce) {
  for (const int size : {1, 2, 3, 37, 1023, 1024, 1025, 1089, 1090, 32'654}) {
    const Shuffle shuffle("key", size);
    std::vector<int> dealt;
    for (int offset = 0; offset < size; offset += 37) {
      for (const int entry : shuffle.Stretch(offset, 37)) dealt.push_back(entry);
    }
    EXPECT_EQ(dealt, shuffle.Stretch(0, size)) << size;
    std::sort(dealt.begin(), dealt.end());
    std::vector<int> all(size);
    std::iota(all.begin(), all.end(), 0);
    EXPECT_EQ(dealt, all) << size;
  }
}

TEST(Shuffle, NothingLiesBeyondTheEnd) {
  EXPECT_THAT(Shuffle("key", 0).Stretch(0, 5), IsEmpty());
  EXPECT_THAT(Shuffle("key", 5).Stretch(5, 5), IsEmpty());
  EXPECT_THAT(Shuffle("key", 5000).Stretch(INT_MAX, INT_MAX), IsEmpty());
  EXPECT_EQ(Shuffle("key", 5000).Stretch(4998, INT_MAX).size(), 2U);
}

TEST(Shuffle, EveryOrderOfASmallDeckIsEquallyLikely) {
  std::map<std::vector<int>, int> orders;
  for (int seed = 0; seed < 60'000; ++seed) ++orders[Shuffle(absl::StrCat(seed), 5).Stretch(0, 5)];
  ASSERT_EQ(orders.size(), 120U);
  std::vector<int> counts;
  counts.reserve(orders.size());
  for (const auto& order : orders) counts.push_back(order.second);
  EXPECT_LT(Unevenness(counts), 4);
}

TEST(Shuffle, AnyEntryIsEquallyLikelyAtAnyPlaceAndAfterAnyOther) {
  for (const int size : {300, 1025, 2000}) {
    for (const int offset : {0, size / 3}) {
      std::vector<int> entries(size);
      std::vector<int> steps(size - 1);
      for (int seed = 0; seed < 40'000; ++seed) {
        const std::vector<int> pair = Shuffle(absl::StrCat(seed), size).Stretch(offset, 2);
        ++entries[pair[0]];
        ++steps[(pair[1] - pair[0] + size) % size - 1];
      }
      EXPECT_LT(Unevenness(entries), 4) << size << " at " << offset;
      EXPECT_LT(Unevenness(steps), 4) << size << " at " << offset;
    }
  }
}

TEST(Shuffle, OneLargeShuffleSpreadsEachPartOfTheDeckOverEachPartOfTheOrder) {
  constexpr int kSize = 300'000;
  constexpr int kParts = 30;
  const std::vector<int> order = Shuffle("key", kSize).Stretch(0, kSize);
  std::vector<int> cells(size_t{kParts} * kParts);
  for (int place = 0; place < kSize; ++place) {
    ++cells[place * kParts / kSize * kParts + order[place] * kParts / kSize];
  }
  EXPECT_LT(Unevenness(cells), 4);
}

}  // namespace
}  // namespace yearworm::deck
