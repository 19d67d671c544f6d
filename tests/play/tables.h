// Views written by hand, for tests of what is drawn and chosen.
#ifndef YEARWORM_TESTS_PLAY_TABLES_H_
#define YEARWORM_TESTS_PLAY_TABLES_H_

#include <string>
#include <vector>

#include "client/play/table.h"

namespace yearworm::play {

inline constexpr char kTrackLink[] = "https://open.spotify.com/track/0123456789abcdefghijkL";

inline v1::AllowedMove& Allow(Table& table, int seat, v1::MoveKind kind,
                              const std::vector<int>& slots = {}) {
  v1::AllowedMove& allowed = *table.view.mutable_players(seat)->add_allowed_moves();
  allowed.set_kind(kind);
  allowed.mutable_slots()->Add(slots.begin(), slots.end());
  return allowed;
}

inline void AllowNothing(Table& table) {
  for (v1::Player& player : *table.view.mutable_players()) player.clear_allowed_moves();
}

// Everyone shares one screen and holds cards of `years`. The first player may place.
inline Table Listening(const std::vector<std::string>& names, const std::vector<int>& years) {
  Table table;
  table.access_id = 1;
  v1::Match& view = table.view;
  view.set_version(2);
  view.set_host_access_id(1);
  view.set_phase(v1::PHASE_LISTENING);
  view.mutable_settings()->set_target(10);
  view.mutable_turn()->set_draw(1);
  view.mutable_turn()->set_qr_payload(kTrackLink);
  for (const std::string& name : names) {
    view.add_turn_order(view.players_size());
    v1::Player& player = *view.add_players();
    player.set_name(name);
    player.set_access_id(1);
    player.set_tokens(5);
    for (const int year : years) {
      v1::Card& card = *player.add_timeline();
      card.set_title("봄날, a Title Too Long for Any Column of the Screen That Shows It");
      card.set_artist("Somebody");
      card.set_year(year);
    }
  }
  v1::AllowedMove& place = Allow(table, 0, v1::MOVE_KIND_PLACE);
  for (int slot = 0; slot <= std::ssize(years); ++slot) place.add_slots(slot);
  return table;
}

// The first player has put the card after their only one, and the others may challenge.
inline Table Placed(const std::vector<std::string>& names, int year = 1980) {
  Table table = Listening(names, {year});
  table.view.set_phase(v1::PHASE_PLACED);
  table.view.mutable_turn()->set_slot(1);
  Allow(table, 0, v1::MOVE_KIND_GUESS);
  Allow(table, 0, v1::MOVE_KIND_REVEAL);
  for (int seat = 1; seat < std::ssize(names); ++seat) {
    Allow(table, seat, v1::MOVE_KIND_CHALLENGE, {0});
  }
  return table;
}

}  // namespace yearworm::play

#endif  // YEARWORM_TESTS_PLAY_TABLES_H_
