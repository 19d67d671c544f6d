#include "client/rpc/player_ids.h"

#include <gtest/gtest.h>

#include "tests/one_line.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

v1::Match WithIds(std::initializer_list<int> ids) {
  v1::Match view;
  for (const int id : ids) view.add_players()->set_player_id(id);
  return view;
}

TEST(AddPlayerIds, PutsAnIdBesideEverySeat) {
  v1::Move move;
  move.set_seat(0);
  move.mutable_remove()->set_target_seat(1);
  AddPlayerIds(WithIds({2, 5}), move);
  EXPECT_EQ(OneLine(move), "seat: 0 remove { target_seat: 1 target_player_id: 5 } player_id: 2");

  move.Clear();
  move.mutable_override()->set_author_seat(0);
  AddPlayerIds(WithIds({2, 5}), move);
  EXPECT_EQ(OneLine(move), "override { author_seat: 0 author_player_id: 2 }");
}

TEST(AddPlayerIds, LeavesASeatThatTheViewLacksToTheServer) {
  v1::Move move;
  move.set_seat(7);
  move.mutable_remove()->set_target_seat(1);
  AddPlayerIds(WithIds({2}), move);
  EXPECT_EQ(OneLine(move), "seat: 7 remove { target_seat: 1 }");
}

}  // namespace
}  // namespace yearworm::client
