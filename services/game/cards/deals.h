// Translates between what a match wants and the deck service's call Deal. Pure.
#ifndef YEARWORM_SERVICES_GAME_CARDS_DEALS_H_
#define YEARWORM_SERVICES_GAME_CARDS_DEALS_H_

#include <string>

#include "services/common/server/scheduler.h"
#include "services/game/match/card_source.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::game {

// Asks for no song of a shuffle that a match has fixed.
deck::v1::DealRequest SameShuffle(const std::string& app, const stored::Shuffle& shuffle);

// See CardSource::Deal(). `random` makes the key of a new shuffle.
deck::v1::DealRequest RequestFor(const std::string& app, const v1::Settings& settings,
                                 const rules::DealWanted& wanted, const stored::HeardSongs* heard,
                                 Scheduler& random);

void AddSongs(const deck::v1::DealResponse& response, rules::Supply& supply);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_CARDS_DEALS_H_
