#include "services/game/rules/holdings.h"

namespace yearworm::game::rules {
namespace {

Card ToCard(const v1::Card& card) {
  return {card.title(), card.artist(), card.year(), card.link(), card.song_key()};
}

// Adds a result to its players' tallies or, with a `sign` of -1, takes it out again.
void Count(const v1::Result& result, int sign, State& state) {
  const auto tally_of = [&](const v1::Attempt& attempt) -> Tally& {
    Tally& tally = state.players[attempt.seat()].tally;
    if (attempt.has_guess()) tally.guesses += sign;
    if (attempt.name_right()) tally.right_guesses += sign;
    return tally;
  };
  if (result.has_placement()) {
    Tally& tally = tally_of(result.placement());
    if (result.placement().has_slot()) tally.placements += sign;
    if (result.placement().slot_right()) tally.right_placements += sign;
  }
  if (result.has_challenge()) {
    Tally& tally = tally_of(result.challenge());
    tally.challenges += sign;
    if (result.fate() == v1::CARD_FATE_STOLEN) tally.challenges_won += sign;
  }
}

}  // namespace

void AddStarter(const v1::Card& card, Player& player) {
  player.timeline.push_back(ToCard(card));
  EncodeTimeline(player);
}

void AddResult(const v1::Result& result, const v1::Card& card, State& state) {
  Count(result, 1, state);
  if (!result.has_owner_seat()) return;
  Player& owner = state.players[result.owner_seat()];
  owner.timeline.insert(owner.timeline.begin() + result.timeline_index(), ToCard(card));
  EncodeTimeline(owner);
}

void UndoResult(const v1::Result& result, State& state) {
  Count(result, -1, state);
  if (!result.has_owner_seat()) return;
  Player& owner = state.players[result.owner_seat()];
  owner.timeline.erase(owner.timeline.begin() + result.timeline_index());
  EncodeTimeline(owner);
}

}  // namespace yearworm::game::rules
