// yearworm-deck: keeps decks in PostgreSQL, deals from them, and draws QR codes.
#include "api/refusal.h"
#include "services/deck/service.h"

namespace yearworm::deck {
namespace {

absl::Status Run(ServerOptions server_options, const DeckOptions& options) {
  RETURN_IF_ERROR(CompleteOptions(server_options));
  Server server("yearworm-deck", std::move(server_options));
  ASSIGN_OR_RETURN(const auto service, MakeDeckService(server, options));
  return server.Run({service.get()});
}

}  // namespace
}  // namespace yearworm::deck

int main(int argc, char** argv) {
  yearworm::ServerOptions server{.grpc = {.listen = "127.0.0.1:7420"},
                                 .metrics_listen = "127.0.0.1:7421"};
  yearworm::deck::DeckOptions deck;
  yearworm::Flags flags("yearworm-deck", "Keeps Yearworm's decks of songs, and deals from them.");
  AddServerFlags(flags, server);
  AddDeckFlags(flags, deck);
  if (const std::optional<int> status = flags.Parse(argc, argv)) return *status;
  return yearworm::ExitStatus(yearworm::deck::Run(std::move(server), deck));
}
