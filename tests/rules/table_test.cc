// Rules W1 to W4 and A1 to A8.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

// Everyone holds 1980 and every other song is from 2020, so slot 1 is right and slot 0 wrong.
TestMatch Table(const std::string& settings = "", absl::string_view seats = "Ann Bo Cy") {
  return Playing(seats, settings, {1980, 1980, 1980});
}

// Plays a whole turn for each slot.
void PlayTurns(TestMatch& match, const std::vector<int>& slots) {
  for (const int slot : slots) {
    const std::string who = match.Active();
    match.Do(absl::StrCat(who, " place ", slot, ";", who, " reveal; host next"));
  }
}

TEST(End, W1_TheRoundIsPlayedOutFromTheFirstPlayer) {
  TestMatch m = Table("target: 2 first_player: 'Bo'");
  PlayTurns(m, {1, 0});
  EXPECT_FALSE(m.view().finished());
  EXPECT_EQ(m.Active(), "Ann");
  PlayTurns(m, {0});
  EXPECT_EQ(m.view().end_reason(), v1::END_REASON_TARGET_REACHED);
  EXPECT_THAT(m.Winners(), ElementsAre("Bo"));
  EXPECT_EQ(m.Try("Bo place 0"), "MATCH_FINISHED");
}

TEST(End, W1_AStolenCardOnTheLastTurnCanEndTheMatch) {
  TestMatch m = Table("target: 2");
  PlayTurns(m, {0, 0});
  m.Do("Cy place 0; Ann challenge 1; Cy reveal; Cy next");
  EXPECT_THAT(m.Winners(), ElementsAre("Ann"));
}

TEST(End, W1_ADepartedPlayersCardsEndNothing) {
  TestMatch m = Table("target: 2");
  PlayTurns(m, {1});
  m.Do("Ann leave");
  PlayTurns(m, {0, 0});
  EXPECT_EQ(m.Active(), "Bo");
  EXPECT_FALSE(m.view().finished());
}

TEST(End, W2_AtTheTargetTokensDecideWhateverTheCardCounts) {
  TestMatch m = Table("target: 2");
  PlayTurns(m, {1, 1});
  m.Do("Cy guess @ / @; Cy place 0; Ann challenge 1; Cy reveal; Cy next");
  EXPECT_EQ(m.Years("Ann").size(), 3);
  EXPECT_THAT(m.Winners(), ElementsAre("Bo"));
  EXPECT_EQ(m.view().players(0).rank(), 2);
  EXPECT_EQ(m.view().players(2).rank(), 3);
}

TEST(End, W2_ATieOnTokensIsShared) {
  TestMatch m = Table("target: 2");
  PlayTurns(m, {1, 0, 1});
  EXPECT_THAT(m.Winners(), ElementsAre("Ann", "Cy"));
}

TEST(End, W3_AnEmptyDeckEndsTheMatchOnCardsThenTokensThenShared) {
  const TestMatch two_turns = Started("Ann Bo Cy", "", {1980, 1980, 1980, 2020, 2020});
  const auto winners = [&](int anns_slot, absl::string_view bos_turn) {
    TestMatch m = two_turns;
    PlayTurns(m, {anns_slot});
    m.Do(absl::StrCat(bos_turn, "; Bo reveal; Bo next"));
    EXPECT_EQ(m.view().end_reason(), v1::END_REASON_DECK_EMPTY);
    return m.Winners();
  };
  EXPECT_THAT(winners(1, "Bo guess @ / @; Bo place 0"), ElementsAre("Ann"));
  EXPECT_THAT(winners(1, "Bo guess @ / @; Bo place 1"), ElementsAre("Bo"));
  EXPECT_THAT(winners(1, "Bo place 1"), ElementsAre("Ann", "Bo"));
}

