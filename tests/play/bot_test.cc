#include "client/bots/bot.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <numeric>

#include "client/play/bot_pacing.h"
#include "tests/play/tables.h"

namespace yearworm::play {
namespace {

constexpr int kTries = 1000;
constexpr Pace kPace{.beat = absl::Seconds(1), .pause = absl::Seconds(1)};

// How often the seat makes each kind of move, with KIND_NOT_SET for none.
std::map<int, int> Tally(const Table& table, int seat) {
  std::mt19937_64 random(1);
  std::map<int, int> tally;
  for (int i = 0; i < kTries; ++i) {
    ++tally[bots::ChooseMove(table.view, seat, random).value_or(v1::Move()).kind_case()];
  }
  return tally;
}

TEST(Bot, ItPlacesInTheWidestGap) {
  const Table table = Listening({"Bot"}, {1958, 1962, 2015});
  const std::vector<double> odds = bots::SlotOdds(table.view);
  EXPECT_NEAR(std::accumulate(odds.begin(), odds.end(), 0.0), 1, 1e-9);
  std::mt19937_64 random(1);
  EXPECT_EQ(bots::ChooseMove(table.view, 0, random)->place().slot(), 2);
}

TEST(Bot, ItLearnsTheDeckFromOtherTimelines) {
  Table table = Listening({"Bot", "Ann"}, {1965});
  EXPECT_LT(bots::SlotOdds(table.view)[0], 0.5);
  table.view.mutable_players(1)->clear_timeline();
  for (int i = 0; i < 15; ++i) table.view.mutable_players(1)->add_timeline()->set_year(1940);
  EXPECT_GT(bots::SlotOdds(table.view)[0], 0.5);
}

TEST(Bot, ItBuysAHardCardButNotAnEasyOne) {
  Table easy = Listening({"Bot"}, {1960});
  Table hard = Listening({"Bot"}, {1965, 1980, 1995, 2010});
  for (Table* table : {&easy, &hard}) Allow(*table, 0, v1::MOVE_KIND_BUY);
  EXPECT_EQ(Tally(easy, 0)[v1::Move::kPlace], kTries);
  EXPECT_EQ(Tally(hard, 0)[v1::Move::kBuy], kTries);
}

TEST(Bot, ItSkipsSeldom) {
  Table table = Listening({"Bot"}, {1965, 1980, 1995, 2010});
  Allow(table, 0, v1::MOVE_KIND_SKIP);
  EXPECT_THAT(Tally(table, 0)[v1::Move::kSkip], testing::AllOf(testing::Gt(0), testing::Lt(200)));
}

TEST(Bot, ItChallengesAnUnlikelySlotAndPassesALikelyOne) {
  Table unlikely = Placed({"Ann", "Bot"}, 2020);
  Table likely = Placed({"Ann", "Bot"}, 1958);
  for (Table* table : {&unlikely, &likely}) Allow(*table, 1, v1::MOVE_KIND_PASS);
  EXPECT_GT(Tally(unlikely, 1)[v1::Move::kChallenge], kTries / 2);
  EXPECT_EQ(Tally(likely, 1)[v1::Move::kPass], kTries);
  unlikely.view.mutable_settings()->set_name_to_win(v1::NAME_RULE_TITLE_AND_ARTIST);
  EXPECT_EQ(Tally(unlikely, 1)[v1::Move::kPass], kTries);
}

TEST(Bot, ItMakesNoMoveThatTheViewDoesNotAllow) {
  Table table = Placed({"Ann", "Bot"}, 2020);
  AllowNothing(table);
  for (const int seat : {0, 1, 2}) EXPECT_EQ(Tally(table, seat)[v1::Move::KIND_NOT_SET], kTries);
}

TEST(Bot, ItAcceptsANearMissAndNoOtherWrongName) {
  Table table = Listening({"Ann", "Bot"}, {1980});
  Allow(table, 1, v1::MOVE_KIND_OVERRIDE).add_seats(0);
  EXPECT_EQ(Tally(table, 1)[v1::Move::kOverride], 0);
  table.view.mutable_turn()->mutable_result()->mutable_placement()->set_near_miss(true);
  EXPECT_EQ(Tally(table, 1)[v1::Move::kOverride], kTries);
}

TEST(BotPacing, ABotHoldsItsRevealWhileAPersonCouldChallenge) {
  Table table = Placed({"Ska (bot)", "Ann"});
  BotPacing pacing(kPace, 1);
  EXPECT_FALSE(pacing.TakeDueMove(table, false));
  table.now += absl::Seconds(14);
  EXPECT_FALSE(pacing.TakeDueMove(table, false));
  table.now += absl::Minutes(5);
  EXPECT_FALSE(pacing.TakeDueMove(table, true));
  table.now = pacing.pause()->end;
  EXPECT_TRUE(pacing.TakeDueMove(table, false).value_or(v1::Move()).has_reveal());
}

TEST(BotPacing, APersonCanEndThePause) {
  const Table table = Placed({"Ska (bot)", "Ann"});
  BotPacing pacing(kPace, 1);
  EXPECT_FALSE(pacing.TakeDueMove(table, false));
  pacing.EndPause();
  EXPECT_TRUE(pacing.TakeDueMove(table, false));
}

}  // namespace
}  // namespace yearworm::play
