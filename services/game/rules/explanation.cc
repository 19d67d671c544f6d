// The wording of each obstacle in legality.h. It tells only what the view shows.
#include <algorithm>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "services/game/rules/legality.h"
#include "services/game/rules/move_table.h"
#include "services/game/rules/refusal_codes.h"

namespace yearworm::game::rules {
namespace {

absl::Status NotEnoughTokens(const State& state, v1::MoveKind kind) {
  if (kind == v1::MOVE_KIND_PASS) {
    return Refusal(kNotNow, "NOT_ENOUGH_TOKENS",
                   "There is no need to pass: you have no token to challenge with.");
  }
  const int cost = CostOf(state, kind);
  return Refusal(kNotNow, "NOT_ENOUGH_TOKENS",
                 absl::StrFormat("That costs %d %s, which is more than you have.", cost,
                                 cost == 1 ? "token" : "tokens"));
}

}  // namespace

absl::Status Explain(Obstacle obstacle, const State& state, v1::MoveKind kind, int64_t now) {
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
      return Refusal(kNotYou, "NO_SEAT", "Only a player can do that, and you have no seat.");
    case Obstacle::kDeparted:
      return Refusal(kNotYou, "PLAYER_DEPARTED", "You are no longer in this match.");
    case Obstacle::kHostOnly:
      return Refusal(kNotYou, "HOST_ONLY", "Only the host can do that.");
    case Obstacle::kNotYourTurn:
      return Refusal(kNotNow, "NOT_YOUR_TURN",
                     absl::StrCat("It is ", state.active().name, "'s turn."));
    case Obstacle::kOwnCard:
      return Refusal(kNotNow, "OWN_CARD",
                     state.IsCoOp()
                         ? "There are no challenges in Co-op."
                         : "It is your own turn: only the others can challenge or pass.");
    case Obstacle::kOwnGuess:
      return Refusal(kNotNow, "OWN_GUESS", "Only another player can override your guess.");
    case Obstacle::kOwnSeat:
      return Refusal(kInvalid, "OWN_SEAT", "That is your own seat: leave instead.");
    case Obstacle::kNotStarted:
      return Refusal(kNotNow, "MATCH_NOT_STARTED", "The match has not started yet.");
    case Obstacle::kFinished:
      return Refusal(kNotNow, "MATCH_FINISHED", "The match is over.");
    case Obstacle::kMatchTooLong:
      return Refusal(kNotNow, "MATCH_TOO_LONG",
                     "The match has too many updates or bytes. Finish it, and play a rematch.");
    case Obstacle::kTooManyRepeats:
      return Refusal(kNotNow, "TOO_MANY_REPEATS",
                     absl::StrCat("That can be done at most ", kMaxRepeatsPerCard,
                                  " times for one card. The last one stands."));
    case Obstacle::kNotPlayed:
      return Refusal(kNotNow, "NOT_PLAYED", "The song has not started: play it first.");
    case Obstacle::kAlreadyPlaying:
      return Refusal(kNotNow, "ALREADY_PLAYING", "The song has already started.");
    case Obstacle::kTimeIsUp:
      return Refusal(kNotNow, "TIME_IS_UP", "The time for this card has run out.");
    case Obstacle::kNotPlaced:
      return Refusal(kNotNow, "NOT_PLACED", "The card has not been placed yet.");
    case Obstacle::kAlreadyChallenged:
      return Refusal(kNotNow, "ALREADY_CHALLENGED",
                     absl::StrCat(challenger(), " has already challenged this card."));
    case Obstacle::kAlreadyPassed:
      return Refusal(kNotNow, "ALREADY_PASSED", "You have passed on this placement.");
    case Obstacle::kAlreadyRevealed:
      return Refusal(kNotNow, "ALREADY_REVEALED", "The card is already face up.");
    case Obstacle::kNotRevealed:
      return Refusal(kNotNow, "NOT_REVEALED", "The card is still face down.");
    case Obstacle::kWindowOpen:
      return until(v1::CLOCK_CHALLENGE_WINDOW, Refusal(kNotNow, "CHALLENGE_WINDOW_OPEN",
                                                       "The others still have time to challenge."));
    case Obstacle::kAwaitingAnswer:
      return until(
          v1::CLOCK_CHALLENGE_ANSWER,
          Refusal(kNotNow, "AWAITING_CHALLENGE_ANSWER",
                  absl::StrCat(challenger(), " has challenged, and has yet to pick a slot.")));
    case Obstacle::kResultHeld:
      return until(v1::CLOCK_RESULT, Refusal(kNotNow, "RESULT_HELD",
                                             "Wait a moment: a guess can still be overridden."));
    case Obstacle::kNotEnoughTokens:
      return NotEnoughTokens(state, kind);
    case Obstacle::kDeckEmpty:
      return Refusal(kNotNow, "DECK_EMPTY", "There is no card left to draw.");
    case Obstacle::kNoSuchSlot:
      return Refusal(kInvalid, "BAD_SLOT",
                     absl::StrCat("Pick a slot from 0 to ", state.active().timeline.size(), "."));
    case Obstacle::kSameSlot:
      return Refusal(kInvalid, "SAME_SLOT", "The card lies there already: pick another slot.");
    case Obstacle::kNothingToOverride:
      return Refusal(kNotNow, "NOTHING_TO_OVERRIDE", "There is no wrong guess to override.");
    case Obstacle::kNothingToWithdraw:
      return Refusal(kNotNow, "NOTHING_TO_WITHDRAW", "You have made no guess for this card.");
    case Obstacle::kNothingToTakeBack:
      return Refusal(kNotNow, "NOTHING_TO_TAKE_BACK",
                     "There is no turn to take back. A take-back reaches only one turn back, and "
                     "only if its player is still in the match.");
    case Obstacle::kNoSuchPlayer:
      return Refusal(absl::StatusCode::kNotFound, "PLAYER_NOT_FOUND",
                     "That player is not in the match.");
    case Obstacle::kNotStalled:
      return until(v1::CLOCK_STALL,
                   Refusal(kNotNow, "NOT_STALLED",
                           "Only the host can do that, until two minutes pass without a move."));
    case Obstacle::kNotPassedOver:
      return Refusal(
          kNotYou, "HOST_ONLY",
          "Only the host can remove a player who was not passed over in their last two turns.");
    case Obstacle::kTurnOutOfReach:
      return Refusal(kNotNow, "TURN_OUT_OF_REACH",
                     "That turn cannot be taken back now. The turn before stays within reach only "
                     "until the next card is revealed, or a token is spent on it.");
    case Obstacle::kNotPaused:
      return Refusal(kNotNow, "NOT_PAUSED", "The match is not paused.");
    case Obstacle::kPaused:
      return Refusal(kNotNow, "MATCH_PAUSED", "The match is paused, until the host resumes it.");
    case Obstacle::kUnknownMove:
      return Refusal(kInvalid, "BAD_MOVE", "This server does not know that kind of move.");
  }
  return absl::OkStatus();
}

}  // namespace yearworm::game::rules
