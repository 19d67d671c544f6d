// How a card comes out: the reveal, a buy, and settling again after an override or a correction.
// The caller has checked that the move is legal.
#ifndef YEARWORM_SERVICES_GAME_RULES_RESULT_H_
#define YEARWORM_SERVICES_GAME_RULES_RESULT_H_

#include "services/game/rules/draft.h"

namespace yearworm::game::rules {

void Reveal(Draft& draft);
void Buy(Draft& draft);
void Override(Draft& draft, int seat, int author);
void CorrectYear(Draft& draft, int year);

// Copies the side of a song that a reveal shows.
void ShowCard(const stored::Song& song, v1::Card& card);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_RESULT_H_
