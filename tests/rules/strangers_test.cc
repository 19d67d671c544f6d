// Rule A11, and the ids that name a player whatever their seat.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "services/game/rules/records.h"
#include "tests/rules/test_match.h"

namespace yearworm::game::rules {
namespace {

// The access ids are 1 for Ann, who hosts, 2 for Bo, 3 for Cy and 4 for a spectator.
TestMatch LobbyOfStrangers(const std::string& settings = "") {
  return {"Ann Bo Cy -", settings, SongsOf(std::vector(30, 1980))};
}

TEST(Strangers, A11_TheHostCanKeepFinishForThemselves) {
  TestMatch m = LobbyOfStrangers("host_only_finish: true");
  EXPECT_EQ(m.Try("Bo finish"), "HOST_ONLY");
  m.Do("host start");
  EXPECT_EQ(m.Try("Bo finish"), "HOST_ONLY");
  for (const v1::AllowedMove& move : m.view().players(1).allowed_moves()) {
    EXPECT_NE(move.kind(), v1::MOVE_KIND_FINISH);
  }
  EXPECT_EQ(m.Try("Ann finish"), "OK");
}

TEST(Strangers, A11_OnlyTheHostOrTheAppKeepsOrder) {
  for (Command command : std::vector<Command>{{.action = Lock{}},
                                              {.action = ChangeJoinCode{"NEW"}},
                                              {.action = RevokeAccess{3}},
                                              {.action = TransferHost{3}},
                                              {.action = ReissueHostToken{"new"}}}) {
    for (const int access_id : {1, 2, 4, kAppAccess}) {
      command.access_id = access_id;
      EXPECT_EQ(LobbyOfStrangers().Try(command), access_id > 1 ? "HOST_ONLY" : "OK");
    }
  }
}

TEST(Strangers, A11_ALockKeepsOutPlayersAndSpectatorsAndReachesTheRematch) {
  TestMatch m = LobbyOfStrangers();
  ASSERT_EQ(m.Try({1, Lock{}}), "OK");
  EXPECT_EQ(m.Try("join Di"), "MATCH_LOCKED");
  EXPECT_EQ(m.Try("join"), "MATCH_LOCKED");
  m.Do("host start; host finish");
  ASSERT_EQ(m.TryRematch(2), "OK");
  EXPECT_EQ(m.Try("join Di"), "MATCH_LOCKED");
  ASSERT_EQ(m.Try({1, Lock{false}}), "OK");
  EXPECT_EQ(m.Try("join Di"), "OK");
}

TEST(Strangers, A11_AJoinThatFoundTheMatchByItsOldCodeIsRefused) {
  TestMatch m = LobbyOfStrangers();
  ASSERT_EQ(m.Try({1, ChangeJoinCode{"NEW"}}), "OK");
  EXPECT_EQ(m.view().join_code(), "NEW");
  EXPECT_EQ(m.Try({.action = Join{.token_hash = "x", .join_code = "CODE"}}), "JOIN_CODE_NOT_FOUND");
  EXPECT_EQ(m.Try({.action = Join{.token_hash = "x", .join_code = "NEW"}}), "OK");
}

TEST(Strangers, A11_ARevokedTokenNeverHearsMoreNorHostsNorPlaysTheRematch) {
  TestMatch m = LobbyOfStrangers();
  m.Do("host start");
  EXPECT_EQ(m.Try({1, RevokeAccess{1}}), "OWN_TOKEN");
  EXPECT_EQ(m.Try({1, RevokeAccess{5}}), "ACCESS_NOT_FOUND");
  ASSERT_EQ(m.Try({1, RevokeAccess{2}}), "OK");
  const int version = m.view().version();
  EXPECT_EQ(m.Try({1, TransferHost{2}}), "ACCESS_NOT_FOUND");
  m.Do("Ann leave");
  EXPECT_EQ(m.view().host_access_id(), 3);

  TestMatch removed = m;
  removed.Do("host remove Bo");
  EXPECT_EQ(RemovalVersion(removed.state(), 2), version);

  m.Do("host finish");
  ASSERT_EQ(m.TryRematch(3), "OK");
  EXPECT_EQ(m.Seat("Bo"), -1);
  EXPECT_EQ(FindAccess(m.state(), "hash-2"), std::nullopt);
  EXPECT_EQ(m.Try("host start"), "OK");
}

TEST(Strangers, A11_TheHostsRoleCanGoToASpectator) {
  TestMatch m = LobbyOfStrangers();
  ASSERT_EQ(m.Try({1, TransferHost{4}}), "OK");
  EXPECT_EQ(m.Try("#1 start"), "HOST_ONLY");
  EXPECT_EQ(m.Try("#4 start"), "OK");
  EXPECT_EQ(m.Try("Ann place 0"), "OK");
}

TEST(Strangers, AReissuedHostTokenTakesTheRoleAndTheSeatsFromTheOld) {
  TestMatch m("Ann+Bo Cy", "", SongsOf(std::vector(30, 1980)));
  ASSERT_EQ(m.Try({kAppAccess, ReissueHostToken{"new"}}), "OK");
  EXPECT_EQ(FindAccess(m.state(), "new"), m.view().host_access_id());
  EXPECT_EQ(m.view().players(1).access_id(), m.view().host_access_id());
  EXPECT_EQ(m.view().players(2).access_id(), 2);
  EXPECT_EQ(RemovalVersion(m.state(), 1), m.view().version());
}

TEST(Strangers, APlayersIdStillNamesThemWhenTheSeatsHaveClosedUp) {
  TestMatch m("- Ann Bo Cy Di", "", SongsOf(std::vector(30, 1980)));
  v1::Move remove_bo;
  remove_bo.mutable_remove()->set_target_seat(m.Seat("Bo"));
  remove_bo.mutable_remove()->set_target_player_id(m.view().players(m.Seat("Bo")).player_id());
  const ReassignSeat reassign_cy{m.Seat("Cy"), "new", m.view().players(m.Seat("Cy")).player_id()};
  m.Do("Ann leave");
  EXPECT_EQ(m.Try(1, remove_bo), "OK");
  EXPECT_EQ(m.Seat("Bo"), -1);
  EXPECT_EQ(m.Try(1, remove_bo), "PLAYER_NOT_FOUND");
  EXPECT_EQ(m.Try({1, reassign_cy}), "OK");
  EXPECT_EQ(m.view().players(m.Seat("Cy")).access_id(), FindAccess(m.state(), "new"));
}

}  // namespace
}  // namespace yearworm::game::rules
