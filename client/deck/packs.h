// Packs: openly licensed lists of songs, which are downloaded from their source and become decks.
#ifndef YEARWORM_CLIENT_DECK_PACKS_H_
#define YEARWORM_CLIENT_DECK_PACKS_H_

#include <string>
#include <vector>

#include "absl/status/status.h"
#include "client/cli/environment.h"

namespace yearworm::client {

class DeckClient;

struct Pack {
  // Also the name of the deck that it becomes: "80er-hits".
  std::string name;
  // What it holds, in a few words of English: "Hits of the 1980s".
  std::string about;
  // How many songs its file lists. The deck has fewer if the file repeats some.
  int songs = 0;
  // Its file under the source's address, with that file's size and SHA-256 in hex.
  std::string path;
  size_t bytes = 0;
  std::string sha256;
};

// Every pack, by name. Needs no network. None if YEARWORM_PACK_LIST names a list that cannot be
// read.
const std::vector<Pack>& Packs();

// Makes a deck of each named pack that has none yet, printing progress, the credit, the licence and
// a report. If a download fails or is not the listed file, nothing is installed.
absl::Status InstallPacks(const std::vector<std::string>& names, Environment& environment);

// The same for one pack, printing only the progress.
absl::Status InstallPack(const std::string& name, const DeckClient& decks);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_PACKS_H_
