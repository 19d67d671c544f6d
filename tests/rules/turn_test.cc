// Rules L1 to L3, T1 to T6 and K1 to K5, and how a move finds its seat.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/refusal.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;

// Ann and Bo hold 1980 and 1985, and Ann has drawn 1990: slot 1 is right.
TestMatch AnnsTurn(const std::string& settings = "", absl::string_view seats = "Ann Bo") {
  return Playing(seats, settings, {1980, 1985, 1990, 1995});
}

TEST(Timeline, L1_ATimelineOfNCardsHasSlotsZeroToNAndStaysSorted) {
  TestMatch m = Playing("Ann", "", {1980, 1960, 1970});
  EXPECT_EQ(m.Try("Ann place 2"), "BAD_SLOT");
  EXPECT_EQ(m.Try("Ann place -1"), "BAD_SLOT");
  m.Do("Ann place 0; Ann reveal; Ann next; Ann place 2; Ann place 1; Ann reveal");
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1960, 1970, 1980));
}

TEST(Timeline, L2_WithEqualYearsEveryNeighbouringSlotIsRight) {
  for (int slot = 0; slot <= 4; ++slot) {
    TestMatch m = Playing("Ann", "", {1970, 1980, 1980, 1990, 1980});
    for (const char* place : {"Ann place 1", "Ann place 2", "Ann place 3"}) {
      m.Do(std::string(place) + "; Ann reveal; Ann next");
    }
    m.Do("Ann place " + std::to_string(slot) + "; Ann reveal");
    EXPECT_EQ(m.result().placement().slot_right(), slot >= 1 && slot <= 3) << slot;
  }
}

TEST(Timeline, L3_APlacedCardStaysInItsSlotAndABoughtOneGoesAfterItsYear) {
  TestMatch m = Playing("Ann", "starting_tokens: 3", {1980, 1980, 1980});
  m.Do("Ann place 0; Ann reveal; Ann next; Ann buy");
  EXPECT_THAT(m.Titles("Ann"), ElementsAre("Song 1", "Song 0", "Song 2"));
}

TEST(Timeline, L3_AStolenCardGoesAfterTheCardsOfItsYear) {
  TestMatch m = Playing("Ann Bo", "", {1970, 1980, 1980});
  m.Do("Ann place 0; Bo challenge 1; Ann reveal");
  EXPECT_THAT(m.Titles("Bo"), ElementsAre("Song 1", "Song 2"));
}

TEST(Turn, T1_EveryoneGetsTheLinkAndNoByteTellsTheTitleArtistOrYear) {
  TestMatch m = AnnsTurn("mode: MODE_PRO");
  m.Do("Ann guess @ / @; Ann place 1; Bo challenge 0 @ / @");
  EXPECT_EQ(m.view().turn().qr_payload(), "https://music.example/2");
  std::string everything = m.view().DebugString();
  for (const stored::Outcome& row : m.log()) {
    for (const v1::Event& event : row.events()) everything += event.DebugString();
  }
  EXPECT_THAT(everything, HasSubstr("Song 1"));
  for (const char* secret : {"Song 2", "Band 2", "1990", "Song 3", "shuffle-key", "hash-"}) {
    EXPECT_THAT(everything, Not(HasSubstr(secret)));
  }
}

TEST(Turn, T2_TheActivePlayerMayPickAgainUntilSomeoneChallenges) {
  TestMatch m = AnnsTurn();
  EXPECT_EQ(m.Try("Bo place 0"), "NOT_YOUR_TURN");
  m.Do("Ann place 1; Ann place 0");
  ASSERT_TRUE(m.view().turn().has_slot());
  EXPECT_EQ(m.view().turn().slot(), 0);
  m.Do("Bo challenge");
  EXPECT_EQ(m.Try("Ann place 1"), "ALREADY_CHALLENGED");
}

