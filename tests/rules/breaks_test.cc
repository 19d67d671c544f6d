// When nobody moves: the host's pause, and what the others may do about a stalled match.
#include <gtest/gtest.h>

#include "services/game/rules/records.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

TEST(Pause, A13_EachClockThenHasTheTimeThatItHadLeft) {
  TestMatch match = Playing("Ann Bo", "preview_seconds: 30 turn_seconds: 60", {1970, 1980, 1990});
  match.Do("Ann play; wait 10; host pause; wait 86400");
  EXPECT_TRUE(match.view().paused() && match.view().deadlines().empty());
  EXPECT_EQ(match.view().paused_clocks(0).millis_left(), 20'000);
  match.Do("join -; wait 500; host resume");
  EXPECT_EQ(match.Left(v1::CLOCK_PREVIEW), 20);
  EXPECT_EQ(match.Left(v1::CLOCK_TURN), 50);
  EXPECT_EQ(match.Left(v1::CLOCK_STALL), 110);
  EXPECT_EQ(match.Try("host resume"), "NOT_PAUSED");
}

TEST(Pause, A13_OnlyTheHostsMovesAndLeavingAreTaken) {
  TestMatch match = Playing("Ann Bo Cy", "", {1970, 1980, 1985, 1990});
  EXPECT_EQ(match.Try("Bo pause"), "HOST_ONLY");
  match.Do("Ann place 0; host pause");
  for (const char* move :
       {"Ann reveal", "Ann skip", "Bo challenge", "Bo finish", "Bo resume", "host pause"}) {
    EXPECT_EQ(match.Try(move), "MATCH_PAUSED") << move;
  }
  match.Do("host take_back; host replace; Cy leave; host pass_over");
  EXPECT_TRUE(match.view().paused());
  match.Do("Ann leave; Bo resume; Bo place 0");
}

TEST(Pause, A13_NobodyStartsAPausedLobbyButItsHost) {
  TestMatch match("Ann Bo", "", SongsOf({1970, 1980, 1990}));
  match.Do("wait 120; host pause; wait 600");
  EXPECT_EQ(match.Try("Bo start"), "HOST_ONLY");
  match.Do("host start; Ann place 0");
}

TEST(Stall, A2_AGuestStartsALobbyAndNeverRemovesItsHost) {
  TestMatch match("Ann Bo -", "", SongsOf({1970, 1980, 1990}));
  match.Do("wait 119");
  EXPECT_EQ(match.Try("Bo start"), "HOST_ONLY");
  match.Do("wait 1");
  EXPECT_EQ(match.Try("Bo remove Ann"), "HOST_ONLY");
  EXPECT_EQ(match.Try("#3 start"), "HOST_ONLY");
  match.Do("Bo start");
  EXPECT_EQ(match.view().host_access_id(), 1);
}

TEST(Stall, A2_OnlyASeatThatWasPassedOverTwiceInARowCanBeRemoved) {
  TestMatch match = Playing("Ann Bo", "", {1970, 1980});
  const char* const bos_turn = "Bo place 0; Bo reveal; Bo next";
  match.Do("wait 120");
  EXPECT_EQ(match.Try("Bo remove Ann"), "HOST_ONLY");
  EXPECT_EQ(match.Try("Bo replace"), "HOST_ONLY");
  match.Do("Bo pass_over");
  match.Do(bos_turn);
  match.Do("Ann place 0; Ann reveal; Ann next");
  match.Do(bos_turn);
  EXPECT_EQ(match.Try("Bo pass_over"), "NOT_STALLED");
  match.Do("wait 120; Bo pass_over");
  EXPECT_EQ(match.Try("Bo remove Ann"), "HOST_ONLY");
  match.Do(bos_turn);
  match.Do("wait 120; Bo pass_over; Bo remove Ann");
  EXPECT_EQ(match.view().host_access_id(), 2);
}

TEST(Stall, A2_NobodyPassesThemselvesOver) {
  TestMatch match = Playing("Ann Bo", "first_player: 'Bo'", {1970, 1980});
  match.Do("wait 120");
  EXPECT_EQ(match.Try("Bo pass_over"), "HOST_ONLY");
}

TEST(Standings, W5_CountOnlyAMatchWithARevealThatDidNotExpire) {
  const auto lines_after = [](const char* moves, v1::EndReason reason) {
    TestMatch match = Playing("Ann Bo", "", {1970, 1980});
    match.Do(moves);
    EXPECT_EQ(match.Try({.action = End{reason}}), "OK");
    return StandingsOf(match.state()).size();
  };
  EXPECT_EQ(lines_after("Ann place 0; Ann reveal", v1::END_REASON_OPERATOR), 2);
  EXPECT_EQ(lines_after("Ann place 0; Ann reveal", v1::END_REASON_EXPIRED), 0);
  EXPECT_EQ(lines_after("Ann place 0; Ann skip", v1::END_REASON_OPERATOR), 0);
}

TEST(Expiry, PassesOverAMatchThatHasMovedSinceItWasFoundIdle) {
  TestMatch match = Playing("Ann Bo", "", {1970, 1980});
  match.Do("wait 100; Ann place 0; wait 10");
  EXPECT_NE(match.Try({.action = End{v1::END_REASON_EXPIRED, absl::Seconds(60)}}), "OK");
  EXPECT_FALSE(match.view().finished());
}

}  // namespace
}  // namespace yearworm::game::rules
