// Rules C1 to C7, the modes (M, P and Q), and the override (N5, N6).
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/refusal.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// Everyone holds 1980, and Ann has drawn `year`: for 1990, slot 1 is right.
TestMatch TableOfThree(const std::string& settings = "", int year = 1990) {
  return Playing("Ann Bo Cy", settings, {1980, 1980, 1980, year});
}

TestMatch Pro(int year = 1990) { return TableOfThree("mode: MODE_PRO", year); }
TestMatch QuickFire() { return TableOfThree("mode: MODE_QUICK_FIRE"); }

TEST(Challenge, C1_TheFirstCallerGetsTheChallengeAndALaterOnePaysNothing) {
  TestMatch m = TableOfThree();
  EXPECT_EQ(m.Try("Bo challenge 1"), "NOT_PLACED");
  m.Do("Ann place 0");
  EXPECT_EQ(m.Try("Ann challenge 1"), "OWN_CARD");
  m.Do("Bo challenge");
  EXPECT_EQ(m.Try("Cy challenge 1"), "ALREADY_CHALLENGED");
  EXPECT_EQ(m.Tokens("Bo"), 1);
  EXPECT_EQ(m.Tokens("Cy"), 2);
}

TEST(Challenge, C1_AChallengeNeedsAToken) {
  TestMatch m = TableOfThree("starting_tokens: 0");
  m.Do("Ann place 0");
  EXPECT_EQ(m.Try("Bo challenge 1"), "NOT_ENOUGH_TOKENS");
}

TEST(Challenge, C2_TheChallengerPicksAnotherSlotOnTheActivePlayersTimeline) {
  TestMatch m = TableOfThree();
  m.Do("Ann place 1; Ann reveal; Ann next; Bo place 0");
  EXPECT_EQ(m.Try("Ann challenge 0"), "SAME_SLOT");
  EXPECT_EQ(m.Try("Ann challenge 2"), "BAD_SLOT");
  EXPECT_EQ(m.Try("Ann challenge 1"), "OK");
}

TEST(Challenge, C3_ItFailsIfThePlacementIsRightEvenWhereBothSlotsAre) {
  TestMatch m = TableOfThree("", 1980);
  m.Do("Ann place 0; Bo challenge 1; Ann reveal");
  EXPECT_TRUE(m.result().challenge().slot_right());
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1980, 1980));
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1980));
}

TEST(Challenge, C4_ARightChallengerGetsTheCardOnTheirOwnTimeline) {
  TestMatch m = Playing("Ann Bo", "", {1980, 2000, 1990});
  m.Do("Ann place 0; Bo challenge 1; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_STOLEN);
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1990, 2000));
}

