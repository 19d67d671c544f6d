// Puts the parts of a view that only Together has into words. All results are safe to print.
#ifndef YEARWORM_CLIENT_TEXT_DESCRIBE_CROWD_H_
#define YEARWORM_CLIENT_TEXT_DESCRIBE_CROWD_H_

#include <string>

#include "yearworm/game/v1/match.pb.h"

namespace yearworm::client {

// One line: the card, and how the room did.
std::string DescribeRoundResult(const game::v1::RoundResult& result);

// Such as "3 of 12 have committed."
std::string DescribeProgress(const game::v1::Crowd& crowd);

// A seat's own sealed answer. Empty if the view has none.
std::string DescribeAnswer(const game::v1::Player& player);

// Such as " 1. Ann: 4 cards, 2 tokens".
std::string DescribeStanding(const game::v1::Player& player);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_TEXT_DESCRIBE_CROWD_H_