TEST(End, W3_AnEmptyDeckWithSomeoneAtTheTargetGoesByTokens) {
  TestMatch m = Started("Ann Bo Cy Di", "target: 2", {1980, 1980, 1980, 1980, 2020, 2020, 2020});
  PlayTurns(m, {1, 1});
  m.Do("Cy place 0; Ann challenge 1; Cy reveal; Cy next");
  EXPECT_EQ(m.view().end_reason(), v1::END_REASON_DECK_EMPTY);
  EXPECT_THAT(m.Winners(), ElementsAre("Bo"));
}

TEST(End, W4_AnyPlayerFinishesAndCardsCountBeforeTokens) {
  TestMatch m = Playing("Ann Bo Cy Di", "target: 2", {1980, 1980, 1980, 1980});
  m.Do("Ann place 1; Ann reveal; Ann next; Bo place 1; Bo reveal; Bo next");
  m.Do("Cy place 0; Ann challenge 1; Cy reveal; Di finish");
  EXPECT_EQ(m.view().end_reason(), v1::END_REASON_FINISHED_EARLY);
  EXPECT_THAT(m.Winners(), ElementsAre("Ann"));
}

TEST(End, W4_AnUndecidedChallengeGetsItsTokenBackBeforeTheCount) {
  TestMatch m = Table();
  m.Do("Ann place 0; Bo challenge 1; Cy finish");
  EXPECT_THAT(m.Winners(), ElementsAre("Ann", "Bo", "Cy"));
  EXPECT_EQ(NextDeadline(m.state()), std::nullopt);
}

TEST(End, AnOperatorEndsAMatchOnceAndALobbyHasNoWinner) {
  TestMatch m("Ann Bo", "", {});
  EXPECT_EQ(m.Try({.action = End{v1::END_REASON_OPERATOR}}), "OK");
  EXPECT_EQ(m.view().end_reason(), v1::END_REASON_OPERATOR);
  EXPECT_THAT(m.Winners(), IsEmpty());
  EXPECT_EQ(m.Try({.action = End{v1::END_REASON_EXPIRED}}), "MATCH_FINISHED");
}

TEST(RealTable, A1_APlayerWhoComesBackHasTheSameSeatCardsAndTokens) {
  TestMatch m = Table();
  const std::string before = m.view().players(1).DebugString();
  m.Do("wait 100");
  EXPECT_EQ(FindAccess(m.state(), "hash-2"), m.view().players(1).access_id());
  EXPECT_EQ(m.view().players(1).DebugString(), before);
}

TEST(RealTable, A1_ARestartInMidTurnLosesNothingSecretOrNot) {
  TestMatch m = Table("mode: MODE_PRO turn_seconds: 40");
  m.Do("Ann guess @ / @; Ann place 0; Bo challenge 1 @ / @; wait 3");
  State loaded;
  for (const stored::Outcome& row : m.log()) {
    stored::Outcome stored;
    ASSERT_TRUE(stored.ParseFromString(row.SerializeAsString()));
    Apply(stored, loaded);
  }
  EXPECT_EQ(NextDeadline(loaded), m.now() + absl::Seconds(37));
  const auto time_out = Decide(loaded, {.action = TimeOut{}}, *NextDeadline(loaded));
  m.Do("wait 37");
  EXPECT_EQ(time_out->DebugString(), m.log().back().DebugString());
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_STOLEN);
}

TEST(RealTable, A1_ANewTokenForASeatRevokesTheOldOnesHoldOnThatSeatAlone) {
  TestMatch m = Table("", "- Ann+Bo Cy");
  EXPECT_EQ(m.Try("Cy reassign Ann"), "HOST_ONLY");
  EXPECT_EQ(m.Try("host reassign Nobody"), "PLAYER_NOT_FOUND");
  m.Do("host reassign Ann");
  EXPECT_EQ(m.Try("#2 place 0"), "NOT_YOUR_TURN");
  m.Do("#4 place 0; #2 challenge 1");
}

TEST(RealTable, A2_ADepartedSeatTakesNoTurnsAndCannotWin) {
  TestMatch m = Table();
  PlayTurns(m, {0, 1, 0});
  EXPECT_EQ(m.Try("Cy remove Bo"), "HOST_ONLY");
  m.Do("host remove Bo");
  EXPECT_EQ(m.Try("Bo finish"), "PLAYER_DEPARTED");
  PlayTurns(m, {0});
  EXPECT_EQ(m.Active(), "Cy");
  m.Do("Cy finish");
  EXPECT_THAT(m.Winners(), ElementsAre("Ann", "Cy"));
}

