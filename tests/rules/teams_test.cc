// Seats that several people share.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "absl/strings/ascii.h"
#include "api/refusal.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

using testing::ElementsAre;

TEST(Teams, G1_AnyMemberMovesForTheSeatAndTheLogSaysWho) {
  TestMatch match = Playing("Owls:Ann Owls:Bo Cy", "", {1970, 1980, 1990});
  ASSERT_EQ(match.view().players_size(), 2);
  match.Do("Ann place 1; #2 guess @ / @");
  EXPECT_EQ(match.log().back().events(0).member_moved().player_id(),
            match.view().players(0).members(1).player_id());
  EXPECT_EQ(match.Try("#3 reveal"), "NOT_YOUR_TURN");
  match.Do("Bo reveal");
  EXPECT_THAT(match.Years("Owls"), ElementsAre(1970, 1990));
  EXPECT_EQ(match.Tokens("Owls"), 3);
}

TEST(Teams, G1_AnotherPlayerMeansAnotherSeat) {
  TestMatch match = Playing("Owls:Ann Owls:Bo Cy", "", {1970, 1980, 1990});
  match.Do("Ann place 0; Ann guess wrong / wrong");
  EXPECT_NE(match.Try("Bo challenge 1"), "OK");
  match.Do("Ann reveal");
  EXPECT_NE(match.Try("Bo override"), "OK");
  EXPECT_EQ(match.Try("Cy override"), "OK");
}

TEST(Teams, G1_ATeamStaysUntilItsLastMemberLeaves) {
  TestMatch match = Playing("Owls:Ann Owls:Bo Owls:Di Cy", "", {1970, 1980, 1990});
  match.Do("Ann leave");
  EXPECT_EQ(match.view().host_access_id(), 2);
  EXPECT_EQ(match.Try("Cy remove Di"), "HOST_ONLY");
  match.Do("host remove Di");
  EXPECT_THAT(match.Members("Owls"), ElementsAre("Bo"));
  EXPECT_EQ(match.Active(), "Owls");
  EXPECT_TRUE(RemovalVersion(match.state(), 3).has_value());
  match.Do("Bo leave");
  EXPECT_TRUE(match.view().players(0).departed());
  EXPECT_EQ(match.Active(), "Cy");
}

TEST(Teams, G1_ATeamHasTenMembersAndEveryNameIsTakenOnce) {
  TestMatch match("Owls:A+B+C+D+E+F+G+H+I Cy", "", SongsOf({1970, 1980, 1990}));
  EXPECT_EQ(match.Try("join Larks:cy"), "NAME_TAKEN");
  EXPECT_EQ(match.Try("join a"), "NAME_TAKEN");
  EXPECT_EQ(match.Try("join Owls"), "NAME_TAKEN");
  EXPECT_EQ(match.Try("join owls:J+K"), "TEAM_FULL");
  match.Do("join owls:J");
  EXPECT_EQ(match.Members("Owls").size(), 10);
}

// What becomes of a new match for several teams at one screen.
std::string TryCreate(const std::vector<std::string>& names,
                      const std::vector<std::string>& teams) {
  const v1::Settings settings;
  Create create{"match", "CODE", "1", names, &settings};
  create.player_teams = teams;
  const absl::Status status = Decide(State(), {.action = create}, absl::UnixEpoch()).status();
  return status.ok() ? "OK" : ReasonOf(status);
}

TEST(Teams, G1_InANewMatchEveryNameIsTakenOnceWhoeverIsInWhichTeam) {
  const std::vector<std::string> names = {"Ann", "Bo", "Cy", "Di"};
  const std::vector<std::string> choices = {"", "Owls", "Larks"};
  // Each digit of `way`, in base 3, is one person's choice.
  for (int way = 0; way < 3 * 3 * 3 * 3; ++way) {
    const std::vector<std::string> teams = {choices[way % 3], choices[way / 3 % 3],
                                            choices[way / 9 % 3], choices[way / 27]};
    SCOPED_TRACE(testing::PrintToString(teams));
    ASSERT_EQ(TryCreate(names, teams), "OK");
    for (size_t later = 1; later < names.size(); ++later) {
      for (size_t earlier = 0; earlier < later; ++earlier) {
        std::vector<std::string> twice = names;
        twice[later] = absl::AsciiStrToUpper(names[earlier]);
        ASSERT_EQ(TryCreate(twice, teams), "NAME_TAKEN") << testing::PrintToString(twice);
      }
    }
  }
}

TEST(Teams, G1_NobodyJoinsAGuestsOwnSeatUninvited) {
  TestMatch match("Ann Cy", "", SongsOf({1970, 1980, 1990}));
  EXPECT_EQ(match.Try("join Cy:Kim"), "NAME_TAKEN");
  match.Do("join Ann:Kim");
  EXPECT_THAT(match.Members("Ann"), ElementsAre("Ann", "Kim"));
  EXPECT_THAT(match.Members("Cy"), ElementsAre());
}

TEST(Teams, G1_ARematchKeepsTheTeams) {
  TestMatch match = Playing("Owls:Ann Owls:Bo Cy", "", {1970, 1980, 1990});
  match.Do("Bo finish");
  ASSERT_EQ(match.TryRematch(2), "OK");
  EXPECT_THAT(match.Members("Owls"), ElementsAre("Ann", "Bo"));
  EXPECT_EQ(match.Active(), "Cy");
}

}  // namespace
}  // namespace yearworm::game::rules
