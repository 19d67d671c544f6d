// Puts the API's messages into words. All results are safe to print: see safe_text.h.
#ifndef YEARWORM_CLIENT_TEXT_DESCRIBE_H_
#define YEARWORM_CLIENT_TEXT_DESCRIBE_H_

#include <string>

#include "yearworm/game/v1/event.pb.h"
#include "yearworm/game/v1/game_service.pb.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::client {

// One line of whole sentences, or nothing for an event that is not worth announcing or not known.
// Only the players' names are taken from `match`, so any view since they joined will do. It never
// holds a song's link.
std::string DescribeEvent(const game::v1::Event& event, const game::v1::Match& match);

// "Waterloo" by ABBA (1974)
std::string DescribeCard(const game::v1::Card& card);
// The songs that a match goes without, in sentences that each begin with a space.
std::string DescribeLeftOut(const game::v1::Event::MatchStarted& start);

// Such as "Quick Fire".
std::string DescribeMode(game::v1::Mode mode);

// The name in a seat, or "Seat 3" if `match` has no such seat.
std::string NameOfSeat(const game::v1::Match& match, int seat);

// Says that the connection of the token with this access id has gone.
std::string DescribeAbsence(int access_id, const game::v1::Match& match);

// A warning if a match that has just begun will probably run out of songs. Otherwise nothing.
std::string DescribeShortDeck(const game::v1::Match& match);

// The whole view, on several lines.
std::string DescribeMatch(const game::v1::Match& match);

// What someone with the join code may know, on several lines.
std::string DescribePreview(const game::v1::PreviewMatchResponse& preview);

// The outcome of an erasure that changed this many matches.
std::string DescribeErasure(int matches);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_TEXT_DESCRIBE_H_