TEST(Turn, T3_TheLastGuessStandsAndItsTextWaitsForTheReveal) {
  TestMatch m = AnnsTurn();
  m.Do("Ann guess @ / @; Ann place 1; Bo challenge 0; Ann guess Waterloo /");
  EXPECT_TRUE(m.view().turn().has_guess());
  EXPECT_THAT(m.view().DebugString(), Not(HasSubstr("Waterloo")));
  m.Do("Ann reveal");
  EXPECT_EQ(m.result().placement().guess().title(), "Waterloo");
  EXPECT_EQ(m.result().placement().title_verdict(), v1::VERDICT_WRONG);
  EXPECT_EQ(m.result().placement().artist_verdict(), v1::VERDICT_UNSPECIFIED);
  EXPECT_EQ(m.Try("Ann guess @ / @"), "ALREADY_REVEALED");
}

TEST(Turn, T3_AGuessThatIsEmptyHugeOrFullOfControlsIsRefused) {
  TestMatch m = AnnsTurn();
  EXPECT_EQ(m.Try("Ann guess  / "), "BAD_GUESS");
  EXPECT_EQ(m.Try("Ann guess \x1B[2J / @"), "BAD_GUESS");
  EXPECT_EQ(m.Try("Ann guess " + std::string(100'000, 'x')), "GUESS_TOO_LONG");
  EXPECT_EQ(m.Try("Ann guess @/" + std::string(201, 'x')), "GUESS_TOO_LONG");
  EXPECT_EQ(m.Try("Ann guess @/" + std::string(200, 'x')), "OK");
}

TEST(Turn, T4_OnlyTheActivePlayerRevealsAndOnlyAfterPlacing) {
  TestMatch m = AnnsTurn();
  EXPECT_EQ(m.Try("Ann reveal"), "NOT_PLACED");
  m.Do("Ann place 1");
  EXPECT_EQ(m.Try("Bo reveal"), "NOT_YOUR_TURN");
  m.Do("Ann reveal");
  EXPECT_EQ(m.result().card().year(), 1990);
}

TEST(Turn, T5_ARightPlacementKeepsTheCardAndAWrongOneLosesIt) {
  TestMatch m = AnnsTurn();
  m.Do("Ann place 1; Ann reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_KEPT);
  m.Do("Ann next; Bo place 0; Bo reveal");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1980, 1990));
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1985));
}

TEST(Turn, T6_TheResultStaysUntilAnyPlayerCallsNext) {
  TestMatch m = AnnsTurn();
  EXPECT_EQ(m.Try("Bo next"), "NOT_REVEALED");
  m.Do("Ann place 1; Ann reveal; wait 1000");
  EXPECT_EQ(m.view().phase(), v1::PHASE_RESULT);
  m.Do("Bo next");
  EXPECT_EQ(m.Active(), "Bo");
}

TEST(Turn, T6_WhileAGuessCanBeOverriddenOnlyItsAuthorOrTheHostMovesOnAtOnce) {
  TestMatch held = AnnsTurn("", "- Ann Bo");
  held.Do("Ann guess @ / Nobody; Ann place 1; Ann reveal; wait 4");
  EXPECT_EQ(held.Try("Bo next"), "RESULT_HELD");
  EXPECT_EQ(RetryDelayOf(held.refusal()), absl::Seconds(6));
  for (const char* way : {"Ann next", "host next", "wait 6; Bo next", "Bo override; Bo next"}) {
    TestMatch m = held;
    m.Do(way);
    EXPECT_EQ(m.Active(), "Bo") << way;
  }
}

TEST(Turn, T6_NoClockRunsOnAResultThatNeedsNoOverride) {
  TestMatch m = AnnsTurn();
  m.Do("Ann guess @ / @; Ann place 1; Ann reveal");
  EXPECT_EQ(m.Left(v1::CLOCK_RESULT), std::nullopt);
  EXPECT_EQ(m.Try("Bo next"), "OK");
}

