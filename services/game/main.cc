// yearworm-game: runs matches.
#include "services/game/service.h"

int main(int argc, char** argv) {
  yearworm::Flags flags("yearworm-game", "Runs Yearworm matches, and keeps them in PostgreSQL.");
  yearworm::game::GameOptions options;
  AddGameFlags(flags, options);
  return RunService(argc, argv, "yearworm-game", flags,
                    {.grpc = {.listen = "127.0.0.1:7410", .memory_bytes = 256 << 20},
                     .metrics_listen = "127.0.0.1:7411"},
                    [&](yearworm::Server& server) { return MakeGameService(server, options); });
}
