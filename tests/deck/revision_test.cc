#include "services/deck/revision.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <utility>
#include <vector>

#include "api/refusal.h"
#include "services/deck/deal/selection.h"

namespace yearworm::deck {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::Pair;

std::vector<std::pair<int, int>> Selected(const std::vector<const Catalogue*>& decks,
                                          const v1::SongFilter& filter) {
  std::vector<std::pair<int, int>> picks;
  for (const Pick& pick : Select(decks, *Filter::From(filter)).picks) {
    picks.emplace_back(pick.deck, pick.position);
  }
  return picks;
}

TEST(Revision, IndexesPassOverEveryPatternOfGaps) {
  for (int pattern = 0; pattern < 256; ++pattern) {
    Revision revision{.positions = 8};
    std::vector<int> present;
    for (int position = 0; position < 8; ++position) {
      (pattern >> position & 1 ? revision.gaps : present).push_back(position);
    }
    ASSERT_EQ(revision.song_count(), static_cast<int>(present.size()));
    for (int index = 0; index < revision.song_count(); ++index) {
      EXPECT_EQ(revision.PositionOf(index), present[index]) << pattern;
    }
  }
}

TEST(Select, KeepsTheYearsInRangeThatHaveAnyOfTheTags) {
  const Catalogue deck{.entries = {{1, 0, 1979}, {2, 1, 1980}, {3, 4, 1985}, {4, 5, 1989}},
                       .tagged = {{"rock", {0, 1}}, {"pop", {1, 3}}}};
  v1::SongFilter filter;
  filter.set_min_year(1980);
  filter.set_max_year(1989);
  EXPECT_THAT(Selected({&deck}, filter), ElementsAre(Pair(0, 1), Pair(0, 4), Pair(0, 5)));
  for (const char* tag : {" Rock", "POP", "polka"}) filter.add_tags(tag);
  EXPECT_THAT(Selected({&deck}, filter), ElementsAre(Pair(0, 1), Pair(0, 5)));
}

TEST(Select, MostDecksDecideAYearAndAWideTieHoldsTheSongBack) {
  const Catalogue first{.entries = {{1, 0, 1961}, {2, 1, 1991}, {3, 2, 1970}}};
  const Catalogue second{.entries = {{2, 0, 1990}, {3, 1, 1972}, {1, 2, 1977}}};
  const Catalogue third{.entries = {{1, 0, 1977}}};
  EXPECT_THAT(Selected({&first, &second, &third}, {}), ElementsAre(Pair(1, 2), Pair(1, 0)));
  EXPECT_EQ(Select({&first, &second, &third}, *Filter::From({})).held_back, 1);
  EXPECT_EQ(Select({&first, &first, &second}, *Filter::From({})).held_back, 2);
}

TEST(Select, ACorrectionOutvotesOtherDecksAndADoubtfulYearHasNoVote) {
  const Catalogue first{
      .entries = {{.hash = 1, .position = 0, .year = 1980, .weight = YearClaim::kCorrected},
                  {.hash = 2, .position = 1, .year = 1950, .weight = YearClaim::kDoubtful}}};
  const Catalogue second{.entries = {{1, 0, 1970}, {2, 1, 1990}}};
  const Catalogue third{.entries = {{1, 0, 1970}}};
  EXPECT_THAT(Selected({&first, &second, &third}, {}), ElementsAre(Pair(0, 0), Pair(1, 1)));
  EXPECT_THAT(Selected({&first}, {}), ElementsAre(Pair(0, 0)));
}

TEST(Select, ASongIsCleanOnlyIfOneDeckSaysSoAndNoneSaysOtherwise) {
  const Catalogue first{
      .entries = {{1, 0, 1990, 0, false, /*clean_lyrics=*/true}, {2, 1, 1990}, {3, 2, 2000}}};
  const Catalogue second{.entries = {{1, 0, 1990, 0, /*explicit_lyrics=*/true},
                                     {3, 1, 2000, 0, false, /*clean_lyrics=*/true}}};
  v1::SongFilter filter;
  filter.set_exclude_explicit(true);
  EXPECT_THAT(Selected({&first, &second}, filter), ElementsAre(Pair(0, 2)));
  EXPECT_EQ(Select({&first, &second}, *Filter::From(filter)).unmarked, 1);
  EXPECT_EQ(Selected({&first, &second}, {}).size(), 3);
}

TEST(SelectByOldestYear, KeepsTheSongsThatARunningMatchBeganWith) {
  const Catalogue first{.entries = {{1, 0, 2011}, {2, 1, 1990}}};
  const Catalogue second{.entries = {{2, 0, 1990}, {3, 1, 2000}, {1, 2, 1977}}};
  v1::SongFilter filter;
  filter.set_exclude_explicit(true);
  EXPECT_THAT(SelectByOldestYear({&first, &second}, *Filter::From(filter)).picks,
              ElementsAre(FieldsAre(1, 2), FieldsAre(0, 1), FieldsAre(1, 1)));
}

TEST(Filter, ARangeThatRunsBackwardsIsRefused) {
  v1::SongFilter filter;
  filter.set_min_year(1990);
  filter.set_max_year(1980);
  EXPECT_EQ(ReasonOf(Filter::From(filter).status()), "BAD_FILTER");
}

}  // namespace
}  // namespace yearworm::deck
