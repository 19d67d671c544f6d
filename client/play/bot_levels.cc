#include "client/play/bot_levels.h"

#include <random>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace yearworm::play {
namespace {

constexpr char kBotSuffix[] = " (bot)";
constexpr const BotLevel& kMedium = kBotLevels[1];

}  // namespace

const BotLevel& LevelCalled(absl::string_view word) {
  for (const BotLevel& level : kBotLevels) {
    if (absl::EqualsIgnoreCase(word, level.word)) return level;
  }
  return kMedium;
}

std::string BotName(int number, const BotLevel& level) {
  constexpr const char* kNames[] = {"Disco", "Jazz",  "Polka",  "Tango", "Funk",  "Salsa", "Ska",
                                    "Waltz", "Mambo", "Blues",  "Samba", "Swing", "Rumba", "Soul",
                                    "Punk",  "Bebop", "Techno", "Folk",  "Fado",  "Dub"};
  return absl::StrCat(level.prefix, kNames[number % std::size(kNames)], kBotSuffix);
}

bool IsBotName(absl::string_view name) { return absl::EndsWith(name, kBotSuffix); }

const BotLevel& LevelOf(absl::string_view bot_name) {
  return LevelCalled(bot_name.substr(0, bot_name.find(' ')));
}

const game::v1::Card* Recall(const SongBook& songs, const std::string& qr_payload,
                             absl::string_view bot_name) {
  const auto song = songs.find(qr_payload);
  if (song == songs.end()) return nullptr;
  const std::string both = absl::StrCat(bot_name, qr_payload);
  std::seed_seq mixed(both.begin(), both.end());
  const int roll = static_cast<int>(std::mt19937(mixed)() % 100);
  return roll < LevelOf(bot_name).percent ? &song->second : nullptr;
}

}  // namespace yearworm::play
