// Downloads packs, checks them, and makes decks of them.
#ifndef YEARWORM_CLIENT_DECK_PACK_INSTALLER_H_
#define YEARWORM_CLIENT_DECK_PACK_INSTALLER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/output.h"
#include "client/deck/cut_names.h"
#include "client/deck/deck_client.h"
#include "client/deck/pack_list.h"

namespace yearworm::client {

struct InstalledPack {
  std::string name;
  // In its deck.
  int songs = 0;
  // Unset if a deck of the name was there, and was left alone.
  std::optional<deck::v1::ImportReport> report;
};

// Every download is checked before any pack is installed. Shows progress on standard error.
// Refuses as ImportDeck does, or with DOWNLOAD_FAILED or PACK_CHANGED.
absl::StatusOr<std::vector<InstalledPack>> DownloadAndInstall(const std::vector<Pack>& packs,
                                                              const std::string& source,
                                                              bool replace, const DeckClient& decks,
                                                              const Output& output);

// A song to which packs give different years.
struct DisputedSong {
  struct Claim {
    std::string pack;
    int year;
  };
  std::string title;
  std::string artist;
  // One for each pack that has the song, oldest first.
  std::vector<Claim> claims;
  // In a mix of all those packs. Unset if the song is held back there.
  std::optional<int> year;
};

// Reads the decks of those of `packs` that are installed, and mends their names by each other.
absl::StatusOr<SongsOfPacks> ReconcilePacks(const std::vector<Pack>& packs,
                                            const DeckClient& decks);

// By artist.
std::vector<DisputedSong> DisputedSongs(const SongsOfPacks& packs);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_PACK_INSTALLER_H_
