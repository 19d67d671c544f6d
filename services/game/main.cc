// yearworm-game: runs matches.

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "api/channel.h"
#include "api/refusal.h"
#include "grpcpp/server_builder.h"
#include "services/common/server.h"
#include "services/game/live/janitor.h"
#include "services/game/rpc/requests.h"
#include "services/game/rpc/streams.h"

namespace yearworm::game {
namespace {

constexpr size_t kTransportBytesPerStream = 24 << 10;

struct Options {
  ServerOptions server{.listen = "127.0.0.1:7410",
                       .metrics_listen = "127.0.0.1:7411",
                       .max_request_bytes = kMaxTransportBytes};
  std::string deck_server = "127.0.0.1:7420";
  TlsOptions deck_tls;
  std::string database_listen_url;
  std::string app_keys;
  int max_streams = 200'000;
  CacheOptions cache;
  GateOptions gate;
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
  flags.Add("address-header", options.gate.address_header,
            "The header in which your proxy gives the caller's address, for rate limits");
  flags.Add("creates-per-minute", options.gate.creates_per_minute, 0,
            "New matches from one address, without app keys; 0: no limit");
  flags.Add("failed-joins-per-minute", options.gate.failed_joins_per_minute, 0,
            "Wrong join codes from one address; 0: no limit");
  flags.Add("max-matches", options.cache.max_matches, 1, "Matches held in memory");
  flags.Add("max-streams", options.max_streams, 1, "Open streams");
  flags.Add("max-pending-commands", options.cache.max_pending_commands, 1,
            "Commands and reads that wait for their answer");
  flags.Add("idle-match-seconds", options.janitor.idle_match_seconds, 1,
            "End a match after this long without a change");
  flags.Add("retention-seconds", options.janitor.retention_seconds, 0,
            "Erase a match this long after its end; 0: keep it");
  flags.AddSecret("app-keys", options.app_keys,
                  "NAME:KEY[:CREATES_PER_MINUTE[:LIVE_MATCHES]],... Unset: anyone may create.");
}

// Fills in the options that follow from others.
absl::Status Complete(Options& options) {
  options.cache.database = options.server.database;
  options.cache.database.session_settings = kLookupSessionSettings;
  options.cache.listening = options.server.database;
  if (!options.database_listen_url.empty()) {
    options.cache.listening = {.url = options.database_listen_url};
  } else if (options.server.database.pooled) {
    return absl::InvalidArgumentError(
        "LISTEN does not work through a pooler: --database-pooled needs --database-listen-url.");
  }
  options.gate.admin_token = options.server.admin_token;
  absl::AsciiStrToLower(&options.gate.address_header);
  ASSIGN_OR_RETURN(options.gate.app_keys, ParseAppKeys(options.app_keys));
  return absl::OkStatus();
}

absl::Status Run(Options options) {
  std::unique_ptr<grpc::ServerCompletionQueue> queue;
  options.server.transport_memory_bytes += options.max_streams * kTransportBytesPerStream;
  Server server("yearworm-game", options.server);
  RETURN_IF_ERROR(Complete(options));
  ASSIGN_OR_RETURN(const auto deck_channel, OpenChannel(options.deck_server, options.deck_tls));

  queue = server.builder().AddCompletionQueue();
  EventLoop loop(*queue);
  GameMetrics metrics(server.metrics());
  Dealer dealer(loop, deck_channel, options.server.service_token);
  MatchCache matches(loop, dealer, metrics, options.cache);
  Edge edge{.queue = *queue, .matches = matches, .metrics = metrics, .gate = Gate(options.gate)};
  Streams streams(edge, options.max_streams);
  server.builder().RegisterService(&edge.game).RegisterService(&edge.admin);
  loop.Start();
  const absl::Cleanup stop = [&] {
    server.Drain([&] { loop.Post([&] { streams.Drain(); }); });
    loop.Post([&] { dealer.CancelCalls(); });
    loop.Stop();
  };

  RETURN_IF_ERROR(server.Start());
  loop.Post([&] {
    ServeCommands(edge);
    ServeReads(edge);
    ServeAdmin(edge);
    streams.Serve();
  });
  RETURN_IF_ERROR(server.RetryWhileUnavailable([&] {
    Connection connection(options.server.database);
    return MigrateMatchLog(connection);
  }));
  loop.Post([&] {
    matches.Start([&server, announced = false](bool available) mutable {
      server.SetReady(available);
      if (!std::exchange(announced, true)) server.Announce();
    });
    StartJanitor(matches, options.janitor);
  });
  server.AwaitStopSignal();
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