TEST(RealTable, A2_RemovingAPlayerWhoIsNotThereIsAnErrorAndNoChange) {
  TestMatch m = Table();
  m.Do("Cy leave");
  const int version = m.view().version();
  EXPECT_EQ(m.Try("host remove Cy"), "PLAYER_NOT_FOUND");
  EXPECT_EQ(m.Try("host remove Nobody"), "PLAYER_NOT_FOUND");
  EXPECT_EQ(m.view().version(), version);
}

TEST(RealTable, A2_AfterTwoMinutesAnyonePassesOverTheAwaitedSeatEvenTheHosts) {
  TestMatch m = Table();
  m.Do("wait 100; Ann guess x / y; wait 119");
  EXPECT_EQ(m.Try("Cy pass_over"), "NOT_STALLED");
  EXPECT_EQ(RetryDelayOf(m.refusal()), absl::Seconds(1));
  m.Do("wait 1; Cy pass_over");
  EXPECT_EQ(m.Active(), "Bo");
  EXPECT_EQ(m.view().host_access_id(), 1);
  EXPECT_EQ(m.Try("Cy pass_over"), "NOT_STALLED");
}

TEST(RealTable, A2_NobodyIsRemovedOverAResultThatAnyoneCouldClear) {
  TestMatch m = Table();
  m.Do("Ann place 1; Ann reveal; wait 500");
  EXPECT_EQ(m.Try("Bo remove Ann"), "HOST_ONLY");
}

TEST(RealTable, A2_ALobbyWhoseHostWalksAwayCanGoOn) {
  TestMatch m("- Bo", "", SongsOf({1980, 1990, 2000}));
  m.Do("wait 100; join Cy; wait 119");
  EXPECT_EQ(m.Try("Cy start"), "HOST_ONLY");
  m.Do("wait 1");
  EXPECT_EQ(m.Try("Cy start"), "OK");
}

TEST(RealTable, A2_WhenTheActivePlayerGoesTheCardIsDiscardedAndTheChallengeRefunded) {
  TestMatch m = Table();
  m.Do("Ann place 0; Cy challenge 1; Ann leave");
  EXPECT_EQ(m.Tokens("Cy"), 2);
  EXPECT_EQ(m.Years("Cy").size(), 1);
  EXPECT_EQ(m.Active(), "Bo");
}

TEST(RealTable, A2_ADepartingChallengersChallengeFails) {
  for (const std::string call : {"Bo challenge", "Bo challenge 1"}) {
    TestMatch m = Table();
    m.Do("Ann place 0;" + call + "; Bo leave; Ann reveal");
    EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
  }
}

TEST(RealTable, A2_TheHostsRoleMovesOnWithItsLastSeatAndNobodyLeftEndsTheMatch) {
  TestMatch m = Table("", "Ann+Bo Cy");
  m.Do("Bo leave");
  EXPECT_EQ(m.view().host_access_id(), 1);
  m.Do("Ann leave");
  EXPECT_EQ(m.Try("#1 replace"), "PLAYER_DEPARTED");
  m.Do("Cy replace; Cy leave");
  EXPECT_EQ(m.view().end_reason(), v1::END_REASON_NOBODY_LEFT);
  EXPECT_THAT(m.Winners(), IsEmpty());
}

TEST(RealTable, A3_TheTurnClockRevealsACardAsItStandsAndMovesOn) {
  TestMatch m = Table("turn_seconds: 20");
  m.Do("Ann place 1; wait 20");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_KEPT);
  m.Do("wait 10");
  EXPECT_EQ(m.Active(), "Bo");
  m.Do("wait 20");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_DISCARDED);
}

