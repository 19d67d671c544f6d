#include "services/game/service.h"

#include <functional>
#include <optional>

#include "api/refusal.h"
#include "services/common/app_store.h"
#include "services/common/chore.h"
#include "services/common/log.h"
#include "services/game/app/calls.h"
#include "services/game/cards/deck_client.h"
#include "services/game/platform/app_calls.h"
#include "services/game/platform/housekeeping.h"
#include "services/game/platform/webhook_sender.h"
#include "services/game/postgres/log_statements.h"
#include "services/game/postgres/postgres_log.h"

namespace yearworm::game {
namespace {

class GameService final : public Service {
 public:
  GameService(Server& server, GameOptions options, const DatabaseOptions& listening,
              std::unique_ptr<RenewingChannel> deck_channel)
      : options_(std::move(options)),
        server_(server),
        loop_(server.loop()),
        metrics_(server.metrics()),
        log_(loop_, metrics_, server.options().database, listening),
        cards_(loop_, server.grpc().queue(), std::move(deck_channel),
               options_.save_corrections ? server.options().credentials.admin_token
                                         : server.options().credentials.service_token,
               options_.save_corrections),
        matches_(
            std::make_shared<MatchCache>(loop_, log_.storage(), cards_, metrics_, options_.limits)),
        app_(*matches_, server.credentials().apps, options_.admission, options_.max_streams),
        streams_(std::make_shared<Streams>(app_, absl::Seconds(options_.heartbeat_seconds))) {
    AddMethods(server.dispatcher(), *streams_);
    AddAppMethods(server.dispatcher(), server.options().environment_keys);
    streams_->Start();
  }

  absl::Status Prepare(Connection& database) override {
    RETURN_IF_ERROR(MigrateMatchLog(database));
    return server_.options().environment_keys.empty() ? absl::OkStatus()
                                                      : RememberAppKeys(database);
  }

  void Start(std::function<void(bool)> set_ready) override {
    // A plan that was made while a queue was empty would be a bad one for a backlog.
    DatabaseOptions database = server_.options().database;
    database.session_settings = "SET plan_cache_mode = force_custom_plan; SET jit = off";
    housekeeper_.emplace(database,
                         Housekeeping{absl::Seconds(options_.event_keep_seconds),
                                      std::bind_front(&DeckClient::RecordPlays, &cards_)});
    sender_.emplace(database, WebhookSender(server_.metrics()));
    loop_.Await([&] {
      if (app_.admission.RequiresKeys() && !server_.credentials().apps.has_keys()) {
        LogWarning(
            "nobody can create a match: there have been app keys, and now there are none; run "
            "`yearworm app create`, or give --open-to-all");
      }
      matches_->Start([this, set_ready, sweeping = false](bool available) mutable {
        set_ready(available);
        if (available && !std::exchange(sweeping, true)) StartJanitor(*matches_, options_.janitor);
      });
    });
  }

  void Drain() override {
    loop_.Await([this] { streams_->Drain(); });
  }
  void Stop() override {
    sender_.reset();
    housekeeper_.reset();
    loop_.Await([this] { cards_.Stop(); });
  }

 private:
  const GameOptions options_;
  Server& server_;
  EventLoop& loop_;
  GameMetrics metrics_;
  PostgresLog log_;
  DeckClient cards_;
  const std::shared_ptr<MatchCache> matches_;
  HandlerContext app_;
  const std::shared_ptr<Streams> streams_;
  std::optional<Chore> housekeeper_;
  std::optional<Chore> sender_;
};

}  // namespace

void AddGameFlags(Flags& flags, GameOptions& options) {
  flags.Add("database-listen-url", options.database_listen_url,
            "A direct URL for LISTEN, where the other leads to a pooler");
  flags.Add("deck-server", options.deck_server, "The deck service, as HOST:PORT or a gRPC target");
  flags.Add("deck-tls", options.deck_tls.enabled, "Reach the deck service over TLS");
  flags.Add("deck-tls-ca", options.deck_tls.ca_file,
            "A PEM file of the authorities to trust for it; implies --deck-tls");
  flags.Add("creates-per-minute", options.admission.creates_per_minute, 0,
            "New matches from one address, without app keys; 0: no limit");
  flags.Add("failed-joins-per-minute", options.admission.failed_joins_per_minute, 0,
            "Wrong join codes from one address; 0: no limit");
  flags.Add("address-megabytes-per-day", options.admission.address_megabytes_per_day, 0,
            "What one address may add to matches without a secret key; 0: no limit");
  flags.Add(
      "open-to-all", options.admission.open_to_all,
      "Let anyone create matches, though there are or were keys; not beside YEARWORM_APP_KEYS");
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
            "Delete a match this long after its end; 0: keep it");
  flags.Add("event-keep-seconds", options.event_keep_seconds, 1,
            "How long an app's events are kept");
  AddWebFlags(flags, options.web);
}

absl::StatusOr<std::unique_ptr<Service>> MakeGameService(Server& server, GameOptions options) {
  if (options.heartbeat_seconds > Streams::kMaxHeartbeatSeconds) {
    return absl::InvalidArgumentError(
        "--heartbeat-seconds can be 15 at most, or clients would take quiet streams for dead.");
  }
  DatabaseOptions listening = server.options().database;
  if (!options.database_listen_url.empty()) listening = {.url = options.database_listen_url};
  if (listening.pooled) {
    return absl::InvalidArgumentError(
        "LISTEN does not work through a pooler: --database-pooled needs --database-listen-url.");
  }
  if (options.janitor.idle_match_seconds > 0) {
    options.limits.keep_songs_interval = absl::Seconds(options.janitor.idle_match_seconds) / 4;
  }
  RETURN_IF_ERROR(ServeWebApp(server, options.web));
  ASSIGN_OR_RETURN(auto deck_channel, RenewingChannel::Open(options.deck_server, options.deck_tls));
  return std::make_unique<GameService>(server, std::move(options), listening,
                                       std::move(deck_channel));
}

}  // namespace yearworm::game
