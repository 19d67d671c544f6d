// yearworm-deck: keeps decks in PostgreSQL, deals from them, and draws QR codes.
#include "services/deck/service.h"

int main(int argc, char** argv) {
  yearworm::Flags flags("yearworm-deck", "Keeps Yearworm's decks of songs, and deals from them.");
  yearworm::deck::DeckOptions options;
  AddDeckFlags(flags, options);
  return RunService(argc, argv, "yearworm-deck", flags,
                    {.grpc = {.listen = "127.0.0.1:7420"}, .metrics_listen = "127.0.0.1:7421"},
                    [&](yearworm::Server& server) { return MakeDeckService(server, options); });
}
