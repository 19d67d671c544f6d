// Together, where everyone answers every song, and what a team and an audience are shown.
#include "absl/strings/str_cat.h"
#include "gmock/gmock.h"
#include "gtest/gtest.h"
#include "services/game/rules/records.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

// The starter is from 1980, and the first card, which is playing, from 1990.
TestMatch InFirstRound(absl::string_view seats, const std::string& settings = "") {
  TestMatch match = Playing(seats, "together: true " + settings, {1980, 1990, 1970, 2000});
  if (match.view().phase() == v1::PHASE_READY) match.Do("host play");
  return match;
}

// A host without a seat, and then P0, P1 and so on, whose access ids count from 2.
std::string CrowdOf(int players) {
  std::string seats = "-";
  for (int i = 0; i < players; ++i) absl::StrAppend(&seats, " P", i);
  return seats;
}

v1::Match SeenBy(const TestMatch& match, Onlooker onlooker) {
  v1::Match view;
  FillView(match.state(), view, onlooker);
  return view;
}

std::vector<int> Places(const TestMatch& match) {
  std::vector<int> places;
  for (const v1::Player& player : match.view().players()) places.push_back(player.place());
  return places;
}

std::string GuessOneField(TestMatch& match, int access_id, v1::GuessField field,
                          const std::string& text) {
  v1::Move move;
  move.mutable_guess()->set_title(text);
  move.mutable_guess()->set_artist(text);
  move.add_guess_fields(field);
  return match.Try(access_id, move);
}

TEST(Together, E1_AThousandSeatsShareOneStarterAndNoSeatIsActive) {
  TestMatch match(CrowdOf(1000), "together: true", SongsOf({1980, 1990}));
  EXPECT_EQ(match.Try("join Late"), "MATCH_FULL");
  EXPECT_EQ(match.Try("host set together: false"), "MATCH_FULL");
  match.Do("host start");
  EXPECT_FALSE(match.view().has_active_seat());
  for (const Player& player : match.state().players) EXPECT_EQ(player.timeline.at(0).year, 1980);
  const v1::Match own = SeenBy(match, {501});
  ASSERT_EQ(own.players_size(), 1);
  EXPECT_EQ(own.players(0).seat(), 499);
  EXPECT_EQ(own.crowd().seats(), 1000);
  EXPECT_LT(own.ByteSizeLong(), 1000);
}

TEST(Together, E1_GoesWithEveryModeButCoOp) {
  TestMatch match("Ann Bo", "together: true", SongsOf({1980, 1990}));
  EXPECT_EQ(match.Try("host set mode: MODE_CO_OP"), "BAD_SETTING");
  match.Do("host set mode: MODE_EXPERT; host start; host play");
  match.Do("Ann place 1; Ann guess @ / @ / 1990; Bo place 1; Bo guess @ / @ / 1991; host reveal");
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1980, 1990));
  EXPECT_THAT(match.Years("Bo"), ElementsAre(1980));
}

TEST(Together, E2_TheHostPlaysRevealsAndGoesOn) {
  TestMatch match = Playing("Ann Bo", "together: true", {1980, 1990});
  EXPECT_EQ(match.Try("Bo play"), "HOST_ONLY");
  EXPECT_EQ(match.Try("Bo place 0"), "NOT_PLAYED");
  match.Do("host play");
  EXPECT_EQ(match.Left(v1::CLOCK_PREVIEW), 45);
  EXPECT_EQ(match.Try("Bo reveal"), "HOST_ONLY");
  match.Do("host reveal");
  EXPECT_EQ(match.Try("Bo next"), "HOST_ONLY");
  match.Do("wait 120; Bo next");
  EXPECT_EQ(InFirstRound("Ann Bo", "mode: MODE_QUICK_FIRE").Left(v1::CLOCK_PREVIEW), 30);
  EXPECT_EQ(InFirstRound("Ann Bo", "preview_seconds: 0").Left(v1::CLOCK_PREVIEW), std::nullopt);
}

TEST(Together, E3_AnAnswerCanChangeUntilItIsCommittedAndIsItsSeatsAlone) {
  TestMatch match = InFirstRound("Ann Bo Cy");
  EXPECT_EQ(match.Try("Bo commit"), "NOT_PLACED");
  match.Do("Bo place 0; Bo place 1; Bo guess Secret / Thing; Bo commit");
  EXPECT_EQ(match.Try("Bo place 0"), "ALREADY_COMMITTED");
  EXPECT_EQ(SeenBy(match, {2}).players(1).answer().slot(), 1);
  match.Do("host reassign Bo");
  for (const int other : {0, 1, 3, 4, kAppAccess, kViewerAccess}) {
    const v1::Match view = SeenBy(match, {other, true});
    EXPECT_FALSE(view.players(1).has_answer()) << other;
    EXPECT_TRUE(view.players(1).committed() && view.crowd().committed() == 1);
    EXPECT_THAT(view.SerializeAsString(), Not(HasSubstr("Secret")));
  }
}

