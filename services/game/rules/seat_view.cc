#include "services/game/rules/seat_view.h"

#include <algorithm>

#include "services/game/rules/legality.h"

namespace yearworm::game::rules {
namespace {

// All that a leader's entry has.
void ShowStanding(const State& state, int seat, v1::Player& view) {
  const Player& player = state.players[seat];
  ShowPlayer(player, view);
  view.set_seat(seat);
  view.set_place(state.finished() ? player.rank : state.overview().places[seat]);
  view.set_card_count(player.timeline.size());
}

void HideGuesses(v1::Result& result) {
  if (result.has_placement()) result.mutable_placement()->clear_guess();
  if (result.has_challenge()) result.mutable_challenge()->clear_guess();
}

void ShowEntry(const State& state, int seat, int access_id, v1::Player& entry) {
  ShowInRound(state, seat, entry);
  for (const Person& person : state.players[seat].members) ShowMember(person, *entry.add_members());
  if (access_id == kViewerAccess && entry.has_result()) HideGuesses(*entry.mutable_result());
}

}  // namespace

void ShowOwnAnswer(const State& state, int seat, int access_id, v1::Player& view) {
  if (!state.started || state.finished()) return;
  if (!state.IsTogether()) {
    const Draw& draw = state.draw;
    if (seat == state.active_seat && draw.guess && access_id <= draw.guess_known_to) {
      *view.mutable_answer()->mutable_guess() = *draw.guess;
    }
    return;
  }
  const stored::Answer& answer = state.AnswerOf(seat);
  view.set_committed(answer.committed());
  if (answer.has_guess() && access_id <= answer.guess_known_to()) {
    *view.mutable_answer()->mutable_guess() = answer.guess();
  }
  if (access_id > answer.slot_known_to()) return;
  if (answer.has_slot()) view.mutable_answer()->set_slot(answer.slot());
  if (!answer.bought()) return;
  view.mutable_answer()->set_bought(true);
  // The others see the tokens go only with the reveal.
  if (!state.draw.result) view.set_tokens(view.tokens() - kBuyCost);
}

void ShowInRound(const State& state, int seat, v1::Player& view) {
  ShowStanding(state, seat, view);
  if (seat >= state.rounds.sheets_size()) return;
  const stored::Rounds::Sheet& sheet = state.rounds.sheets(seat);
  view.set_committed(sheet.answer().committed() && !state.IsCrowd());
  if (!sheet.has_result()) return;
  v1::Result& result = *view.mutable_result() = sheet.result().result();
  if (result.placement().has_guess())
    *result.mutable_placement()->mutable_guess() = sheet.answer().guess();
}

void FillCrowd(const State& state, v1::Crowd& crowd) {
  const Overview& overview = state.overview();
  crowd.Clear();
  crowd.set_seats(overview.order.size());
  crowd.set_committed(overview.committed);
  for (int index = 0; index < std::min(crowd.seats(), kLeaders); ++index) {
    ShowStanding(state, overview.order[index], *crowd.add_leaders());
  }
  if (state.rounds.has_result()) *crowd.mutable_result() = state.rounds.result();
  if (state.rounds.has_previous_result())
    *crowd.mutable_previous_result() = state.rounds.previous_result();
}

void ShowPlayer(const Player& player, v1::Player& view) {
  view.set_name(player.name);
  view.set_tokens(player.tokens);
  view.set_access_id(player.access_id);
  view.set_departed(player.departed);
  view.set_rank(player.rank);
  view.set_player_id(player.id);
  view.set_erased(player.erased);
}

void ShowMember(const Person& person, v1::Member& member) {
  member.set_name(person.name);
  member.set_access_id(person.access_id);
  member.set_player_id(person.id);
  member.set_erased(person.erased);
}

void HideFromViewers(v1::Match& view) {
  view.clear_join_code();
  view.clear_link_code();
  view.clear_host_moves();
  if (view.turn().has_result()) HideGuesses(*view.mutable_turn()->mutable_result());
  for (v1::Player& player : *view.mutable_players()) {
    if (player.has_result()) HideGuesses(*player.mutable_result());
  }
}

absl::Status ListOnePlayer(const State& state, int access_id, int player_id,
                           v1::ListPlayersResponse& page) {
  const int seat = state.SeatOf(player_id);
  if (!state.IsPlaying(seat))
    return Explain(Obstacle::kNoSuchPlayer, state, v1::MOVE_KIND_UNSPECIFIED, /*now=*/0);
  v1::Player& entry = *page.add_players();
  std::ignore = entry.ParseFromString(state.players[seat].timeline_bytes);
  ShowEntry(state, seat, access_id, entry);
  return absl::OkStatus();
}

void ListPlayers(const State& state, int access_id, int skip, int count,
                 v1::ListPlayersResponse& page) {
  std::vector<int> order = state.overview().order;
  // Outside Together, the end ranks by rules of its own (W2).
  if (state.finished())
    std::ranges::stable_sort(order, {}, [&](int seat) { return state.players[seat].rank; });
  for (int index = skip; index < std::ssize(order) && index - skip < count; ++index) {
    ShowEntry(state, order[index], access_id, *page.add_players());
  }
  if (skip < std::ssize(order) - count) page.set_next_page_token(std::to_string(skip + count));
}

}  // namespace yearworm::game::rules
