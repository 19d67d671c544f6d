// Mends the names that the source of the packs has cut short, such as "Earth" for "Earth, Wind &
// Fire".
#ifndef YEARWORM_CLIENT_DECK_CUT_NAMES_H_
#define YEARWORM_CLIENT_DECK_CUT_NAMES_H_

#include <map>
#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/deck/deck_client.h"

namespace yearworm::client {

// By the names of their decks.
using SongsOfPacks = std::map<std::string, std::vector<deck::v1::Song>>;

// Where one pack's artist is the start of another's for the same title and year, the whole name
// counts in both. If it was cut at a band's comma, it replaces the stump throughout that pack.
// `packs` is brought up to date.
absl::Status MendCutNames(SongsOfPacks& packs, const DeckClient& decks);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_CUT_NAMES_H_
