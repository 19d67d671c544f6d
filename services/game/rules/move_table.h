// Every kind of move, in one table: when it is open, what it costs, what it takes and what it does.
// The view and Decide() know the moves only from here.
#ifndef YEARWORM_SERVICES_GAME_RULES_MOVE_TABLE_H_
#define YEARWORM_SERVICES_GAME_RULES_MOVE_TABLE_H_

#include <cstdint>
#include <optional>

#include "services/game/rules/draft.h"
#include "services/game/rules/legality.h"

namespace yearworm::game::rules {

// A move, with what its message leaves open filled in.
struct Intent {
  // It names seats by their numbers, beside any ids.
  const v1::Move* move = nullptr;
  int access_id = 0;
  // The seat that moves, or kHostRole.
  int actor = kHostRole;
  // For an override, the seat whose guess is meant.
  int author = 0;
  // For a guess: whether some of it is from the seat's earlier one (G5).
  bool keeps_part = false;
};

struct MoveRule {
  v1::MoveKind kind;
  v1::Move::KindCase field;
  // These two are references, so that the compiler refuses a row that lacks one.
  Obstacle (&check)(const State& state, int actor);
  // `guess` is the move's guess, cleaned, if it has one.
  void (&make)(Draft& draft, const Intent& intent, const std::optional<v1::Guess>& guess);

  // The rest is only for some moves.
  // Checks the slot or the seat that the message names.
  Obstacle (*check_choice)(const State& state, const Intent& intent) = nullptr;
  // For the view: which slots or seats can be named. With no seat to name, the move is not listed.
  Obstacle (*check_slot)(const State& state, int slot) = nullptr;
  SeatSet (*seats)(const State& state, int actor) = nullptr;
  int (*cost)(const State& state) = nullptr;
  // Whether the outcome depends on which of a token's seats makes the move.
  bool actor_matters = false;
  // A way out is open in the lobby, and in a match that is too long, so that no match gets stuck.
  // A pause counts as one for the lobby's sake.
  bool is_way_out = false;
};

// MoveRule::make for a move that takes nothing from its message.
template <auto kAction, auto... kArguments>
void Do(Draft& draft, const Intent& /*intent*/, const std::optional<v1::Guess>& /*guess*/) {
  kAction(draft, kArguments...);
}

// The rule in this match's way of playing. Null for a kind that this server does not know.
const MoveRule* RuleOf(const State& state, v1::MoveKind kind);
const MoveRule* RuleOf(const State& state, const v1::Move& move);

// What keeps `actor`, a seat or kHostRole, from making a move of this kind, whatever it names.
Obstacle CheckMove(const State& state, int actor, v1::MoveKind kind);

// The kinds of move that pass CheckMove(), as a bit for each v1::MoveKind.
uint32_t OpenKinds(const State& state, int actor);

// The tokens that a move of this kind would cost now.
int CostOf(const State& state, v1::MoveKind kind);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_MOVE_TABLE_H_