TEST(Tokens, K1_ARightNameEarnsATokenWhateverBecomesOfTheCard) {
  TestMatch m = AnnsTurn();
  m.Do("Ann guess @ / @; Ann place 0; Bo challenge 1; Ann reveal");
  EXPECT_EQ(m.Tokens("Ann"), 3);
  m.Do("Ann next; Bo guess @ /; Bo place 2; Bo reveal");
  EXPECT_EQ(m.Tokens("Bo"), 1);
}

TEST(Tokens, K2_AtFiveTokensAGuessIsJudgedAndEarnsNothing) {
  TestMatch m = AnnsTurn("starting_tokens: 5");
  m.Do("Ann guess @ / @; Ann place 1; Ann reveal");
  EXPECT_TRUE(m.result().placement().name_right());
  EXPECT_FALSE(m.result().token_earned());
  EXPECT_EQ(m.Tokens("Ann"), 5);
}

TEST(Tokens, K3_ASkipCostsOneShowsTheCardAndDropsThePlacementAndGuess) {
  TestMatch m = AnnsTurn();
  m.Do("Ann guess @ / @; Ann place 1; Ann skip");
  EXPECT_EQ(m.log().back().events(1).card_discarded().card().title(), "Song 2");
  EXPECT_EQ(m.Tokens("Ann"), 1);
  EXPECT_EQ(m.Active(), "Ann");
  EXPECT_EQ(m.view().turn().number(), 1);
  EXPECT_EQ(m.view().turn().draw(), 2);
  EXPECT_FALSE(m.view().turn().has_slot() || m.view().turn().has_guess());
  m.Do("Ann skip");
  EXPECT_EQ(m.Try("Ann skip"), "NOT_ENOUGH_TOKENS");
}

TEST(Tokens, K3_WithNoCardLeftASkipIsRefusedAndCostsNothing) {
  TestMatch m = Started("Ann", "", {1980, 1990});
  EXPECT_EQ(m.Try("Ann skip"), "DECK_EMPTY");
  EXPECT_EQ(m.Tokens("Ann"), 2);
}

TEST(Tokens, K4_ABuyCostsThreeAndIsTheResultInEveryMode) {
  EXPECT_EQ(AnnsTurn().Try("Ann buy"), "NOT_ENOUGH_TOKENS");
  for (const std::string mode : {"ORIGINAL", "CHILL", "PRO", "QUICK_FIRE"}) {
    TestMatch m = AnnsTurn("starting_tokens: 4 mode: MODE_" + mode);
    if (mode == "QUICK_FIRE") m.Do("Ann play");
    m.Do("Ann guess @ / @; Ann place 0; Ann buy");
    EXPECT_THAT(m.Years("Ann"), ElementsAre(1980, 1990));
    EXPECT_EQ(m.Tokens("Ann"), 1);
    EXPECT_EQ(m.Try("Bo challenge 1"), "ALREADY_REVEALED");
  }
}

TEST(Tokens, K5_SkipAndBuyCloseAtAChallengeOrTheReveal) {
  TestMatch m = AnnsTurn("starting_tokens: 5");
  m.Do("Ann place 1; Bo challenge 0");
  EXPECT_EQ(m.Try("Ann skip"), "ALREADY_CHALLENGED");
  EXPECT_EQ(m.Try("Ann buy"), "ALREADY_CHALLENGED");
  m.Do("Ann reveal");
  EXPECT_EQ(m.Try("Ann skip"), "ALREADY_REVEALED");
  EXPECT_EQ(m.Try("Ann buy"), "ALREADY_REVEALED");
}

TEST(Seats, ASharedScreenNamesASeatOnlyWhereTheChoiceMatters) {
  TestMatch m = Playing("Ann+Bo+Cy", "", {1980, 1980, 1980, 1990});
  m.Do("#1 guess Nothing / Nobody; #1 place 0");
  for (const char* move : {"#1 challenge 1", "#1 pass", "#1 leave"}) {
    EXPECT_EQ(m.Try(move), "AMBIGUOUS_SEAT") << move;
  }
  m.Do("Bo pass; #1 challenge; #1 challenge 1; #1 reveal; #1 override; #1 correct 1991");
  EXPECT_THAT(m.Years("Cy"), ElementsAre(1980, 1991));
  m.Do("#1 next; #1 replace; #1 remove Cy; #1 finish");
}