TEST(RealTable, A3_TheTurnClockRestartsWithEachCard) {
  TestMatch m = Table("turn_seconds: 20");
  m.Do("wait 15; Ann guess x / y");
  EXPECT_EQ(m.Left(v1::CLOCK_TURN), 5);
  m.Do("Ann skip");
  EXPECT_EQ(m.Left(v1::CLOCK_TURN), 20);
}

TEST(RealTable, A3_TheTurnClockWaitsForThePreviewTheWindowAndTheAnswer) {
  TestMatch m = Table("turn_seconds: 2 preview_seconds: 9 challenge_window_seconds: 5");
  m.Do("Ann play; wait 8; Ann place 0; wait 4; Bo challenge; wait 29");
  EXPECT_EQ(m.Left(v1::CLOCK_TURN), 1);
  m.Do("Bo challenge 1; wait 0");
  EXPECT_EQ(m.result().fate(), v1::CARD_FATE_STOLEN);
}

TEST(RealTable, A3_AfterAWholeRoundWithoutAMoveTheClocksStopUntilSomeoneMoves) {
  TestMatch m = Table("turn_seconds: 5");
  m.Do("wait 10000");
  EXPECT_EQ(m.view().turn().number(), 4);
  EXPECT_THAT(m.view().deadlines(), IsEmpty());
  m.Do("Ann place 1");
  EXPECT_EQ(m.Left(v1::CLOCK_TURN), 5);
  m.Do("wait 10000");
  EXPECT_EQ(m.view().turn().number(), 8);
}

TEST(RealTable, A3_AfterAnOutageTheNextDeadlineCountsFromTheTimeOut) {
  const TestMatch m = Table("turn_seconds: 5");
  State state = m.state();
  const absl::Time back = m.now() + absl::Minutes(1);
  Apply(*Decide(state, {.action = TimeOut{}}, back), state);
  EXPECT_EQ(NextDeadline(state), back + absl::Seconds(10));
}

TEST(RealTable, A4_ARefusedCommandChangesNothingAndCostsNothing) {
  TestMatch m = Table();
  m.Do("Ann place 0");
  const std::string before = m.view().DebugString();
  for (const char* line : {"Bo challenge 0", "Ann buy", "Bo skip", "join Di", "Bo replace"}) {
    EXPECT_NE(m.Try(line), "OK") << line;
  }
  v1::Match after;
  FillView(m.state(), after);
  EXPECT_EQ(after.DebugString(), before);
}

TEST(RealTable, A5_TheHostReplacesACardForFreeAndAChallengeIsRefunded) {
  TestMatch m = Table();
  m.Do("Ann guess @ / @; Ann place 0; Bo challenge 1");
  EXPECT_EQ(m.Try("Bo replace"), "HOST_ONLY");
  m.Do("host replace");
  EXPECT_EQ(m.view().phase(), v1::PHASE_LISTENING);
  EXPECT_EQ(m.Tokens("Ann"), 2);
  EXPECT_EQ(m.Tokens("Bo"), 2);
  m.Do("Ann place 0; Cy challenge 1; Ann reveal");
  EXPECT_EQ(m.Tokens("Ann"), 2);
  EXPECT_EQ(m.Try("host replace"), "ALREADY_REVEALED");
}

TEST(RealTable, A6_ACorrectedYearSettlesTheTurnAgain) {
  TestMatch m = Table("refund_winning_challenge: true");
  m.Do("Ann guess @ / @; Ann place 0; Bo challenge 1");
  EXPECT_EQ(m.Try("host correct 1970"), "NOT_REVEALED");
  m.Do("Ann reveal");
  EXPECT_EQ(m.Try("Bo correct 1970"), "HOST_ONLY");
  EXPECT_EQ(m.Try("host correct 70"), "BAD_YEAR");
  m.Do("host correct 1970");
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1970, 1980));
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1980));
  EXPECT_EQ(m.Tokens("Bo"), 1);
  m.Do("host correct 1999");
  EXPECT_THAT(m.Years("Bo"), ElementsAre(1980, 1999));
  EXPECT_EQ(m.Tokens("Ann"), 3);
  EXPECT_EQ(m.Tokens("Bo"), 2);
}

