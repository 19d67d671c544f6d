#include "services/game/rules/legality.h"

#include "services/game/rules/judging.h"
#include "services/game/rules/take_back.h"

namespace yearworm::game::rules {
namespace {

Obstacle CheckRepeats(int repeats) {
  return Unless(repeats < kMaxRepeatsPerCard, Obstacle::kTooManyRepeats);
}

Obstacle CheckPrice(const State& state, int actor, int cost) {
  return Unless(actor != kHostRole && state.players[actor].tokens >= cost,
                Obstacle::kNotEnoughTokens);
}

Obstacle CheckCardLeft(const State& state) {
  return Unless(state.cards_left() > 0, Obstacle::kDeckEmpty);
}

Obstacle CheckOwnTurn(const State& state, int actor) {
  if (actor == kHostRole) return Obstacle::kNeedsSeat;
  if (actor != state.active_seat) return Obstacle::kNotYourTurn;
  return Unless(!state.draw.result, Obstacle::kAlreadyRevealed);
}

Obstacle CheckListening(const State& state, int actor) {
  return Or(CheckOwnTurn(state, actor), Unless(state.draw.link_released, Obstacle::kNotPlayed));
}

// A challenge, a reveal or the preview's deadline ends placing, skipping and buying alike (T2, K5,
// Q2).
Obstacle CheckStillChoosing(const State& state, int actor) {
  Obstacle closed = Unless(!state.draw.preview_expired, Obstacle::kTimeIsUp);
  if (state.draw.challenge) closed = Obstacle::kAlreadyChallenged;
  return Or(CheckListening(state, actor), closed);
}

// The authors whose chance of an override is protected from `next` (T6).
SeatSet HeldFor(const State& state) {
  if (!state.clocks.IsRunning(v1::CLOCK_RESULT)) return {};
  return OverridableAuthors(state, *state.draw.result);
}

template <typename Predicate>
SeatSet SeatsWhere(const State& state, Predicate predicate) {
  SeatSet seats;
  for (int seat = 0; seat < state.seats(); ++seat) {
    seats[seat] = state.IsPlaying(seat) && predicate(seat);
  }
  return seats;
}

}  // namespace

bool IsHost(const State& state, int actor) {
  if (actor == kHostRole) return true;
  const Player& player = state.players[actor];
  return !player.is_team && player.access_id == state.host_access_id;
}

Obstacle CheckPlay(const State& state, int actor) {
  return Or(CheckOwnTurn(state, actor),
            Unless(!state.draw.link_released, Obstacle::kAlreadyPlaying));
}

Obstacle CheckPlace(const State& state, int actor) {
  return Or(CheckStillChoosing(state, actor), CheckRepeats(state.draw.placements));
}

Obstacle CheckGuess(const State& state, int actor) {
  return Or(CheckListening(state, actor), CheckRepeats(state.draw.guesses));
}

Obstacle CheckWithdrawGuess(const State& state, int actor) {
  return Or(CheckOwnTurn(state, actor),
            Unless(state.draw.guess.has_value(), Obstacle::kNothingToWithdraw));
}

Obstacle CheckReveal(const State& state, int actor) {
  const Draw& draw = state.draw;
  if (const Obstacle first = CheckListening(state, actor); first != Obstacle::kNone) return first;
  if (!draw.slot && !draw.preview_expired) return Obstacle::kNotPlaced;
  if (draw.challenge && draw.challenge->AwaitsAnswer()) return Obstacle::kAwaitingAnswer;
  return Unless(!state.clocks.IsRunning(v1::CLOCK_CHALLENGE_WINDOW), Obstacle::kWindowOpen);
}

Obstacle CheckNext(const State& state, int actor) {
  if (!state.draw.result) return Obstacle::kNotRevealed;
  return Unless(IsHost(state, actor) || state.stalled || HeldFor(state).reset(actor).none(),
                Obstacle::kResultHeld);
}

Obstacle CheckSkip(const State& state, int actor) {
  return Or(CheckStillChoosing(state, actor),
            Or(CheckCardLeft(state), CheckPrice(state, actor, kSkipCost)));
}

Obstacle CheckBuy(const State& state, int actor) {
  return Or(CheckStillChoosing(state, actor), CheckPrice(state, actor, kBuyCost));
}

Obstacle CheckChallenge(const State& state, int actor) {
  const Draw& draw = state.draw;
  const bool answers = !draw.result && draw.challenge && draw.challenge->seat == actor &&
                       draw.challenge->AwaitsAnswer();
  // Whoever could pass could call a challenge.
  return answers ? Obstacle::kNone : CheckPass(state, actor);
}

Obstacle CheckPass(const State& state, int actor) {
  const Draw& draw = state.draw;
  if (actor == kHostRole) return Obstacle::kNeedsSeat;
  if (actor == state.active_seat) return Obstacle::kOwnCard;
  if (draw.result) return Obstacle::kAlreadyRevealed;
  if (draw.challenge) return Obstacle::kAlreadyChallenged;
  if (!draw.slot) return draw.preview_expired ? Obstacle::kTimeIsUp : Obstacle::kNotPlaced;
  if (draw.passed[actor]) return Obstacle::kAlreadyPassed;
  return CheckPrice(state, actor, kChallengeCost);
}

Obstacle CheckOverride(const State& state, int actor) {
  if (actor == kHostRole) return Obstacle::kNeedsSeat;
  return Unless(state.draw.result.has_value(), Obstacle::kNotRevealed);
}

Obstacle CheckFinish(const State& state, int actor) {
  return Unless(!state.settings.host_only_finish() || IsHost(state, actor), Obstacle::kHostOnly);
}

Obstacle CheckLeave(const State& /*state*/, int actor) {
  return Unless(actor != kHostRole, Obstacle::kNeedsSeat);
}

Obstacle CheckReplace(const State& state, int actor) {
  if (!IsHost(state, actor)) return Obstacle::kHostOnly;
  return state.draw.result ? Obstacle::kAlreadyRevealed : CheckCardLeft(state);
}

Obstacle CheckCorrect(const State& state, int actor) {
  if (!IsHost(state, actor)) return Obstacle::kHostOnly;
  return state.draw.result ? CheckRepeats(state.draw.corrections) : Obstacle::kNotRevealed;
}

Obstacle CheckTakeBack(const State& state, int actor) {
  if (!IsHost(state, actor)) return Obstacle::kHostOnly;
  if (TurnsWithinReach(state).empty()) return Obstacle::kNothingToTakeBack;
  return state.draw.result ? CheckCardLeft(state) : Obstacle::kNone;
}

Obstacle CheckPassOver(const State& state, int actor) {
  if (IsHost(state, actor)) return Unless(!state.draw.result, Obstacle::kAlreadyRevealed);
  if (state.draw.result || actor == state.active_seat) return Obstacle::kHostOnly;
  if (!state.stalled) return Obstacle::kNotStalled;
  return Unless(AwaitedSeats(state)[state.active_seat], Obstacle::kHostOnly);
}

Obstacle CheckPause(const State& state, int actor) {
  if (!IsHost(state, actor)) return Obstacle::kHostOnly;
  return state.paused ? Obstacle::kPaused : Unless(!state.IsTooLong(), Obstacle::kMatchTooLong);
}

Obstacle CheckResume(const State& state, int actor) {
  if (!IsHost(state, actor)) return Obstacle::kHostOnly;
  return Unless(state.paused, Obstacle::kNotPaused);
}

Obstacle CheckSlot(const State& state, int slot) {
  return Unless(slot >= 0 && slot <= std::ssize(state.active().timeline), Obstacle::kNoSuchSlot);
}

Obstacle CheckChallengeSlot(const State& state, int slot) {
  return Or(CheckSlot(state, slot), Unless(slot != state.draw.slot, Obstacle::kSameSlot));
}

Obstacle CheckAuthor(const State& state, int actor, int author) {
  if (!state.IsPlaying(author) || !OverridableAuthors(state, *state.draw.result)[author]) {
    return Obstacle::kNothingToOverride;
  }
  return Unless(actor != author || state.IsCoOp(), Obstacle::kOwnGuess);
}

Obstacle CheckRemoveSeat(const State& state, int actor, int target) {
  if (!state.IsPlaying(target)) return Obstacle::kNoSuchPlayer;
  if (actor == target) return Obstacle::kOwnSeat;
  if (IsHost(state, actor)) return Obstacle::kNone;
  if (!state.started || state.IsTogether()) return Obstacle::kHostOnly;
  return Unless(state.players[target].passed_over >= kPassesBeforeRemoval,
                Obstacle::kNotPassedOver);
}

Obstacle CheckRemoveMember(const State& state, int actor) {
  return Unless(IsHost(state, actor), Obstacle::kHostOnly);
}

// Every view asks these two for every seat, so they begin with the common case.
SeatSet AuthorsOpenTo(const State& state, int actor) {
  if (!state.draw.guess && !state.draw.challenge) return {};
  return SeatsWhere(state,
                    [&](int seat) { return CheckAuthor(state, actor, seat) == Obstacle::kNone; });
}

SeatSet RemovableBy(const State& state, int actor) {
  if (!IsHost(state, actor) && std::ranges::none_of(state.players, &Player::passed_over)) return {};
  return SeatsWhere(
      state, [&](int seat) { return CheckRemoveSeat(state, actor, seat) == Obstacle::kNone; });
}

SeatSet OverridableAuthors(const State& state, const v1::Result& result) {
  SeatSet authors;
  const auto consider = [&](const v1::Attempt& attempt) {
    if (!IsOverridable(attempt) || !state.IsPlaying(attempt.seat())) return;
    authors[attempt.seat()] =
        state.IsCoOp() || SeatsWhere(state, [&](int seat) { return seat != attempt.seat(); }).any();
  };
  consider(result.placement());
  if (state.draw.challenge && !state.draw.challenge->lapsed) consider(result.challenge());
  return authors;
}

SeatSet AwaitedSeats(const State& state) {
  const Draw& draw = state.draw;
  if (state.finished() || state.IsCrowd()) return {};
  if (state.IsTogether() && draw.link_released && !draw.result && !state.paused) {
    // Not only those that the reveal waits for, which would tell who has begun to answer (E3).
    return SeatsWhere(state, [&](int seat) { return !state.AnswerOf(seat).committed(); });
  }
  if (!state.started || state.paused || state.IsTogether()) {
    return SeatsWhere(state,
                      [&](int seat) { return state.players[seat].IsHeldBy(state.host_access_id); });
  }
  if (draw.result) {
    if (const SeatSet authors = HeldFor(state); authors.any()) return authors;
    if (state.active().departed) return SeatsWhere(state, [](int) { return true; });
  } else if (draw.challenge && draw.challenge->AwaitsAnswer()) {
    return SeatSet().set(draw.challenge->seat);
  } else if (state.clocks.IsRunning(v1::CLOCK_CHALLENGE_WINDOW)) {
    return SeatsWhere(state, [&](int seat) { return CheckPass(state, seat) == Obstacle::kNone; });
  }
  return SeatSet().set(state.active_seat);
}

}  // namespace yearworm::game::rules
