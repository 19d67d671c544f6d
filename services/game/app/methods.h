// The game service's table of methods.
#ifndef YEARWORM_SERVICES_GAME_APP_METHODS_H_
#define YEARWORM_SERVICES_GAME_APP_METHODS_H_

#include "services/common/server/dispatcher.h"
#include "services/game/app/streams.h"

namespace yearworm::game {

// Adds a row for every call of GameService and AdminService. `streams` must outlive the calls.
void AddMethods(Dispatcher& dispatcher, Streams& streams);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_METHODS_H_