TEST(Challenge, C4_WhenBothAreWrongTheCardIsDiscarded) {
  TestMatch m = Playing("Ann Bo", "", {1980, 1980, 1990, 2020, 2000});
  m.Do("Ann place 1; Ann reveal; Ann next; Bo place 0; Bo reveal; Bo next");
  m.Do("Ann place 0; Bo challenge 1; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
}

TEST(Challenge, C5_TheTokenIsNotReturnedEvenToAWinner) {
  TestMatch m = TableOfThree();
  m.Do("Ann place 0; Bo challenge 1 @ / @; Ann reveal");
  EXPECT_EQ(m.result().owner_seat(), 1);
  EXPECT_EQ(m.Tokens("Bo"), 1);
}

TEST(Challenge, C6_AfterABareCallTheRevealWaitsForOneFinalAnswer) {
  TestMatch m = Pro();
  m.Do("Ann place 0; Bo challenge; wait 10");
  EXPECT_EQ(m.Try("Ann reveal"), "AWAITING_CHALLENGE_ANSWER");
  EXPECT_EQ(RetryDelayOf(m.refusal()), absl::Seconds(20));
  EXPECT_EQ(m.Try("Bo challenge"), "BAD_SLOT");
  m.Do("Bo challenge 1 Waterloo / ABBA");
  EXPECT_EQ(m.Tokens("Bo"), 4);
  EXPECT_EQ(m.view().turn().challenge().slot(), 1);
  EXPECT_THAT(m.view().DebugString(), Not(HasSubstr("Waterloo")));
  EXPECT_EQ(m.Try("Bo challenge 1 @ / @"), "ALREADY_CHALLENGED");
  m.Do("Ann reveal");
  EXPECT_EQ(m.result().challenge().guess().title(), "Waterloo");
}

TEST(Challenge, C6_AnUnansweredChallengeFails) {
  TestMatch m = TableOfThree();
  m.Do("Ann place 0; Bo challenge; wait 30");
  EXPECT_EQ(m.Try("Bo challenge 1"), "ALREADY_CHALLENGED");
  m.Do("Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
  EXPECT_EQ(m.Tokens("Bo"), 1);
}

TEST(Challenge, C7_ARevealWaitsForTheWindowAfterTheLatestPlacement) {
  TestMatch m = TableOfThree("challenge_window_seconds: 5");
  m.Do("Ann place 0; wait 4; Ann place 1; wait 4.5");
  EXPECT_EQ(m.Try("Ann reveal"), "CHALLENGE_WINDOW_OPEN");
  EXPECT_EQ(RetryDelayOf(m.refusal()), absl::Milliseconds(500));
  m.Do("wait 0.5");
  EXPECT_EQ(TestMatch(m).Try("Bo challenge 0"), "OK");
  EXPECT_EQ(m.Try("Ann reveal"), "OK");
}

TEST(Challenge, C7_TheDefaultWindowIsZeroOnlyWhileOneTokenHoldsEverySeat) {
  TestMatch m("- Ann+Bo", "allow_late_joins: true", SongsOf(std::vector<int>(9, 1990)));
  const auto window_after = [](TestMatch match, absl::string_view lines) {
    match.Do(lines);
    return match.view().settings().challenge_window_seconds();
  };
  EXPECT_EQ(window_after(m, "host start"), 0);
  EXPECT_EQ(window_after(m, "join Cy; host start"), 5);
  EXPECT_EQ(window_after(m, "host start; join Cy"), 5);
  EXPECT_EQ(window_after(m, "host start; host reassign Bo"), 5);
  EXPECT_EQ(window_after(m, "join Cy; host start; Cy leave"), 0);
}

TEST(Challenge, C7_TheWaitEndsEarlyOnceNobodyIsLeftToChallenge) {
  for (const char* others : {"Bo pass; Cy pass", "Bo challenge 1", "Bo pass; Cy leave"}) {
    TestMatch m = TableOfThree("challenge_window_seconds: 5");
    m.Do(std::string("Ann place 0;") + others);
    EXPECT_EQ(m.Try("Ann reveal"), "OK") << others;
  }
  TestMatch broke = TableOfThree("challenge_window_seconds: 5 starting_tokens: 0");
  broke.Do("Ann place 0");
  EXPECT_EQ(broke.Try("Ann reveal"), "OK");
}

TEST(Challenge, C7_APassIsFinalForThatPlacementOnly) {
  TestMatch m = TableOfThree("challenge_window_seconds: 5");
  m.Do("Ann place 0; Bo pass");
  EXPECT_EQ(m.Try("Bo challenge 1"), "ALREADY_PASSED");
  EXPECT_EQ(m.Try("Ann reveal"), "CHALLENGE_WINDOW_OPEN");
  EXPECT_THAT(m.view().awaited_seats(), ElementsAre(2));
  m.Do("Ann place 1");
  EXPECT_EQ(m.Try("Bo challenge 0"), "OK");
}

TEST(Modes, EachModeHasItsOwnStartingTokens) {
  EXPECT_EQ(TableOfThree().Tokens("Ann"), 2);
  EXPECT_EQ(TableOfThree("mode: MODE_CHILL").Tokens("Ann"), 3);
  EXPECT_EQ(Pro().Tokens("Ann"), 5);
  EXPECT_EQ(QuickFire().Tokens("Ann"), 3);
}

TEST(Modes, M1_InChillOneRightFieldEarnsTheToken) {
  for (const std::string guess : {"@ /", "/ @", "@ / Nobody", "Nothing / @", "Nothing / Nobody"}) {
    TestMatch m = TableOfThree("mode: MODE_CHILL");
    m.Do("Ann guess " + guess + "; Ann place 1; Ann reveal");
    EXPECT_EQ(m.Tokens("Ann"), guess == "Nothing / Nobody" ? 3 : 4) << guess;
  }
}

TEST(Modes, M2_AHouseRuleChangesOneRowAndLeavesTheRest) {
  TestMatch m = TableOfThree("mode: MODE_PRO name_bonus: NAME_RULE_NONE starting_tokens: 1");
  m.Do("Ann guess @ / @; Ann place 1; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_KEPT);
  EXPECT_EQ(m.Tokens("Ann"), 1);
  m.Do("Ann next; Bo place 1; Bo reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
  EXPECT_EQ(TableOfThree("preview_seconds: 7").view().phase(), v1::PHASE_READY);
}

TEST(Modes, M2_TheBonusAndTheCardEachFollowTheirOwnNameRule) {
  TestMatch m = TableOfThree("mode: MODE_CHILL name_to_win: NAME_RULE_TITLE_AND_ARTIST");
  m.Do("Ann guess @ /; Ann place 1; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
  m.Do("Bo override");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_KEPT);
  EXPECT_EQ(m.Tokens("Ann"), 4);
}

TEST(Pro, P1_TheActivePlayerNeedsTheSlotTheTitleAndTheArtist) {
  for (const std::string moves : {"Ann place 1", "Ann place 1; Ann guess @ /",
                                  "Ann place 1; Ann guess / @", "Ann place 0; Ann guess @ / @"}) {
    TestMatch m = Pro();
    m.Do(moves + "; Ann reveal");
    EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED) << moves;
  }
  TestMatch m = Pro();
  m.Do("Ann place 1; Ann guess @ / @; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_KEPT);
}

TEST(Pro, P2_SoDoesAChallenger) {
  for (const std::string name : {"", "@ /", "Nothing / @", "@ / @"}) {
    TestMatch m = Pro();
    m.Do("Ann place 0; Bo challenge 1 " + name + "; Ann reveal");
    EXPECT_EQ(m.Years("Bo").size(), name == "@ / @" ? 2 : 1) << name;
  }
}

TEST(Pro, P3_OnlyAChallengerWhoWinsTheCardGetsTheTokenBack) {
  TestMatch m = Pro();
  m.Do("Ann place 0; Bo challenge 1 @ / @; Ann reveal");
  EXPECT_EQ(m.Tokens("Bo"), 5);
  m.Do("Ann next; Bo place 2; Bo guess @ / @; Cy challenge 0 @ / @; Bo reveal");
  EXPECT_EQ(m.Tokens("Cy"), 4);
}

TEST(QuickFire, Q1_NothingHappensAndNoLinkIsOutBeforePlay) {
  TestMatch m = QuickFire();
  for (const char* move : {"Ann place 0", "Ann guess @ / @", "Ann skip", "Ann buy", "Ann reveal"}) {
    EXPECT_EQ(m.Try(move), "NOT_PLAYED") << move;
  }
  EXPECT_EQ(m.view().turn().qr_payload(), "");
  EXPECT_EQ(ReasonOf(AudibleSong(m.state(), std::nullopt).status()), "NOT_PLAYED");
  m.Do("wait 100; Ann play");
  EXPECT_EQ(m.view().turn().qr_payload(), "https://music.example/3");
  EXPECT_EQ((*AudibleSong(m.state(), 1))->title(), "Song 3");
  EXPECT_EQ(ReasonOf(AudibleSong(m.state(), 2).status()), "STALE_MOVE");
  EXPECT_EQ(m.Left(v1::CLOCK_PREVIEW), 30);
  EXPECT_EQ(m.Try("Ann play"), "ALREADY_PLAYING");
}

TEST(QuickFire, Q2_PlacingSkippingAndBuyingCloseExactlyAtTheDeadline) {
  for (const char* move : {"Ann place 0", "Ann skip", "Ann buy"}) {
    TestMatch m = QuickFire();
    m.Do("Ann play; wait 29.999999");
    EXPECT_EQ(TestMatch(m).Try(move), "OK");
    m.Do("wait 0.000001");
    EXPECT_EQ(m.Try(move), "TIME_IS_UP");
  }
}

TEST(QuickFire, Q2_AMoveCannotSlipInBeforeAnOverdueTimeOutIsCommitted) {
  TestMatch m = QuickFire();
  m.Do("Ann play");
  v1::Move move;
  move.mutable_place()->set_slot(0);
  EXPECT_FALSE(Decide(m.state(), {1, MakeMove{&move}}, m.now() + absl::Seconds(30)).ok());
  EXPECT_EQ(m.Try({.action = TimeOut{}}), "NO_CLOCK_DUE");
}

TEST(QuickFire, Q2_AfterASkipTheNewCardNeedsPlayAgain) {
  TestMatch m = QuickFire();
  m.Do("Ann play; wait 20; Ann skip; wait 20");
  EXPECT_EQ(m.Try("Ann place 0"), "NOT_PLAYED");
  m.Do("Ann play");
  EXPECT_EQ(m.Left(v1::CLOCK_PREVIEW), 30);
}

TEST(QuickFire, Q3_ACardPlacedInTimeStaysOpenToGuessChallengeAndReveal) {
  TestMatch m = QuickFire();
  m.Do("Ann play; Ann place 1; wait 31");
  EXPECT_EQ(m.Try("Ann place 0"), "TIME_IS_UP");
  m.Do("Ann guess @ / @; Bo challenge 0; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_KEPT);
}

TEST(QuickFire, Q4_ACardNotPlacedInTimeIsLostButCanStillBeNamed) {
  TestMatch m = QuickFire();
  m.Do("Ann play; wait 30");
  EXPECT_EQ(m.log().back().events(0).clock_expired().clock(), v1::CLOCK_PREVIEW);
  EXPECT_EQ(m.view().phase(), v1::PHASE_TIMED_OUT);
  EXPECT_EQ(m.Try("Bo challenge 1"), "TIME_IS_UP");
  m.Do("Ann guess @ / @; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
  EXPECT_EQ(m.Tokens("Ann"), 4);
}

TEST(Override, N5_AnotherPlayerMakesAWrongNameRightOnce) {
  TestMatch m = TableOfThree();
  m.Do("Ann guess Snog 3 / @; Ann place 1");
  EXPECT_EQ(m.Try("Bo override"), "NOT_REVEALED");
  m.Do("Ann reveal");
  EXPECT_EQ(m.Tokens("Ann"), 2);
  EXPECT_EQ(m.Try("Ann override"), "OWN_GUESS");
  m.Do("wait 60; Bo override");
  EXPECT_EQ(m.Tokens("Ann"), 3);
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1980, 1990));
  EXPECT_EQ(m.Try("Cy override"), "NOTHING_TO_OVERRIDE");
}

TEST(Override, N5_OnlyATypedWrongGuessOnTheTableCanBeOverridden) {
  for (const char* moves :
       {"Ann place 1; Ann reveal", "Ann guess @ / @; Ann place 1; Ann reveal",
        "Ann guess x / y; Ann buy", "Ann guess x / y; Ann place 1; Ann reveal; Ann next; Bo buy"}) {
    TestMatch m = TableOfThree("starting_tokens: 3");
    m.Do(moves);
    EXPECT_EQ(m.Try("Cy override Ann"), "NOTHING_TO_OVERRIDE") << moves;
  }
}

TEST(Override, N5_InProItMovesTheCardAndTakesBackTheRefund) {
  TestMatch m = Pro(1980);
  m.Do("Ann guess x / @; Ann place 0; Bo challenge 1 @ / @; Ann reveal");
  EXPECT_EQ(m.Years("Bo").size(), 2);
  m.Do("Cy override");
  EXPECT_THAT(m.Titles("Ann"), ElementsAre("Song 3", "Song 0"));
  EXPECT_EQ(m.Years("Bo").size(), 1);
  EXPECT_EQ(m.Tokens("Bo"), 4);
}

TEST(Override, N5_AProChallengersNameIsOverriddenByAnyoneElse) {
  TestMatch m = Pro();
  m.Do("Ann guess x / y; Ann place 0; Bo challenge 1 x / @; Ann reveal");
  EXPECT_EQ(m.Try("Bo override Bo"), "OWN_GUESS");
  EXPECT_EQ(m.Try("Cy override"), "AMBIGUOUS_SEAT");
  m.Do("Ann override");
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1980, 1990));
  EXPECT_EQ(m.Tokens("Bo"), 5);
}

TEST(Override, N6_ANearMissIsMarkedAndCountsOnlyWhereTyposAreForgiven) {
  for (const bool forgive : {false, true}) {
    TestMatch m = TableOfThree(forgive ? "forgive_typos: true" : "");
    m.Do("Ann guess Snog 3 / @; Ann place 1; Ann reveal");
    EXPECT_EQ(m.result().placement().title_verdict(), v1::VERDICT_NEAR_MISS);
    EXPECT_EQ(m.result().placement().near_miss(), !forgive);
    EXPECT_EQ(m.result().token_earned(), forgive);
    m.Do("Ann next; Bo guess Snog 4 / Nobody; Bo place 1; Bo reveal");
    EXPECT_FALSE(m.result().placement().near_miss() || m.result().token_earned());
  }
}

}  // namespace
}  // namespace yearworm::game::rules