TEST(Together, E3_ACrowdLearnsOnlyHowManyHaveCommitted) {
  TestMatch match = InFirstRound(CrowdOf(21));
  match.Do("#2 place 0; #2 commit");
  EXPECT_FALSE(match.log().back().events(0).answer_committed().has_seat());
  EXPECT_EQ(match.view().crowd().committed(), 1);
  EXPECT_FALSE(match.view().crowd().leaders(0).committed());
  v1::ListPlayersResponse page;
  ListPlayers(match.state(), 1, 0, 5, page);
  EXPECT_FALSE(page.players(0).committed());
  EXPECT_TRUE(SeenBy(match, {2}).players(0).committed());
}

TEST(Together, E4_TheClockCountsAnAnswerAsItStands) {
  TestMatch match = InFirstRound("Ann Bo");
  match.Do("Bo place 1; wait 45");
  EXPECT_THAT(match.Years("Bo"), ElementsAre(1980, 1990));
  EXPECT_EQ(match.Try("Ann place 1"), "ALREADY_REVEALED");
}

TEST(Together, E4_WhoGaveNoAnswerIsNotAwaitedUntilTheyAnswerAgain) {
  TestMatch match = InFirstRound("Ann Bo Cy");
  match.Do("Ann place 0; Bo place 0; host reveal; host next; host play");
  match.Do("Ann place 0; Ann commit; Bo place 0; Bo commit");
  EXPECT_EQ(match.view().phase(), v1::PHASE_RESULT);
  match.Do("host next; host play; Cy place 0; Ann place 0; Ann commit; Bo place 0; Bo commit");
  EXPECT_EQ(match.view().phase(), v1::PHASE_LISTENING);
  match.Do("Cy leave");
  EXPECT_EQ(match.view().phase(), v1::PHASE_RESULT);
}

TEST(Together, E5_EveryoneWhoIsRightGetsTheCardAndABuyArrivesWithTheReveal) {
  TestMatch match = InFirstRound("Ann Bo Cy Di", "starting_tokens: 3");
  for (const char* move : {"Ann skip", "Bo challenge", "Bo pass", "host pass_over"}) {
    EXPECT_EQ(match.Try(move), "OTHER_WAY_OF_PLAYING") << move;
  }
  match.Do("Ann place 1; Bo place 1; Bo guess @ / @; Cy buy; Di place 0");
  EXPECT_EQ(SeenBy(match, {3}).players(2).tokens(), 0);
  EXPECT_EQ(match.Tokens("Cy"), 3);
  EXPECT_THAT(match.Years("Cy"), ElementsAre(1980));
  match.Do("host reveal");
  for (const char* name : {"Ann", "Bo", "Cy"})
    EXPECT_THAT(match.Years(name), ElementsAre(1980, 1990));
  EXPECT_EQ(std::tuple(match.Tokens("Ann"), match.Tokens("Bo"), match.Tokens("Cy")),
            std::tuple(3, 4, 0));
  const v1::RoundResult& room = match.view().crowd().result();
  EXPECT_EQ(std::tuple(room.answered(), room.won(), room.too_early()), std::tuple(4, 3, 1));
}

TEST(Together, E6_AnOverrideSettlesOneSeatAndACorrectionAll) {
  TestMatch match = InFirstRound("Ann Bo");
  EXPECT_TRUE(match.view().settings().forgive_typos());
  match.Do("Ann place 1; Bo place 0; Bo guess Other / Name; host reveal");
  EXPECT_EQ(match.Try("Bo override Bo"), "HOST_ONLY");
  match.Do("host override Bo; host correct 1960");
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1980));
  EXPECT_THAT(match.Years("Bo"), ElementsAre(1960, 1980));
  EXPECT_EQ(match.Tokens("Bo"), 3);
}

TEST(Together, E6_AReplacementReturnsTokensAndATakeBackUndoesTheLastCardForAll) {
  TestMatch match = InFirstRound("Ann Bo", "starting_tokens: 3");
  match.Do("Bo buy; host replace");
  EXPECT_EQ(SeenBy(match, {2}).players(1).tokens(), 3);
  match.Do("host play; Ann place 0; Bo buy; host reveal; host next; host take_back");
  EXPECT_THAT(match.Years("Ann"), ElementsAre(1980));
  EXPECT_EQ(std::tuple(match.Tokens("Bo"), match.view().round()), std::tuple(3, 1));
  EXPECT_EQ(match.Try("host take_back"), "NOTHING_TO_TAKE_BACK");
}

