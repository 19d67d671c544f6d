// Expert, Co-op, and a fixed number of rounds.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

TEST(Expert, G2_ACardTakesTheSlotTheNamesAndTheExactYearAndNoTokenIsEarned) {
  for (const auto& [guess, fate] : {std::pair("@ / @ / 1990", v1::CARD_FATE_KEPT),
                                    std::pair("@ / @ / 1991", v1::CARD_FATE_DISCARDED),
                                    std::pair("@ / @", v1::CARD_FATE_DISCARDED),
                                    std::pair("@ / other / 1990", v1::CARD_FATE_DISCARDED)}) {
    TestMatch match = Playing("Ann Bo", "mode: MODE_EXPERT", {1970, 1980, 1990});
    match.Do(std::string("Ann place 1; Ann guess ") + guess + "; Ann reveal");
    EXPECT_EQ(match.result().fate(), fate) << guess;
    EXPECT_EQ(match.Tokens("Ann"), 3);
  }
}

TEST(Expert, G2_AChallengerNeedsTheYearTooAndGetsTheTokenBack) {
  TestMatch match = Playing("Ann Bo", "mode: MODE_EXPERT", {1970, 1980, 1990, 1960});
  match.Do("Ann place 0; Bo challenge 1 @ / @ / 1989; Ann reveal; Ann next");
  EXPECT_EQ(match.Tokens("Bo"), 2);
  match.Do("Bo place 1; Ann challenge 0 @ / @ / 1960; Bo reveal");
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1960, 1970));
  EXPECT_THAT(match.Years("Bo"), ElementsAre(1980));
  EXPECT_EQ(match.Tokens("Ann"), 3);
}

TEST(Expert, G2_AnOverrideMendsANameAndNeverAYear) {
  TestMatch match = Playing("Ann Bo", "mode: MODE_EXPERT", {1970, 1980, 1990, 2000});
  match.Do("Ann place 1; Ann guess other / @ / 1990; Ann reveal; Bo override");
  EXPECT_EQ(match.result().fate(), v1::CARD_FATE_KEPT);
  match.Do("Ann next; Bo place 1; Bo guess other / @ / 2001; Bo reveal; Ann override");
  EXPECT_EQ(match.result().fate(), v1::CARD_FATE_DISCARDED);
}

TEST(CoOp, G3_EveryoneIsOneTeamWithFiveTokensAndNoChallenges) {
  TestMatch match = Playing("Ann Bo Owls:Cy", "mode: MODE_CO_OP target: 2", {1970, 1980});
  EXPECT_THAT(match.Members("Everyone"), ElementsAre("Ann", "Bo", "Cy"));
  EXPECT_EQ(match.Tokens("Ann"), 5);
  match.Do("Bo place 1");
  EXPECT_NE(match.Try("Cy challenge 0"), "OK");
  match.Do("Cy reveal; Ann next");
  EXPECT_THAT(match.Winners(), ElementsAre("Everyone"));
}

TEST(CoOp, G3_ALostCardCostsATokenARightNameEarnsOneAndAnyMemberOverrides) {
  TestMatch match = Playing("Ann Bo", "mode: MODE_CO_OP", {1970});
  match.Do("Ann place 0; Ann reveal; Ann next; Ann place 0; Ann guess typo / @; Ann reveal");
  EXPECT_EQ(match.Tokens("Ann"), 3);
  match.Do("Ann override; Bo next; Bo place 1; Bo guess @ / @; Bo reveal");
  EXPECT_EQ(match.Tokens("Ann"), 5);
}

TEST(CoOp, G3_TheyLoseWithTheirLastTokenOrTheDecksLastCard) {
  TestMatch broke = Playing("Ann Bo", "mode: MODE_CO_OP starting_tokens: 1", {1970});
  broke.Do("Ann place 0; Ann reveal; Bo next");
  EXPECT_EQ(broke.view().end_reason(), v1::END_REASON_OUT_OF_TOKENS);
  EXPECT_THAT(broke.Winners(), IsEmpty());

  TestMatch short_deck = Started("Ann Bo", "mode: MODE_CO_OP", {1970, 1980});
  short_deck.Do("Ann place 1; Ann reveal; Bo next");
  EXPECT_EQ(short_deck.view().end_reason(), v1::END_REASON_DECK_EMPTY);
  EXPECT_THAT(short_deck.Winners(), IsEmpty());
}

TEST(CoOp, G3_SpendingTheLastTokenDoesNotLose) {
  TestMatch match = Playing("Ann Bo", "mode: MODE_CO_OP starting_tokens: 1", {1970});
  match.Do("Ann skip; Ann place 1; Ann reveal; Bo next");
  EXPECT_FALSE(match.view().finished());
}

TEST(CoOp, G3_ALobbyThatChangesModeAndBackKeepsItsSeats) {
  TestMatch match("Ann Owls:Bo Owls:Cy", "", SongsOf({1970, 1980, 1990}));
  match.Do("host set mode: MODE_CO_OP; join Di");
  EXPECT_THAT(match.Members("Everyone"), ElementsAre("Ann", "Bo", "Cy", "Di"));
  match.Do("host set mode: MODE_PRO");
  EXPECT_EQ(match.view().players_size(), 3);
  EXPECT_THAT(match.Members("Owls"), ElementsAre("Bo", "Cy"));
}

TEST(Rounds, G4_TheMatchEndsAfterThemAndMostCardsWin) {
  TestMatch match = Playing("Ann Bo", "rounds: 2", {1970, 1980});
  match.Do("Ann place 0; Ann reveal; Ann next; Bo place 1; Bo reveal");
  EXPECT_FALSE(match.view().last_round());
  match.Do("Bo next; Ann place 0; Ann guess @ / @; Ann reveal; Ann next");
  EXPECT_TRUE(match.view().last_round());
  match.Do("Bo place 0; Bo reveal; Bo next");
  EXPECT_EQ(match.view().end_reason(), v1::END_REASON_ROUNDS_PLAYED);
  EXPECT_THAT(match.Winners(), ElementsAre("Bo"));
}

TEST(Rounds, G4_AtTheTargetMostTokensWinAsEver) {
  TestMatch match = Playing("Ann Bo", "rounds: 1 target: 2", {1970, 1980});
  match.Do("Ann place 1; Ann guess @ / @; Ann reveal; Ann next; Bo place 1; Bo reveal; Bo next");
  EXPECT_EQ(match.view().end_reason(), v1::END_REASON_TARGET_REACHED);
  EXPECT_THAT(match.Winners(), ElementsAre("Ann"));
}

}  // namespace
}  // namespace yearworm::game::rules