TEST(Seats, ASharedScreenHearsWhyItsOwnPlayerCannotMove) {
  TestMatch m = AnnsTurn("first_player: 'Bo'", "Ann+Bo");
  EXPECT_EQ(m.Try("#1 buy"), "NOT_ENOUGH_TOKENS");
  EXPECT_EQ(m.Try("#1 challenge"), "NOT_PLACED");
}

TEST(Seats, AHostWithoutASeatRunsTheTableAndCannotPlay) {
  TestMatch m = AnnsTurn("", "- Ann Bo");
  for (const char* move : {"host place 0", "host challenge", "host leave", "host override"}) {
    EXPECT_EQ(m.Try(move), "NO_SEAT") << move;
  }
  m.Do("host replace; Ann place 0; Ann reveal; host correct 1970; host next; host remove Bo");
  EXPECT_EQ(m.Try("host finish"), "OK");
}

TEST(Seats, ATokenActsOnlyForItsOwnSeatsEvenTheHosts) {
  TestMatch m = AnnsTurn();
  v1::Move move;
  move.mutable_leave();
  move.set_seat(1);
  EXPECT_EQ(m.Try(1, move), "NOT_YOUR_SEAT");
  move.set_seat(2);
  EXPECT_EQ(m.Try(1, move), "BAD_SEAT");
}

TEST(Moves, ADelayedMoveNeverLandsOnAnotherCardOrPlacement) {
  TestMatch m = AnnsTurn();
  m.Do("Ann skip; Ann place 0; Ann place 1");
  v1::Move move;
  move.mutable_challenge()->set_doubted_slot(0);
  EXPECT_EQ(m.Try(2, move), "STALE_MOVE");
  move.mutable_challenge()->set_doubted_slot(1);
  move.set_draw(1);
  EXPECT_EQ(m.Try(2, move), "STALE_MOVE");
  move.set_draw(2);
  EXPECT_EQ(m.Try(2, move), "OK");
}

TEST(Moves, AMoveWithAPartMissingIsRefused) {
  TestMatch m = AnnsTurn();
  EXPECT_EQ(m.Try(1, v1::Move()), "BAD_MOVE");
  EXPECT_EQ(m.Try("Ann place"), "BAD_MOVE");
  EXPECT_EQ(m.Try("Ann remove"), "BAD_MOVE");
}

TEST(Moves, RepeatsOnOneCardAreBoundedAndTheTurnStillEnds) {
  TestMatch m = AnnsTurn();
  for (int i = 0; i < kMaxRepeatsPerCard; ++i) m.Do("Ann place 1; Ann guess @ / @");
  EXPECT_EQ(m.Try("Ann place 0"), "TOO_MANY_REPEATS");
  EXPECT_EQ(m.Try("Ann guess @ /"), "TOO_MANY_REPEATS");
  m.Do("Ann reveal");
  for (int i = 0; i < kMaxRepeatsPerCard; ++i) m.Do("host correct 1991");
  EXPECT_EQ(m.Try("host correct 1992"), "TOO_MANY_REPEATS");
  m.Do("Ann next; Bo place 0");
}

TEST(Moves, AMatchAtItsLimitOfRowsCanStillBeEnded) {
  State state = AnnsTurn().state();
  state.version = kMaxVersion;
  v1::Move move;
  const auto decide = [&] {
    return Decide(state, {1, MakeMove{&move}}, absl::UnixEpoch()).status();
  };
  move.mutable_skip();
  EXPECT_EQ(ReasonOf(decide()), "MATCH_TOO_LONG");
  move.mutable_finish();
  EXPECT_TRUE(decide().ok());
}

}  // namespace
}  // namespace yearworm::game::rules
