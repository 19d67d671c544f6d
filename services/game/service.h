// The game service, put together: its storage, its cards, its matches and its methods.
#ifndef YEARWORM_SERVICES_GAME_SERVICE_H_
#define YEARWORM_SERVICES_GAME_SERVICE_H_

#include <memory>
#include <string>

#include "api/channel.h"
#include "services/common/server/server.h"
#include "services/game/app/streams.h"
#include "services/game/match/janitor.h"
#include "services/game/web/web_app.h"

namespace yearworm::game {

struct GameOptions {
  std::string deck_server = "127.0.0.1:7420";
  TlsOptions deck_tls;
  std::string database_listen_url;
  bool save_corrections = false;
  int event_keep_seconds = 30 * 24 * 3600;
  int max_streams = 200'000;
  int heartbeat_seconds = Streams::kMaxHeartbeatSeconds;
  MatchLimits limits;
  AdmissionOptions admission;
  JanitorOptions janitor;
  WebOptions web;
};

void AddGameFlags(Flags& flags, GameOptions& options);

// Fails with a sentence for the operator. `server` must outlive the service.
absl::StatusOr<std::unique_ptr<Service>> MakeGameService(Server& server, GameOptions options);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_SERVICE_H_