TEST(RealTable, A6_ABoughtCardMovesToItsCorrectedPlace) {
  TestMatch m = Table("starting_tokens: 3");
  m.Do("Ann buy; host correct 1970");
  EXPECT_THAT(m.Years("Ann"), ElementsAre(1970, 1980));
  EXPECT_EQ(m.Tokens("Ann"), 0);
}

TEST(RealTable, A7_ALatecomerGetsTheLastTurnOfTheRoundAStarterAndTokens) {
  EXPECT_EQ(Table().Try("join Di"), "MATCH_STARTED");
  TestMatch m = Table("allow_late_joins: true first_player: 'Bo' target: 2");
  m.Do("join Di");
  EXPECT_THAT(m.view().turn_order(), ElementsAre(1, 2, 0, 3));
  EXPECT_THAT(m.Titles("Di"), ElementsAre("Song 4"));
  EXPECT_EQ(m.Tokens("Di"), 2);
  PlayTurns(m, {1, 0, 0});
  EXPECT_EQ(m.Active(), "Di");
  EXPECT_EQ(m.Try("join Ed"), "LAST_ROUND");
}

TEST(RealTable, A7_ACrowdOfLatecomersGetsItsStartersWhileTheDeckLasts) {
  TestMatch m = Playing("Ann", "allow_late_joins: true", {1980});
  EXPECT_EQ(m.Try("join a b c d e f g h i j k l m n o p q r s"), "OK");
  EXPECT_EQ(Started("Ann", "allow_late_joins: true", {1980, 1990}).Try("join Bo"), "DECK_EMPTY");
}

TEST(RealTable, A8_ARematchKeepsPlayersTokensAndSettingsAndMovesTheFirstPlayerOn) {
  TestMatch m = Table("target: 4", "Ann Bo Cy -");
  EXPECT_EQ(m.TryRematch(1), "MATCH_NOT_FINISHED");
  m.Do("Bo leave; Ann finish");
  EXPECT_EQ(m.TryRematch(4), "NO_SEAT");
  ASSERT_EQ(m.TryRematch(3), "OK");
  m.Do("host start");
  EXPECT_EQ(m.view().players_size(), 2);
  EXPECT_EQ(m.Active(), "Cy");
  EXPECT_EQ(m.view().settings().target(), 4);
  EXPECT_EQ(FindAccess(m.state(), "hash-3"), m.view().players(1).access_id());
}

TEST(RealTable, A8_ARematchDealsUnheardSongsFirst) {
  TestMatch m = Started("Ann", "", {1950, 1951, 1952, 1953, 1954});
  for (const char* starter : {"Song 2", "Song 4"}) {
    m.Do("Ann finish");
    ASSERT_EQ(m.TryRematch(1), "OK");
    m.Do("host set target: 3; host start");
    EXPECT_THAT(m.Titles("Ann"), ElementsAre(starter));
  }
  EXPECT_EQ(m.view().turn().qr_payload(), "https://music.example/0");
}

TEST(RealTable, A8_ARematchOnOtherSongsGetsANewShuffle) {
  for (const std::string change :
       {"decks: 'eighties'", "min_year: 1960", "tags: 'pop'", "seed: 0"}) {
    TestMatch m = Table();
    m.Do("Ann finish");
    ASSERT_EQ(m.TryRematch(1), "OK");
    EXPECT_NE(NextDeal(m.state())->shuffle, nullptr);
    m.Do("host set " + change);
    EXPECT_EQ(NextDeal(m.state())->shuffle, nullptr) << change;
  }
}

TEST(RealTable, A8_AFinishedMatchNamesOneRematch) {
  TestMatch m = Table();
  m.Do("Ann finish");
  EXPECT_EQ(m.Try({2, NameRematch{"next"}}), "OK");
  EXPECT_EQ(m.Try({2, NameRematch{"other"}}), "REMATCH_EXISTS");
  EXPECT_EQ(m.view().rematch_id(), "next");
}

}  // namespace
}  // namespace yearworm::game::rules
