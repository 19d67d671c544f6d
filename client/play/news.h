// The line at the foot of the screen that says what happened last.
#ifndef YEARWORM_CLIENT_PLAY_NEWS_H_
#define YEARWORM_CLIENT_PLAY_NEWS_H_

#include <string>

#include "client/play/table.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::play {

// What the line says after `update`, if it said `before`. It leaves out what the rest of the screen
// shows, and puts what matters most first.
std::string NewsAfter(const std::string& before, const v1::Update& update);

// Tells the table what this terminal's bots know. Empty if it has none.
std::string DescribeBots(const Table& table);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_NEWS_H_
