// The game's fixed numbers, and the limits that keep a match's state and log bounded.
#ifndef YEARWORM_SERVICES_GAME_RULES_BOUNDS_H_
#define YEARWORM_SERVICES_GAME_RULES_BOUNDS_H_

#include <cstddef>

namespace yearworm::game::rules {

inline constexpr int kMaxTokens = 5;
inline constexpr int kSkipCost = 1;
inline constexpr int kBuyCost = 3;
inline constexpr int kChallengeCost = 1;
inline constexpr int kMaxRounds = 100;
inline constexpr int kStallSeconds = 120;
// Anyone may remove a seat that was passed over in this many turns in a row (A2).
inline constexpr int kPassesBeforeRemoval = 2;
inline constexpr int kMinYear = 1000;
inline constexpr int kMaxYear = 2999;

// A departed player's seat still counts.
inline constexpr int kMaxPlayers = 20;
inline constexpr int kMaxTogetherPlayers = 1000;
inline constexpr int kLeaders = 10;
inline constexpr int kMaxMembers = 10;
// Co-op's one team has room for all the teams of any other mode.
inline constexpr int kMaxCoOpMembers = kMaxPlayers * kMaxMembers;
inline constexpr int kMaxNameCharacters = 32;
inline constexpr int kMaxGuessCharacters = 200;
// Of a person's id, and of a group's name or secret.
inline constexpr size_t kMaxIdBytes = 128;

// Spectators are turned away first, so that they cannot use up the players' access tokens.
inline constexpr int kMaxAccessTokensForSpectators = 1000;
inline constexpr int kMaxAccessTokens = 1200;
// Together has room for this many more players' tokens. Its audience needs none (V1).
inline constexpr int kMoreTogetherAccessTokens = 2800;

// How often one card may be placed, guessed and corrected, each. Nothing else can be repeated.
inline constexpr int kMaxRepeatsPerCard = 200;
// Once its log has this many rows, or this many bytes, a match takes only the moves that end it.
inline constexpr int kMaxVersion = 100'000;
inline constexpr size_t kMaxPlayBytes = 32 << 20;
// In Together, each seat adds this much to both.
inline constexpr int kVersionsPerSeat = 500;
inline constexpr size_t kPlayBytesPerSeat = 64 << 10;
// Changes of the settings are counted apart, so that a lobby that has had too many can still start.
inline constexpr size_t kMaxSettingsBytes = 8 << 20;

// Whether a version of the deck service's shuffle deals unheard songs first (A12).
inline constexpr bool DealsUnheardFirst(int version) { return version == 2 || version == 4; }
// Whether it takes a song that has no mark for clean.
inline constexpr bool TrustsUnmarkedSongs(int version) { return version == 1 || version == 2; }
// How many songs a series of rematches remembers by itself, without a group.
inline constexpr size_t kMaxHeardBefore = 2000;

// A top-up is asked for early enough that play goes on through a restart of the deck service.
inline constexpr int kLowHand = 8;
inline constexpr int kTopUpCards = 32;

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_BOUNDS_H_
