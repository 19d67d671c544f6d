// Mending slips: take-backs, pass-overs and withdrawn guesses.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using testing::ElementsAre;

TEST(TakeBack, A9_ABuyIsUndoneAndItsPlayerGetsANewCard) {
  TestMatch match = Playing("Ann Bo", "mode: MODE_CHILL", {1970, 1980, 1990, 2000});
  match.Do("Ann buy; host take_back");
  EXPECT_EQ(match.Tokens("Ann"), 3);
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1970));
  EXPECT_EQ(match.view().turn().number(), 1);
  match.Do("Ann place 1; Ann reveal");
  EXPECT_THAT(match.Titles("Ann"), ElementsAre("Song 0", "Song 3"));
}

TEST(TakeBack, A9_ACardThatIsStillFaceDownStaysInPlayWithoutWhatWasDoneToIt) {
  TestMatch match = Playing("Ann Bo", "", {1970, 1980, 1990});
  match.Do("Ann place 0; Ann guess @ / @; Bo challenge 1");
  const int draw = match.view().turn().draw();
  match.Do("host take_back");
  EXPECT_EQ(match.view().phase(), v1::PHASE_LISTENING);
  EXPECT_FALSE(match.view().turn().has_guess() || match.view().turn().has_challenge());
  EXPECT_GT(match.view().turn().draw(), draw);
  EXPECT_EQ(match.Tokens("Bo"), 2);
  match.Do("Ann place 1; Ann reveal");
  EXPECT_THAT(match.Titles("Ann"), ElementsAre("Song 0", "Song 2"));
}

TEST(TakeBack, A9_ReachesTheTurnBeforeUntilSomeoneMovesAndNoFurther) {
  TestMatch match = Playing("Ann Bo Cy", "", {1970, 1980, 1985, 1990, 2000});
  EXPECT_EQ(match.Try("host take_back"), "NOTHING_TO_TAKE_BACK");
  match.Do("Ann place 0; Ann guess @ / @; Cy challenge 1; Ann reveal; Ann next; host take_back");
  EXPECT_EQ(match.Active(), "Ann");
  EXPECT_THAT(match.Years("Cy"), ElementsAre(1985));
  EXPECT_THAT((std::vector{match.Tokens("Ann"), match.Tokens("Cy")}), ElementsAre(2, 2));
  EXPECT_EQ(match.Try("host take_back"), "NOTHING_TO_TAKE_BACK");

  match.Do("Ann place 1; Ann reveal; Ann next; Bo place 0; host take_back");
  EXPECT_EQ(match.Active(), "Bo");
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1970, 2000));
  EXPECT_EQ(match.Try("host take_back"), "NOTHING_TO_TAKE_BACK");
}

TEST(TakeBack, A9_ANamedTurnIsUndoneThoughTheNextPlayerHasBegun) {
  TestMatch match = Playing("Ann Bo", "", {1970, 1980, 1990, 2000});
  match.Do("Ann place 1; Ann reveal; Ann next; Bo guess D; Bo place 0; host take_back 1");
  EXPECT_EQ(match.Active(), "Ann");
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1970));
  EXPECT_FALSE(match.view().turn().has_guess() || match.view().turn().has_slot());
  EXPECT_EQ(match.Try("host take_back 1"), "NOTHING_TO_TAKE_BACK");
}

TEST(TakeBack, A9_ANamedTurnThatIsOutOfReachUndoesNoOther) {
  for (const char* moves : {"Bo place 0; Bo reveal", "Bo skip", "Bo place 0; Ann challenge"}) {
    TestMatch match = Playing("Ann Bo", "", {1970, 1980, 1990, 2000});
    match.Do("Ann place 1; Ann reveal; Ann next");
    EXPECT_EQ(match.Try("host take_back 2"), "TURN_OUT_OF_REACH");
    match.Do(moves);
    EXPECT_EQ(match.Try("host take_back 1"), "TURN_OUT_OF_REACH") << moves;
    match.Do("host take_back 2");
    EXPECT_THAT(match.Years("Ann"), ElementsAre(1970, 1990));
  }
}

TEST(TakeBack, A9_ASkipsTokenComesBackAndTheShownCardStaysOut) {
  TestMatch match = Playing("Ann Bo", "", {1970, 1980, 1990, 2000});
  match.Do("Ann skip; host take_back; Ann place 1; Ann reveal");
  EXPECT_EQ(match.Tokens("Ann"), 2);
  EXPECT_EQ(match.result().card().title(), "Song 3");
}

TEST(TakeBack, A9_IsTheHostsAloneNeedsACardAndShowsInTheHistory) {
  TestMatch match = Started("Ann Bo", "", {1970, 1980, 1990, 2000});
  match.Do("Ann place 1; Ann reveal");
  EXPECT_EQ(match.Try("Bo take_back"), "HOST_ONLY");
  match.Do("host take_back");
  EXPECT_TRUE(match.log().back().events(0).has_turn_taken_back());
  match.Do("Ann place 1; Ann reveal");
  EXPECT_EQ(match.Try("host take_back"), "DECK_EMPTY");
}

TEST(PassOver, A10_EndsTheTurnAndThePlayerStays) {
  TestMatch match = Playing("Ann Bo Cy", "first_player: 'Bo'", {1970, 1980, 1985, 1990});
  match.Do("Bo place 0; Cy challenge");
  EXPECT_EQ(match.Try("Cy pass_over"), "NOT_STALLED");
  match.Do("host pass_over");
  EXPECT_EQ(match.Active(), "Cy");
  EXPECT_EQ(match.Tokens("Cy"), 2);
  EXPECT_THAT(match.Years("Bo"), ElementsAre(1980));
  match.Do("host pass_over; host pass_over");
  EXPECT_EQ(match.Active(), "Bo");
  match.Do("Bo place 1; Bo reveal");
  EXPECT_NE(match.Try("host pass_over"), "OK");
}

TEST(Guess, T3_AWithdrawnGuessIsNotJudged) {
  TestMatch match = Playing("Ann Bo", "", {1970, 1980, 1990});
  EXPECT_EQ(match.Try("Ann withdraw_guess"), "NOTHING_TO_WITHDRAW");
  match.Do("Ann guess @ / @; Ann withdraw_guess; Ann place 1; Ann reveal");
  EXPECT_FALSE(match.result().placement().has_guess());
  EXPECT_EQ(match.Tokens("Ann"), 2);
}

}  // namespace
}  // namespace yearworm::game::rules
