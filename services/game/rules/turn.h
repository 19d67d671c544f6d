// The course of a turn, from the draw to the next seat. The caller has checked that the move is
// legal.
#ifndef YEARWORM_SERVICES_GAME_RULES_TURN_H_
#define YEARWORM_SERVICES_GAME_RULES_TURN_H_

#include <optional>

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

// Makes the next card the one in play, or with `same_card` gives that a new draw.
stored::Song BringIntoPlay(Draft& draft, bool same_card);
void ReleaseLink(Draft& draft, const stored::Song& song);

void BeginTurn(Draft& draft, int seat);

// Begins a turn that was taken back, with the card in play if that is still face down (A9).
void BeginTurnAgain(Draft& draft, int seat, int number);

// Begins the next seat's turn, or ends the match.
void PassTurnOn(Draft& draft);

void Play(Draft& draft);
void Place(Draft& draft, int slot);
// `keeps_part` says that some of it is from the earlier guess.
void Guess(Draft& draft, v1::Guess guess, bool keeps_part);
void WithdrawGuess(Draft& draft);
void CallChallenge(Draft& draft, int seat);
void AnswerChallenge(Draft& draft, int seat, int slot, std::optional<v1::Guess> guess);
void Pass(Draft& draft, int seat);

// Swaps the card for the next one, as a skip or a replacement does.
void Redraw(Draft& draft, v1::DiscardReason reason);

// Ends the active player's turn without a result (A10).
void PassOver(Draft& draft);
void SetPaused(Draft& draft, bool paused);

// Takes a face-down card out of play, and returns the token of an undecided challenge.
void Discard(Draft& draft, v1::DiscardReason reason);

// Ends the wait for challengers if nobody is left to wait for. `passed` are the seats that have
// passed, this row included.
void CloseWindowIfUnwanted(Draft& draft, SeatSet passed);

// Ends the match as it stands (W4).
void EndEarly(Draft& draft, v1::EndReason reason);

// What follows when a clock has run out.
void AfterTurnClock(Draft& draft, v1::Clock clock);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_TURN_H_
