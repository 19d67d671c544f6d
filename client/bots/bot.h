// A computer player. It sees the public view like anyone else, and knows a song only if it is told.
#ifndef YEARWORM_CLIENT_BOTS_BOT_H_
#define YEARWORM_CLIENT_BOTS_BOT_H_

#include <optional>
#include <random>
#include <vector>

#include "yearworm/game/v1/match.pb.h"
#include "yearworm/game/v1/move.pb.h"

namespace yearworm::bots {

// What `seat` does now, or nothing if it waits for others. The move is one that the view allows,
// and names its seat and draw. Ask once for each version: asking again gives a bot that declined
// to challenge another chance to. `song` is the card in play if the bot knows it. In Together,
// first FocusOn() the seat.
//
// In a match of bots, one of them always has a move or a clock is running, so the match ends. Where
// winning a card takes its name, a bot plays `finish` once ten rounds have
// passed without anyone winning one.
//
// Keeps no state, and is safe on any thread that has its own `random`.
std::optional<game::v1::Move> ChooseMove(const game::v1::Match& view, int seat,
                                         std::mt19937_64& random,
                                         const game::v1::Card* song = nullptr);

// For each slot of the active player's timeline, the chance that an unheard song belongs there,
// judging by the years that the match allows and the cards on the other timelines. They sum to 1.
std::vector<double> SlotOdds(const game::v1::Match& view);

}  // namespace yearworm::bots

#endif  // YEARWORM_CLIENT_BOTS_BOT_H_