TEST(Together, E7_SeatsRankByCardsThenTokensThenTimeWithoutPauses) {
  TestMatch match = InFirstRound("Ann Bo Cy Di Ed", "target: 2");
  match.Do("Ann place 1; Ed place 0; wait 1; Bo place 1; host pause; wait 500; host resume");
  match.Do("Cy place 1; wait 1; Ann place 1; Di place 1; Di guess @ / @; host reveal");
  EXPECT_THAT(Places(match), ElementsAre(4, 2, 2, 1, 5));
  EXPECT_TRUE(match.view().last_round());
  match.Do("host next");
  EXPECT_EQ(match.view().end_reason(), v1::END_REASON_TARGET_REACHED);
  EXPECT_THAT(match.Winners(), ElementsAre("Di"));
  EXPECT_EQ(StandingsOf(match.state()).at("name di").right_guesses(), 1);
  ASSERT_EQ(match.TryRematch(1), "OK");
  EXPECT_EQ(match.view().crowd().seats(), 5);
}

TEST(Together, E8_ALatecomerGetsTheStarterAndMayAnswerTheCardInPlay) {
  TestMatch match = InFirstRound("Ann Bo");
  const int cards_left = match.view().cards_left();
  match.Do("join Cy; Cy place 1; host reveal");
  EXPECT_THAT(match.Years("Cy"), ElementsAre(1980, 1990));
  EXPECT_EQ(std::tuple(match.Tokens("Cy"), match.view().cards_left()), std::tuple(2, cards_left));
  EXPECT_EQ(match.Try("Cy finish"), "HOST_ONLY");
}

TEST(Together, E9_WithATurnClockItRunsByItselfUntilNobodyAnswers) {
  TestMatch match = InFirstRound("Ann Bo", "turn_seconds: 60");
  match.Do("Bo place 0; wait 45; wait 10");
  EXPECT_EQ(std::tuple(match.view().round(), match.view().phase()),
            std::tuple(2, v1::PHASE_LISTENING));
  match.Do("wait 3600");
  EXPECT_EQ(std::tuple(match.view().round(), match.view().phase()),
            std::tuple(2, v1::PHASE_RESULT));
}

TEST(SharedGuess, G5_OneMemberSetsTheTitleAndAnotherTheArtist) {
  for (const char* way : {"together: true preview_seconds: 0", ""}) {
    TestMatch match = Playing("Owls:Ann Owls:Bo Cy", way, {1980, 1985, 1990});
    ASSERT_EQ(GuessOneField(match, 1, v1::GUESS_FIELD_TITLE, "Heroes"), "OK");
    ASSERT_EQ(GuessOneField(match, 2, v1::GUESS_FIELD_ARTIST, "Bowie"), "OK");
    for (const int member : {1, 2}) {
      const v1::Guess seen = SeenBy(match, {member, true}).players(0).answer().guess();
      EXPECT_EQ(seen.title() + " by " + seen.artist(), "Heroes by Bowie") << way;
    }
    EXPECT_THAT(SeenBy(match, {3, true}).SerializeAsString(), Not(HasSubstr("Heroes")));
    // Not even by taking the seat over and adding to its guess.
    match.Do("host reassign Owls");
    ASSERT_EQ(GuessOneField(match, 4, v1::GUESS_FIELD_ARTIST, "Queen"), "OK");
    EXPECT_THAT(SeenBy(match, {4, true}).SerializeAsString(), Not(HasSubstr("Heroes")));
  }
}

TEST(SharedGuess, G5_ASinglePlayerSeesTheirOwnGuessOnlyIfTheyAsk) {
  TestMatch match = Playing("Ann Bo", "", {1980, 1985, 1990});
  ASSERT_EQ(GuessOneField(match, 1, v1::GUESS_FIELD_TITLE, "Heroes"), "OK");
  EXPECT_EQ(SeenBy(match, {1, true}).players(0).answer().guess().title(), "Heroes");
  EXPECT_THAT(SeenBy(match, {1, false}).SerializeAsString(), Not(HasSubstr("Heroes")));
  EXPECT_THAT(SeenBy(match, {2, true}).SerializeAsString(), Not(HasSubstr("Heroes")));
}

TEST(Audience, V1_AViewerSeesNoJoinCodeAndNoGuessAndOnlyTheHostChangesTheCode) {
  for (const char* way : {"together: true preview_seconds: 0", ""}) {
    TestMatch match = Playing("Ann Bo", way, {1980, 1985, 1990});
    match.Do("Ann place 0; Ann guess Rude / Words; Ann reveal");
    EXPECT_THAT(match.view().SerializeAsString(), HasSubstr("Rude"));
    const v1::Match seen = SeenBy(match, {kViewerAccess});
    EXPECT_TRUE(seen.join_code().empty() && seen.turn().has_result());
    EXPECT_THAT(seen.SerializeAsString(), Not(HasSubstr("Rude")));
    const std::string before = WatchSeed(match.state());
    EXPECT_EQ(match.Try({2, ChangeWatchCode{}}), "HOST_ONLY");
    ASSERT_EQ(match.Try({1, ChangeWatchCode{}}), "OK");
    EXPECT_NE(WatchSeed(match.state()), before);
  }
}

}  // namespace
}  // namespace yearworm::game::rules
