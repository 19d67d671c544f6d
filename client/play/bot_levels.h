// Bots' names, which tell everyone at the table how good each is, and the songs that they know.
#ifndef YEARWORM_CLIENT_PLAY_BOT_LEVELS_H_
#define YEARWORM_CLIENT_PLAY_BOT_LEVELS_H_

#include <array>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/string_view.h"
#include "yearworm/game/v1/match.pb.h"

namespace yearworm::play {

struct BotLevel {
  // As for --bot-level.
  const char* word;
  // What such a bot's name begins with.
  const char* prefix;
  // How many songs in a hundred it knows.
  int percent;
};

inline constexpr std::array<BotLevel, 3> kBotLevels = {
    {{"easy", "Easy ", 15}, {"medium", "", 40}, {"hard", "Hard ", 70}}};

// Medium for any other word.
const BotLevel& LevelCalled(absl::string_view word);

// Such as "Hard Disco (bot)". Any 20 numbers in a row give different names.
std::string BotName(int number, const BotLevel& level);
// Everyone at the table can tell a bot by its name, and so can --resume.
bool IsBotName(absl::string_view name);
const BotLevel& LevelOf(absl::string_view bot_name);

// A deck's songs, by their QR payloads.
using SongBook = absl::flat_hash_map<std::string, game::v1::Card>;

// The song with this payload, if it is one that this bot knows. That is the same in every match.
const game::v1::Card* Recall(const SongBook& songs, const std::string& qr_payload,
                             absl::string_view bot_name);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_BOT_LEVELS_H_
