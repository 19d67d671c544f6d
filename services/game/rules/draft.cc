#include "services/game/rules/draft.h"

#include <algorithm>
#include <utility>

#include "api/refusal.h"

namespace yearworm::game::rules {
namespace {

bool SameShuffle(const stored::Shuffle& a, const stored::Shuffle& b) {
  return a.key() == b.key() && a.version() == b.version() && a.size() == b.size() &&
         a.start() == b.start() &&
         std::equal(a.revision_ids().begin(), a.revision_ids().end(), b.revision_ids().begin(),
                    b.revision_ids().end());
}

}  // namespace

absl::Status OutOfCards() {
  return WithRetryDelay(Refusal(REASON_DECK_UNAVAILABLE,
                                "The next songs have not arrived yet. Try again in a moment."),
                        absl::Seconds(1));
}

Draft::Draft(const State& state, const Supply* supply, absl::Time now)
    : state_(state),
      supply_(supply),
      now_(absl::ToUnixMicros(now)),
      players_joined_(state.players_joined),
      clocks_(state.clocks),
      quiet_turns_(state.quiet_turns),
      cards_taken_(state.cards_taken) {
  if (supply != nullptr && state.shuffle && !SameShuffle(supply->shuffle, *state.shuffle) &&
      (state.started || !supply->replaces_shuffle)) {
    supply_ = nullptr;
  }
  if (state.paused) clocks_.PutOff(now_ - state.change_time);
  if (state.started && !state.finished()) shuffle_ = &*state.shuffle;
}

Draft::Table& Draft::table() const {
  if (table_) return *table_;
  Table& table = table_.emplace();
  for (int seat = 0; seat < state_.seats(); ++seat) {
    const Player& player = state_.players[seat];
    table.seats.push_back({player.tokens, player.departed});
    if (player.departed) continue;
    for (const Person& person : player.people()) {
      table.occupants.push_back({seat, person.id, person.access_id});
    }
  }
  return table;
}

int Draft::RemainingPlayers() const {
  return std::ranges::count(table().seats, false, &Seat::departed);
}

void Draft::ChangeTokens(int seat, int change, v1::TokenReason reason) {
  if (change == 0) return;
  table().seats[seat].tokens += change;
  auto& event = *AddEvent().mutable_tokens_changed();
  event.set_seat(seat);
  event.set_change(change);
  event.set_tokens(table().seats[seat].tokens);
  event.set_reason(reason);
}

void Draft::StartClock(v1::Clock clock, int seconds) {
  clocks_.Set(clock, now_ + seconds * kMicrosPerSecond);
}

void Draft::StopCardClocks() {
  for (const v1::Clock clock : kAllClocks) {
    if (clock != v1::CLOCK_STALL) clocks_.Stop(clock);
  }
}

const stored::Shuffle* Draft::FixShuffle() {
  if (supply_ == nullptr) return nullptr;
  // Only a rematch starts in mid-shuffle, so this supply is for a shuffle that was dropped since.
  if (!state_.shuffle && supply_->shuffle.start() != 0) return nullptr;
  shuffle_ = &supply_->shuffle;
  *secret().mutable_shuffle() = *shuffle_;
  return shuffle_;
}

const stored::Song* Draft::Supplied(int index) const {
  if (supply_ == nullptr || shuffle_ == nullptr || index >= shuffle_->size()) return nullptr;
  // Songs past a gap in the hand are not the match's next.
  if (supply_->dealt_before > state_.cards_dealt()) return nullptr;
  const size_t position = index - supply_->dealt_before;
  return position < supply_->songs.size() ? &supply_->songs[position] : nullptr;
}

bool Draft::HasCardAtHand() const {
  return cards_taken_ < state_.cards_dealt() || Supplied(cards_taken_) != nullptr;
}

stored::Song Draft::TakeCard() {
  stored::Song song;
  if (!HasCardAtHand()) {
    out_of_cards_ = true;
  } else if (cards_taken_ < state_.cards_dealt()) {
    std::ignore = song.ParseFromString(state_.hand[cards_taken_ - state_.cards_taken]);
  } else {
    song = *Supplied(cards_taken_);
  }
  ++cards_taken_;
  return song;
}

void Draft::MarkEnded() {
  clocks_.StopAll();
  supply_ = nullptr;
}

absl::StatusOr<stored::Outcome> Draft::Finish() {
  if (out_of_cards_) return OutOfCards();
  for (int index = state_.cards_dealt(); Supplied(index) != nullptr; ++index) {
    *secret().add_dealt() = *Supplied(index);
  }
  outcome_.set_time_micros(now_);
  clocks_.Store(now_, secret());
  secret().set_quiet_turns(quiet_turns_);
  return std::move(outcome_);
}

}  // namespace yearworm::game::rules
