// The wording of each obstacle in legality.h. It tells only what the view shows.
#include <algorithm>

#include "api/refusal.h"
#include "services/game/rules/legality.h"
#include "services/game/rules/move_table.h"

namespace yearworm::game::rules {
namespace {

absl::Status NotEnoughTokens(const State& state, v1::MoveKind kind) {
  if (kind == v1::MOVE_KIND_PASS) {
    return Refusal(REASON_NOT_ENOUGH_TOKENS,
                   "There is no need to pass: you have no token to challenge with.");
  }
  const int cost = CostOf(state, kind);
  return Refusal(REASON_NOT_ENOUGH_TOKENS,
                 cost == 1 ? "That costs 1 token, which is more than you have."
                           : "That costs {cost} tokens, which is more than you have.",
                 {{"cost", cost}});
}

}  // namespace

absl::Status Explain(Obstacle obstacle, const State& state, v1::MoveKind kind, int64_t now,
                     int actor) {
  const auto until = [&](v1::Clock clock, const absl::Status& refusal) {
    if (!state.clocks.IsRunning(clock) || state.paused) return refusal;
    const int64_t micros = std::max<int64_t>(state.clocks.Deadline(clock) - now, 0);
    return WithRetryDelay(refusal, absl::Microseconds(micros));
  };
  const auto challenger = [&] { return state.players[state.draw.challenge->seat].name; };

  switch (obstacle) {
    case Obstacle::kNone:
      break;
    case Obstacle::kNeedsSeat:
      return Refusal(REASON_NO_SEAT, "Only a player can do that, and you have no seat.");
    case Obstacle::kDeparted:
      return Refusal(REASON_PLAYER_DEPARTED, "You are no longer in this match.");
    case Obstacle::kHostOnly:
      return Refusal(REASON_HOST_ONLY, "Only the host can do that.");
    case Obstacle::kNotYourTurn:
      return Refusal(REASON_NOT_YOUR_TURN, "It is {player}'s turn.",
                     {{"player", state.active().name}});
    case Obstacle::kOwnCard:
      return Refusal(REASON_OWN_CARD,
                     state.IsCoOp()
                         ? "There are no challenges in Co-op."
                         : "It is your own turn: only the others can challenge or pass.");
    case Obstacle::kOwnGuess:
      return Refusal(REASON_OWN_GUESS, "Only another player can override your guess.");
    case Obstacle::kOwnSeat:
      return Refusal(REASON_OWN_SEAT, "That is your own seat: leave instead.");
    case Obstacle::kNotStarted:
      return Refusal(REASON_MATCH_NOT_STARTED, "The match has not started yet.");
    case Obstacle::kFinished:
      return Refusal(REASON_MATCH_FINISHED, "The match is over.");
    case Obstacle::kMatchTooLong:
      return Refusal(REASON_MATCH_TOO_LONG,
                     "The match has too many updates or bytes. Finish it, and play a rematch.");
    case Obstacle::kTooManyRepeats:
      return Refusal(REASON_TOO_MANY_REPEATS,
                     "That can be done at most {limit} times for one card. The last one stands.",
                     {{"limit", kMaxRepeatsPerCard}});
    case Obstacle::kNotPlayed:
      return Refusal(REASON_NOT_PLAYED, "The song has not started: play it first.");
    case Obstacle::kAlreadyPlaying:
      return Refusal(REASON_ALREADY_PLAYING, "The song has already started.");
    case Obstacle::kTimeIsUp:
      return Refusal(REASON_TIME_IS_UP, "The time for this card has run out.");
    case Obstacle::kNotPlaced:
      return Refusal(REASON_NOT_PLACED, "The card has not been placed yet.");
    case Obstacle::kAlreadyChallenged:
      return Refusal(REASON_ALREADY_CHALLENGED, "{player} has already challenged this card.",
                     {{"player", challenger()}});
    case Obstacle::kAlreadyPassed:
      return Refusal(REASON_ALREADY_PASSED, "You have passed on this placement.");
    case Obstacle::kAlreadyRevealed:
      return Refusal(REASON_ALREADY_REVEALED, "The card is already face up.");
    case Obstacle::kNotRevealed:
      return Refusal(REASON_NOT_REVEALED, "The card is still face down.");
    case Obstacle::kWindowOpen:
      return until(v1::CLOCK_CHALLENGE_WINDOW, Refusal(REASON_CHALLENGE_WINDOW_OPEN,
                                                       "The others still have time to challenge."));
    case Obstacle::kAwaitingAnswer:
      return until(v1::CLOCK_CHALLENGE_ANSWER,
                   Refusal(REASON_AWAITING_CHALLENGE_ANSWER,
                           "{player} has challenged, and has yet to pick a slot.",
                           {{"player", challenger()}}));
    case Obstacle::kResultHeld:
      return until(v1::CLOCK_RESULT,
                   Refusal(REASON_RESULT_HELD, "Wait a moment: a guess can still be overridden."));
    case Obstacle::kNotEnoughTokens:
      return NotEnoughTokens(state, kind);
    case Obstacle::kDeckEmpty:
      return Refusal(REASON_DECK_EMPTY, "There is no card left to draw.");
    case Obstacle::kNoSuchSlot:
      return Refusal(REASON_BAD_SLOT, "Pick a slot from 0 to {max}.",
                     {{"max", TimelineToPlaceOn(state, actor).size()}});
    case Obstacle::kSameSlot:
      return Refusal(REASON_SAME_SLOT, "The card lies there already: pick another slot.");
    case Obstacle::kNothingToOverride:
      return Refusal(REASON_NOTHING_TO_OVERRIDE, "There is no wrong guess to override.");
    case Obstacle::kNothingToWithdraw:
      return Refusal(REASON_NOTHING_TO_WITHDRAW, "You have made no guess for this card.");
    case Obstacle::kNothingToTakeBack:
      return Refusal(REASON_NOTHING_TO_TAKE_BACK,
                     "There is no turn to take back. A take-back reaches only one turn back, and "
                     "only if its player is still in the match.");
    case Obstacle::kNoSuchPlayer:
      return Refusal(REASON_PLAYER_NOT_FOUND, "That player is not in the match.");
    case Obstacle::kNotStalled:
      return until(v1::CLOCK_STALL,
                   Refusal(REASON_NOT_STALLED,
                           "Only the host can do that, until two minutes pass without a move."));
    case Obstacle::kNotPassedOver:
      return Refusal(
          REASON_HOST_ONLY,
          "Only the host can remove a player who was not passed over in their last two turns.");
    case Obstacle::kTurnOutOfReach:
      return Refusal(REASON_TURN_OUT_OF_REACH,
                     "That turn cannot be taken back now. The turn before stays within reach only "
                     "until the next card is revealed, or a token is spent on it.");
    case Obstacle::kNotPaused:
      return Refusal(REASON_NOT_PAUSED, "The match is not paused.");
    case Obstacle::kPaused:
      return Refusal(REASON_MATCH_PAUSED, "The match is paused, until the host resumes it.");
    case Obstacle::kAlreadyCommitted:
      return Refusal(REASON_ALREADY_COMMITTED, "You have committed your answer to this card.");
    case Obstacle::kNothingToCommit:
      return Refusal(REASON_NOT_PLACED, "There is nothing to commit: place the card first.");
    case Obstacle::kNotInTogether:
      return Refusal(REASON_OTHER_WAY_OF_PLAYING,
                     "Together has no turns, and so no skip, challenge or passing. Place the card, "
                     "or buy it.");
    case Obstacle::kOnlyInTogether:
      return Refusal(REASON_OTHER_WAY_OF_PLAYING,
                     "An answer is committed only in Together. In a turn, reveal the card.");
    case Obstacle::kUnknownMove:
      return Refusal(REASON_BAD_MOVE, "This server does not know that kind of move.");
  }
  return absl::OkStatus();
}

}  // namespace yearworm::game::rules
