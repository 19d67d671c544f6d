// yearworm-game: runs matches.

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "api/channel.h"
#include "api/refusal.h"
#include "grpcpp/server_builder.h"
#include "services/common/log.h"
#include "services/common/server.h"
#include "services/game/deck_client/deck_client.h"
#include "services/game/grpc/grpc_transport.h"
#include "services/game/http/http_transport.h"
#include "services/game/match/janitor.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/postgres_log.h"

namespace yearworm::game {
namespace {

// gRPC collects a whole message before it checks its size, so its quota of memory is what bounds an
// oversized one. The quota follows the open streams, each perhaps with a connection of its own.
constexpr size_t kTransportBytesPerStream = 48 << 10;
constexpr absl::Duration kQuotaInterval = absl::Milliseconds(200);

struct Options {
  ServerOptions server{.listen = "127.0.0.1:7410",
                       .metrics_listen = "127.0.0.1:7411",
                       .max_request_bytes = kMaxTransportBytes,
                       .transport_memory_bytes = 256 << 20};
  std::string deck_server = "127.0.0.1:7420";
  TlsOptions deck_tls;
  std::string database_listen_url;
  std::string app_keys;
  std::string public_app_keys;
  std::string address_header;
  bool open_to_all = false;
  bool save_corrections = false;
  int max_streams = 200'000;
  int heartbeat_seconds = Streams::kMaxHeartbeatSeconds;
  MatchLimits limits;
  AdmissionOptions admission;
  JanitorOptions janitor;
};

void AddFlags(Flags& flags, Options& options) {
  AddServerFlags(flags, options.server);
  flags.Add("database-listen-url", options.database_listen_url,
            "A direct URL for LISTEN, where the other leads to a pooler");
  flags.Add("deck-server", options.deck_server, "The deck service, as HOST:PORT or a gRPC target");
  flags.Add("deck-tls", options.deck_tls.enabled, "Reach the deck service over TLS");
  flags.Add("deck-tls-ca", options.deck_tls.ca_file,
            "A PEM file of the authorities to trust for it; implies --deck-tls");
  flags.Add("address-header", options.address_header,
            "The header in which your proxy gives the caller's address, for its limits");
  flags.Add("creates-per-minute", options.admission.creates_per_minute, 0,
            "New matches from one address, without app keys; 0: no limit");
  flags.Add("failed-joins-per-minute", options.admission.failed_joins_per_minute, 0,
            "Wrong join codes from one address; 0: no limit");
  flags.Add("address-megabytes-per-day", options.admission.address_megabytes_per_day, 0,
            "What one address may add to matches without a secret key; 0: no limit");
  flags.Add("open-to-all", options.open_to_all,
            "Without app keys, let anyone create matches, though there have been keys");
  flags.Add("save-corrections", options.save_corrections,
            "Let any host's correction of a year change the shared decks: only for a home");
  flags.Add("max-matches", options.limits.max_matches, 1, "Matches held in memory");
  flags.Add("max-cache-megabytes", options.limits.max_cache_megabytes, 1,
            "The estimated memory of those matches");
  flags.Add("max-streams", options.max_streams, 1, "Open streams and waiting reads");
  flags.Add("heartbeat-seconds", options.heartbeat_seconds, 1,
            "Send a heartbeat on a stream that has been quiet this long; at most 15");
  flags.Add("max-stream-megabytes", options.limits.max_stream_megabytes, 1,
            "Updates and history that are held for streams whose clients are behind");
  flags.Add("max-pending-commands", options.limits.max_pending_commands, 1,
            "Commands and reads that wait for their answer");
  flags.Add("idle-match-seconds", options.janitor.idle_match_seconds, 0,
            "End a match, or delete a lobby, after this long without a change; 0: never");
  flags.Add("retention-seconds", options.janitor.retention_seconds, 0,
            "Erase a match this long after its end; 0: keep it");
  flags.AddSecret("app-keys", options.app_keys,
                  "NAME:KEY[:CREATES_PER_MINUTE[:LIVE_MATCHES]],... Unset: anyone may create.");
  flags.AddSecret("public-app-keys", options.public_app_keys,
                  "NAME:KEY,... Keys that may sit in a web page, and only create matches.");
}

absl::StatusOr<DatabaseOptions> ListeningOptions(const Options& options) {
  if (!options.database_listen_url.empty()) {
    return DatabaseOptions{.url = options.database_listen_url};
  }
  if (!options.server.database.pooled) return options.server.database;
  return absl::InvalidArgumentError(
      "LISTEN does not work through a pooler: --database-pooled needs --database-listen-url.");
}

absl::Status Run(Options options) {
  if (options.heartbeat_seconds > Streams::kMaxHeartbeatSeconds) {
    return absl::InvalidArgumentError(
        "--heartbeat-seconds can be 15 at most, or clients would take quiet streams for dead.");
  }
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  Server server("yearworm-game", options.server);
  ASSIGN_OR_RETURN(const DatabaseOptions listening, ListeningOptions(options));
  options.admission.admin_token = options.server.admin_token;
  ASSIGN_OR_RETURN(options.admission.app_keys,
                   ParseAppKeys(options.app_keys, options.public_app_keys));
  options.admission.remote_admin = options.server.AdmitsRemoteAdmin();
  if (options.janitor.idle_match_seconds > 0) {
    options.limits.keep_songs_interval = absl::Seconds(options.janitor.idle_match_seconds) / 4;
  }
  ASSIGN_OR_RETURN(auto deck_channel, RenewingChannel::Open(options.deck_server, options.deck_tls));
  GameMetrics metrics(server.metrics());

  // The three things that the core needs of the world.
  queue = server.builder().AddCompletionQueue();
  EventLoop loop(*queue);
  PostgresLog log(loop, metrics, options.server.database, listening);
  DeckClient cards(
      loop, *queue, std::move(deck_channel),
      options.save_corrections ? options.server.admin_token : options.server.service_token,
      options.save_corrections);

  // The core, and the ways in.
  const auto matches = std::make_shared<MatchCache>(loop, log, cards, metrics, options.limits);
  HandlerContext app(*matches, options.admission, options.max_streams);
  const auto streams = std::make_shared<Streams>(app, absl::Seconds(options.heartbeat_seconds));
  const std::string address_header = absl::AsciiStrToLower(options.address_header);
  GrpcTransport grpc_transport(loop, *queue, app, *streams, address_header);
  grpc_transport.Register(server.builder());
  const HttpTransport http_transport(server.http(), app, *streams, address_header);

  loop.Start();
  const absl::Cleanup stop = [&] {
    server.Drain([&] { loop.Post([&] { streams->Drain(); }); });
    loop.Post([&] { cards.Stop(); });
    loop.Stop();
  };
  RETURN_IF_ERROR(server.Start());
  loop.Post([&] {
    streams->Start();
    grpc_transport.Serve();
  });
  const bool has_keys = !options.admission.app_keys.empty();
  bool has_had_keys = false;
  RETURN_IF_ERROR(server.RetryWhileUnavailable([&]() -> absl::Status {
    Connection connection(options.server.database);
    RETURN_IF_ERROR(MigrateMatchLog(connection));
    ASSIGN_OR_RETURN(has_had_keys, RememberAppKeys(connection, has_keys));
    return absl::OkStatus();
  }));
  if (has_had_keys && !has_keys && !options.open_to_all) {
    LogWarning(
        "nobody can create a match: there have been app keys, and now there are none; set "
        "--app-keys, or --open-to-all");
    loop.Post([&] { app.admission.RequireKeys(); });
  }
  loop.Post([&] {
    matches->Start([&, announced = false, sweeping = false](bool available) mutable {
      server.SetReady(available);
      if (!std::exchange(announced, true)) server.Announce();
      if (available && !std::exchange(sweeping, true)) StartJanitor(*matches, options.janitor);
    });
  });
  while (!server.AwaitStopSignal(kQuotaInterval)) {
    server.AddTransportMemory(static_cast<size_t>(metrics.streams.Value()) *
                              kTransportBytesPerStream);
  }
  return absl::OkStatus();
}

}  // namespace
}  // namespace yearworm::game

int main(int argc, char** argv) {
  yearworm::game::Options options;
  yearworm::Flags flags("yearworm-game", "Runs Yearworm matches, and keeps them in PostgreSQL.");
  yearworm::game::AddFlags(flags, options);
  if (const std::optional<int> status = flags.Parse(argc, argv)) return *status;
  return yearworm::ExitStatus(yearworm::game::Run(std::move(options)));
}
