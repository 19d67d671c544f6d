// yearworm-game: runs matches.
#include "api/refusal.h"
#include "services/game/service.h"

namespace yearworm::game {
namespace {

absl::Status Run(ServerOptions server_options, const GameOptions& options) {
  RETURN_IF_ERROR(CompleteOptions(server_options));
  Server server("yearworm-game", std::move(server_options));
  ASSIGN_OR_RETURN(const auto service, MakeGameService(server, options));
  return server.Run({service.get()});
}

}  // namespace
}  // namespace yearworm::game

int main(int argc, char** argv) {
  yearworm::ServerOptions server{.grpc = {.listen = "127.0.0.1:7410", .memory_bytes = 256 << 20},
                                 .metrics_listen = "127.0.0.1:7411"};
  yearworm::game::GameOptions game;
  yearworm::Flags flags("yearworm-game", "Runs Yearworm matches, and keeps them in PostgreSQL.");
  AddServerFlags(flags, server);
  AddGameFlags(flags, game);
  if (const std::optional<int> status = flags.Parse(argc, argv)) return *status;
  return yearworm::ExitStatus(yearworm::game::Run(std::move(server), game));
}
