#include "client/play/together.h"

#include <algorithm>

#include "client/bots/focus.h"
#include "client/play/bot_levels.h"
#include "client/text/people.h"

namespace yearworm::play {
namespace {

void AddLeaders(v1::Match& view) {
  for (const v1::Player& leader : view.crowd().leaders()) {
    if (std::ranges::count(view.players(), leader.player_id(), &v1::Player::player_id) == 0)
      *view.add_players() = leader;
  }
  view.mutable_crowd()->clear_leaders();
}

void Renumber(v1::Match& view) {
  view.clear_winner_seats();
  for (int index = 0; index < view.players_size(); ++index) {
    v1::Player& player = *view.mutable_players(index);
    player.set_seat(index);
    if (player.result().has_owner_seat()) player.mutable_result()->set_owner_seat(index);
    if (player.result().has_placement())
      player.mutable_result()->mutable_placement()->set_seat(index);
    if (player.rank() == 1) view.add_winner_seats(index);
    if (!player.departed()) view.add_turn_order(index);
  }
  std::stable_sort(view.mutable_turn_order()->begin(), view.mutable_turn_order()->end(),
                   [&](int left, int right) {
                     return view.players(left).place() < view.players(right).place();
                   });
}

}  // namespace

void ArrangeTogether(Table& table) {
  v1::Match& view = table.view;
  AddLeaders(view);
  Renumber(view);
  std::vector<int> seats = table.WhoMay(v1::MOVE_KIND_PLACE);
  if (seats.empty()) seats = table.People();
  if (seats.empty()) seats = table.Bots();
  if (seats.empty()) seats.assign(view.turn_order().begin(), view.turn_order().end());
  if (!seats.empty()) bots::FocusOn(seats.front(), view);
}

bool AwaitsPeople(const Table& table) {
  const bool knows_all = table.view.crowd().seats() == table.view.turn_order_size();
  return std::ranges::any_of(table.view.turn_order(), [&](int seat) {
    const v1::Player& player = table.view.players(seat);
    return !player.committed() && (knows_all || table.IsPersonHere(seat)) &&
           !std::ranges::all_of(client::PeopleIn(player), IsBotName, &v1::Member::name);
  });
}

}  // namespace yearworm::play
