#include "services/game/rules/move_table.h"

#include <algorithm>
#include <array>
#include <vector>

#include "services/game/rules/departure.h"
#include "services/game/rules/result.h"
#include "services/game/rules/round_moves.h"
#include "services/game/rules/take_back.h"
#include "services/game/rules/turn.h"

namespace yearworm::game::rules {
namespace {

using v1::Move;
using MaybeGuess = std::optional<v1::Guess>;

void MakeSkip(Draft& draft, const Intent& intent, const MaybeGuess& /*guess*/) {
  draft.ChangeTokens(intent.actor, -kSkipCost, v1::TOKEN_REASON_SKIP);
  Redraw(draft, v1::DISCARD_REASON_SKIPPED);
}

// A challenge's call and its answer come together, or the call first (C6).
Obstacle CheckAnswer(const State& state, const Intent& intent) {
  const Move::Challenge& challenge = intent.move->challenge();
  if (challenge.has_slot()) return CheckChallengeSlot(state, challenge.slot());
  return state.draw.challenge ? Obstacle::kNoSuchSlot : Obstacle::kNone;
}

void MakeChallenge(Draft& draft, const Intent& intent, const MaybeGuess& guess) {
  const State& state = draft.state();
  if (!state.draw.challenge) CallChallenge(draft, intent.actor);
  if (!intent.move->challenge().has_slot()) return;
  const bool guess_counts =
      state.settings.name_to_win() != v1::NAME_RULE_NONE || state.settings.year_to_win();
  AnswerChallenge(draft, intent.actor, intent.move->challenge().slot(),
                  guess_counts ? guess : std::nullopt);
}

void MakeLeave(Draft& draft, const Intent& intent, const MaybeGuess& /*guess*/) {
  const Player& player = draft.state().players[intent.actor];
  const Person* named = player.FindMember(intent.move->player_id());
  std::vector<const Person*> members;
  for (const Person& member : player.members) {
    if (named != nullptr ? &member == named : member.access_id == intent.access_id) {
      members.push_back(&member);
    }
  }
  // There are none for a single player, or when an app moves for a whole team.
  members.empty() ? Depart(draft, intent.actor, /*removed=*/false)
                  : DepartFromTeam(draft, intent.actor, members, /*removed=*/false);
}

// Null if the move takes out a whole seat.
const Person* MemberToRemove(const State& state, const Move::Remove& remove) {
  if (remove.target_player_id() == 0) return nullptr;
  return state.players[remove.target_seat()].FindMember(remove.target_player_id());
}

Obstacle CheckTarget(const State& state, const Intent& intent) {
  const Move::Remove& remove = intent.move->remove();
  return MemberToRemove(state, remove) != nullptr
             ? CheckRemoveMember(state, intent.actor)
             : CheckRemoveSeat(state, intent.actor, remove.target_seat());
}

void MakeRemove(Draft& draft, const Intent& intent, const MaybeGuess& /*guess*/) {
  const Move::Remove& remove = intent.move->remove();
  const Person* member = MemberToRemove(draft.state(), remove);
  member != nullptr ? DepartFromTeam(draft, remove.target_seat(), {member}, /*removed=*/true)
                    : Depart(draft, remove.target_seat(), /*removed=*/true);
}

Obstacle CheckTurnNamed(const State& state, const Intent& intent) {
  const int number = intent.move->take_back().turn();
  const bool within_reach =
      number == 0 || std::ranges::count(TurnsWithinReach(state), number, &TurnOfSeat::number) > 0;
  return within_reach ? Obstacle::kNone : Obstacle::kTurnOutOfReach;
}

// In the order of v1::MoveKind.
constexpr auto kRules = std::to_array<MoveRule>({
    {.kind = v1::MOVE_KIND_PLAY, .field = Move::kPlay, .check = CheckPlay, .make = Do<Play>},
    {.kind = v1::MOVE_KIND_PLACE,
     .field = Move::kPlace,
     .check = CheckPlace,
     .make = *[](Draft& draft, const Intent& intent,
                 const MaybeGuess&) { Place(draft, intent.move->place().slot()); },
     .check_choice =
         [](const State& state, const Intent& intent) {
           return CheckSlot(state, intent.move->place().slot());
         },
     .check_slot = CheckSlot},
    {.kind = v1::MOVE_KIND_GUESS,
     .field = Move::kGuess,
     .check = CheckGuess,
     .make = *[](Draft& draft, const Intent& intent,
                 const MaybeGuess& guess) { Guess(draft, *guess, intent.keeps_part); }},
    {.kind = v1::MOVE_KIND_REVEAL,
     .field = Move::kReveal,
     .check = CheckReveal,
     .make = Do<Reveal>},
    {.kind = v1::MOVE_KIND_NEXT, .field = Move::kNext, .check = CheckNext, .make = Do<PassTurnOn>},
    {.kind = v1::MOVE_KIND_SKIP,
     .field = Move::kSkip,
     .check = CheckSkip,
     .make = MakeSkip,
     .cost = [](const State&) { return kSkipCost; }},
    {.kind = v1::MOVE_KIND_BUY,
     .field = Move::kBuy,
     .check = CheckBuy,
     .make = Do<Buy>,
     .cost = [](const State&) { return kBuyCost; }},
    {.kind = v1::MOVE_KIND_CHALLENGE,
     .field = Move::kChallenge,
     .check = CheckChallenge,
     .make = MakeChallenge,
     .check_choice = CheckAnswer,
     .check_slot = CheckChallengeSlot,
     .cost = [](const State& state) { return state.draw.challenge ? 0 : kChallengeCost; },
     .actor_matters = true},
    {.kind = v1::MOVE_KIND_PASS,
     .field = Move::kPass,
     .check = CheckPass,
     .make =
         *[](Draft& draft, const Intent& intent, const MaybeGuess&) { Pass(draft, intent.actor); },
     .actor_matters = true},
    {.kind = v1::MOVE_KIND_OVERRIDE,
     .field = Move::kOverride,
     .check = CheckOverride,
     .make = *[](Draft& draft, const Intent& intent,
                 const MaybeGuess&) { Override(draft, intent.actor, intent.author); },
     .check_choice =
         [](const State& state, const Intent& intent) {
           return CheckAuthor(state, intent.actor, intent.author);
         },
     .seats = AuthorsOpenTo},
    {.kind = v1::MOVE_KIND_FINISH,
     .field = Move::kFinish,
     .check = CheckFinish,
     .make = Do<EndEarly, v1::END_REASON_FINISHED_EARLY>,
     .is_way_out = true},
    {.kind = v1::MOVE_KIND_LEAVE,
     .field = Move::kLeave,
     .check = CheckLeave,
     .make = MakeLeave,
     .actor_matters = true,
     .is_way_out = true},
    {.kind = v1::MOVE_KIND_REMOVE,
     .field = Move::kRemove,
     .check = *[](const State&, int) { return Obstacle::kNone; },
     .make = MakeRemove,
     .check_choice = CheckTarget,
     .seats = RemovableBy,
     .is_way_out = true},
    {.kind = v1::MOVE_KIND_REPLACE,
     .field = Move::kReplace,
     .check = CheckReplace,
     .make = Do<Redraw, v1::DISCARD_REASON_REPLACED>},
    {.kind = v1::MOVE_KIND_CORRECT,
     .field = Move::kCorrect,
     .check = CheckCorrect,
     .make = *[](Draft& draft, const Intent& intent,
                 const MaybeGuess&) { CorrectYear(draft, intent.move->correct().year()); }},
    {.kind = v1::MOVE_KIND_TAKE_BACK,
     .field = Move::kTakeBack,
     .check = CheckTakeBack,
     .make = *[](Draft& draft, const Intent& intent,
                 const MaybeGuess&) { TakeBack(draft, intent.move->take_back().turn()); },
     .check_choice = CheckTurnNamed,
     .seats = [](const State& state,
                 int) { return SeatSet().set(TurnsWithinReach(state).front().seat); }},
    {.kind = v1::MOVE_KIND_PASS_OVER,
     .field = Move::kPassOver,
     .check = CheckPassOver,
     .make = Do<PassOver>,
     .seats = [](const State& state, int) { return SeatSet().set(state.active_seat); }},
    {.kind = v1::MOVE_KIND_WITHDRAW_GUESS,
     .field = Move::kWithdrawGuess,
     .check = CheckWithdrawGuess,
     .make = Do<WithdrawGuess>},
    {.kind = v1::MOVE_KIND_PAUSE,
     .field = Move::kPause,
     .check = CheckPause,
     .make = Do<SetPaused, true>,
     .is_way_out = true},
    {.kind = v1::MOVE_KIND_RESUME,
     .field = Move::kResume,
     .check = CheckResume,
     .make = Do<SetPaused, false>,
     .is_way_out = true},
    {.kind = v1::MOVE_KIND_COMMIT,
     .field = Move::kCommit,
     .check = *[](const State&, int) { return Obstacle::kOnlyInTogether; },
     .make = *[](Draft&, const Intent&, const MaybeGuess&) {}},
});

constexpr bool HasEveryKindInOrder() {
  int kind = v1::MOVE_KIND_UNSPECIFIED;
  return std::ranges::all_of(kRules, [&](const MoveRule& rule) { return rule.kind == ++kind; }) &&
         kind == v1::MoveKind_MAX;
}
static_assert(HasEveryKindInOrder(), "Each kind of move in move.proto needs a row in kRules.");

std::span<const MoveRule> RulesOf(const State& state) {
  if (!state.IsTogether()) return kRules;
  static const auto* const together = new std::vector<MoveRule>(TogetherRules(kRules));
  return *together;
}

// What keeps `actor` from all moves, or from all but the ways out.
Obstacle CheckMatch(const State& state, int actor, bool is_way_out) {
  if (state.finished()) return Obstacle::kFinished;
  if (actor != kHostRole && state.players[actor].departed) return Obstacle::kDeparted;
  if (is_way_out) return Obstacle::kNone;
  if (!state.started) return Obstacle::kNotStarted;
  return state.IsTooLong() ? Obstacle::kMatchTooLong : Obstacle::kNone;
}

// A pause leaves open only leaving, and the moves that the host could make without a seat (A13).
Obstacle CheckRule(const State& state, int actor, const MoveRule& rule) {
  if (state.paused && rule.kind != v1::MOVE_KIND_LEAVE &&
      (!IsHost(state, actor) || rule.check(state, kHostRole) == Obstacle::kNeedsSeat)) {
    return Obstacle::kPaused;
  }
  return rule.check(state, actor);
}

}  // namespace

const MoveRule* RuleOf(const State& state, v1::MoveKind kind) {
  return kind >= 1 && kind <= v1::MoveKind_MAX ? &RulesOf(state)[kind - 1] : nullptr;
}

const MoveRule* RuleOf(const State& state, const v1::Move& move) {
  const auto* rule = std::ranges::find(kRules, move.kind_case(), &MoveRule::field);
  return rule != kRules.end() ? RuleOf(state, rule->kind) : nullptr;
}

Obstacle CheckMove(const State& state, int actor, v1::MoveKind kind) {
  const MoveRule* rule = RuleOf(state, kind);
  if (rule == nullptr) return Obstacle::kUnknownMove;
  const Obstacle obstacle = CheckMatch(state, actor, rule->is_way_out);
  return obstacle != Obstacle::kNone ? obstacle : CheckRule(state, actor, *rule);
}

uint32_t OpenKinds(const State& state, int actor) {
  if (CheckMatch(state, actor, /*is_way_out=*/true) != Obstacle::kNone) return 0;
  const bool in_play = CheckMatch(state, actor, /*is_way_out=*/false) == Obstacle::kNone;
  uint32_t kinds = 0;
  for (const MoveRule& rule : RulesOf(state)) {
    if ((in_play || rule.is_way_out) && CheckRule(state, actor, rule) == Obstacle::kNone) {
      kinds |= 1U << rule.kind;
    }
  }
  return kinds;
}

int CostOf(const State& state, v1::MoveKind kind) {
  const MoveRule& rule = *RuleOf(state, kind);
  return rule.cost != nullptr ? rule.cost(state) : 0;
}

}  // namespace yearworm::game::rules
