// Who may do what, now. The view lists moves by these checks and Decide() refuses by them, so the
// two cannot disagree. They allocate nothing: a sentence is made only for a refusal.
#ifndef YEARWORM_SERVICES_GAME_RULES_LEGALITY_H_
#define YEARWORM_SERVICES_GAME_RULES_LEGALITY_H_

#include <cstdint>

#include "absl/status/status.h"
#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// Stands for the host, acting from no seat.
inline constexpr int kHostRole = -1;

enum class Obstacle : uint8_t {
  kNone,
  // These say only that the move is someone else's, and so are the least use to a caller whose
  // access token holds several seats.
  kNeedsSeat,
  kDeparted,
  kHostOnly,
  kNotYourTurn,
  kOwnCard,
  kOwnGuess,
  kOwnSeat,
  // These say more.
  kNotStarted,
  kFinished,
  kMatchTooLong,
  kTooManyRepeats,
  kNotPlayed,
  kAlreadyPlaying,
  kTimeIsUp,
  kNotPlaced,
  kAlreadyChallenged,
  kAlreadyPassed,
  kAlreadyRevealed,
  kNotRevealed,
  kWindowOpen,
  kAwaitingAnswer,
  kResultHeld,
  kNotEnoughTokens,
  kDeckEmpty,
  kNoSuchSlot,
  kSameSlot,
  kNothingToOverride,
  kNothingToWithdraw,
  kNothingToTakeBack,
  kNoSuchPlayer,
  kNotStalled,
  kNotPassedOver,
  kTurnOutOfReach,
  kNotPaused,
  kPaused,
  kAlreadyCommitted,
  kNothingToCommit,
  kNotInTogether,
  kOnlyInTogether,
  kUnknownMove,
};

inline Obstacle Unless(bool holds, Obstacle obstacle) { return holds ? Obstacle::kNone : obstacle; }

// The first of two obstacles.
inline Obstacle Or(Obstacle first, Obstacle second) {
  return first != Obstacle::kNone ? first : second;
}

// Whether `actor` makes the host's moves. A team never does, even if a member is the host: that
// member acts as kHostRole.
bool IsHost(const State& state, int actor);

// What keeps `actor`, a remaining seat or kHostRole, from each kind of move. They leave it to
// CheckMove() in move_table.h to ask whether the match is running.
Obstacle CheckPlay(const State& state, int actor);
Obstacle CheckPlace(const State& state, int actor);
Obstacle CheckGuess(const State& state, int actor);
Obstacle CheckWithdrawGuess(const State& state, int actor);
Obstacle CheckReveal(const State& state, int actor);
Obstacle CheckNext(const State& state, int actor);
Obstacle CheckSkip(const State& state, int actor);
Obstacle CheckBuy(const State& state, int actor);
Obstacle CheckChallenge(const State& state, int actor);
Obstacle CheckPass(const State& state, int actor);
Obstacle CheckOverride(const State& state, int actor);
Obstacle CheckFinish(const State& state, int actor);
Obstacle CheckLeave(const State& state, int actor);
Obstacle CheckReplace(const State& state, int actor);
Obstacle CheckCorrect(const State& state, int actor);
Obstacle CheckTakeBack(const State& state, int actor);
Obstacle CheckPassOver(const State& state, int actor);
Obstacle CheckPause(const State& state, int actor);
Obstacle CheckResume(const State& state, int actor);

// The timeline whose slots `actor`, a seat, chooses from.
inline const Timeline& TimelineToPlaceOn(const State& state, int actor) {
  return state.players[state.IsTogether() ? actor : state.active_seat].timeline;
}

// The further checks of the moves that take a slot, a seat or a member.
Obstacle CheckSlot(const State& state, int slot);
Obstacle CheckChallengeSlot(const State& state, int slot);
Obstacle CheckAuthor(const State& state, int actor, int author);
Obstacle CheckRemoveSeat(const State& state, int actor, int target);
Obstacle CheckRemoveMember(const State& state, int actor);

// The seats that pass CheckAuthor(), and those that pass CheckRemoveSeat().
SeatSet AuthorsOpenTo(const State& state, int actor);
SeatSet RemovableBy(const State& state, int actor);

// The seats whose guess on the table someone could override (N5).
SeatSet OverridableAuthors(const State& state, const v1::Result& result);

// The seats that the match is waiting for.
SeatSet AwaitedSeats(const State& state);

// The refusal for an obstacle, and OK for kNone. `actor` is whoever met it.
absl::Status Explain(Obstacle obstacle, const State& state, v1::MoveKind kind, int64_t now,
                     int actor = kHostRole);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_LEGALITY_H_
