#include "services/game/rules/round_moves.h"

#include "services/game/rules/judging.h"
#include "services/game/rules/round.h"
#include "services/game/rules/round_result.h"

namespace yearworm::game::rules {
namespace {

using TypedGuess = std::optional<v1::Guess>;

// Play, reveal and next are the host's, and anyone's once the match has stalled (E2, A2).
Obstacle CheckLeads(const State& state, int actor) {
  return Unless(IsHost(state, actor) || state.stalled, Obstacle::kHostOnly);
}

Obstacle CheckAudible(const State& state) {
  return Or(Unless(!state.draw.result, Obstacle::kAlreadyRevealed),
            Unless(state.draw.link_released, Obstacle::kNotPlayed));
}

Obstacle CheckUndecided(const State& state, int actor) {
  if (actor == kHostRole) return Obstacle::kNeedsSeat;
  return Or(CheckAudible(state),
            Unless(!state.AnswerOf(actor).committed(), Obstacle::kAlreadyCommitted));
}

// The checks of a seat's own moves: first whether it may still answer at all, and then `kFurther`.
template <Obstacle (*kFurther)(const Player&, const stored::Answer&)>
Obstacle CheckSealed(const State& state, int actor) {
  const Obstacle closed = CheckUndecided(state, actor);
  return closed != Obstacle::kNone ? closed : kFurther(state.players[actor], state.AnswerOf(actor));
}

Obstacle MayChange(const Player& /*player*/, const stored::Answer& answer) {
  return Unless(answer.changes() < kMaxRepeatsPerCard, Obstacle::kTooManyRepeats);
}

Obstacle MayWithdraw(const Player& /*player*/, const stored::Answer& answer) {
  return Unless(answer.has_guess(), Obstacle::kNothingToWithdraw);
}

Obstacle MayCommit(const Player& /*player*/, const stored::Answer& answer) {
  return Unless(HasAnswered(answer), Obstacle::kNothingToCommit);
}

Obstacle MayBuy(const Player& player, const stored::Answer& /*answer*/) {
  return Unless(player.tokens >= kBuyCost, Obstacle::kNotEnoughTokens);
}

Obstacle CheckPlayForAll(const State& state, int actor) {
  if (state.draw.result) return Obstacle::kAlreadyRevealed;
  return Or(CheckLeads(state, actor), Unless(!state.draw.link_released, Obstacle::kAlreadyPlaying));
}

Obstacle CheckRevealForAll(const State& state, int actor) {
  return Or(CheckLeads(state, actor), CheckAudible(state));
}

Obstacle CheckNextRound(const State& state, int actor) {
  return Or(CheckLeads(state, actor),
            Unless(state.draw.result.has_value(), Obstacle::kNotRevealed));
}

Obstacle CheckOverrideInRound(const State& state, int actor) {
  if (!IsHost(state, actor)) return Obstacle::kHostOnly;
  if (!state.draw.result) return Obstacle::kNotRevealed;
  return Unless(state.overview().overridable > 0, Obstacle::kNothingToOverride);
}

bool HasWrongName(const State& state, int seat) {
  return state.IsPlaying(seat) &&
         IsOverridable(state.rounds.sheets(seat).result().result().placement());
}

SeatSet SeatsWithWrongNames(const State& state, int /*actor*/) {
  SeatSet seats;
  for (int seat = 0; seat < state.seats(); ++seat) seats[seat] = HasWrongName(state, seat);
  return seats;
}

template <void (*kAction)(Draft&, int)>
void DoForSeat(Draft& draft, const Intent& intent, const TypedGuess& /*guess*/) {
  kAction(draft, intent.actor);
}

MoveRule InTogether(const MoveRule& turn) {
  // Only the check and the deed differ, unless the case says more.
  const auto with = [&](decltype(turn.check) check, decltype(turn.make) make) {
    return MoveRule{.kind = turn.kind,
                    .field = turn.field,
                    .check = check,
                    .make = make,
                    .cost = turn.cost,
                    .is_way_out = turn.is_way_out};
  };
  const auto sealed = [&](decltype(turn.check) check, decltype(turn.make) make) {
    MoveRule rule = with(check, make);
    rule.actor_matters = true;
    return rule;
  };
  switch (turn.kind) {
    case v1::MOVE_KIND_PLAY:
      return with(CheckPlayForAll, Do<PlayForAll>);
    case v1::MOVE_KIND_PLACE: {
      MoveRule rule = sealed(
          CheckSealed<MayChange>, *[](Draft& draft, const Intent& intent, const TypedGuess&) {
            PlaceSealed(draft, intent.actor, intent.move->place().slot());
          });
      rule.check_choice = [](const State& state, const Intent& intent) {
        const int slot = intent.move->place().slot();
        return Unless(slot >= 0 && slot <= std::ssize(TimelineToPlaceOn(state, intent.actor)),
                      Obstacle::kNoSuchSlot);
      };
      rule.check_slot = [](const State&, int) { return Obstacle::kNone; };
      return rule;
    }
    case v1::MOVE_KIND_GUESS:
      return sealed(
          CheckSealed<MayChange>, *[](Draft& draft, const Intent& intent, const TypedGuess& guess) {
            GuessSealed(draft, intent.actor, *guess, intent.keeps_part);
          });
    case v1::MOVE_KIND_WITHDRAW_GUESS:
      return sealed(CheckSealed<MayWithdraw>, DoForSeat<WithdrawSealed>);
    case v1::MOVE_KIND_COMMIT:
      return sealed(CheckSealed<MayCommit>, DoForSeat<Commit>);
    case v1::MOVE_KIND_BUY:
      return sealed(CheckSealed<MayBuy>, DoForSeat<BuySealed>);
    case v1::MOVE_KIND_REVEAL:
      return with(CheckRevealForAll, Do<RevealRound>);
    case v1::MOVE_KIND_NEXT:
      return with(CheckNextRound, Do<NextRound>);
    case v1::MOVE_KIND_REPLACE:
      return with(turn.check, Do<ReplaceForAll>);
    case v1::MOVE_KIND_CORRECT:
      return with(
          turn.check, *[](Draft& draft, const Intent& intent, const TypedGuess&) {
            CorrectRoundYear(draft, intent.move->correct().year());
          });
    case v1::MOVE_KIND_OVERRIDE: {
      MoveRule rule = with(
          CheckOverrideInRound, *[](Draft& draft, const Intent& intent, const TypedGuess&) {
            OverrideInRound(draft, intent.author);
          });
      rule.check_choice = [](const State& state, const Intent& intent) {
        return Unless(HasWrongName(state, intent.author), Obstacle::kNothingToOverride);
      };
      rule.seats = SeatsWithWrongNames;
      return rule;
    }
    case v1::MOVE_KIND_TAKE_BACK: {
      MoveRule rule = with(turn.check, Do<TakeRoundBack>);
      rule.check_choice = turn.check_choice;
      return rule;
    }
    case v1::MOVE_KIND_SKIP:
    case v1::MOVE_KIND_CHALLENGE:
    case v1::MOVE_KIND_PASS:
    case v1::MOVE_KIND_PASS_OVER:
      return with(
          *[](const State&, int) { return Obstacle::kNotInTogether; }, turn.make);
    default:
      return turn;
  }
}

}  // namespace

std::vector<MoveRule> TogetherRules(std::span<const MoveRule> turn_rules) {
  std::vector<MoveRule> rules;
  for (const MoveRule& rule : turn_rules) rules.push_back(InTogether(rule));
  return rules;
}

}  // namespace yearworm::game::rules
