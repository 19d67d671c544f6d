// yearworm-deck: keeps decks in PostgreSQL, deals from them, and draws QR codes.
#include <algorithm>
#include <memory>
#include <optional>
#include <string>

#include "absl/strings/ascii.h"
#include "api/refusal.h"
#include "services/common/app_keys.h"
#include "services/common/database_probe.h"
#include "services/common/flags.h"
#include "services/common/server.h"
#include "services/deck/collector.h"
#include "services/deck/dispatch/dispatcher.h"
#include "services/deck/findings.h"
#include "services/deck/grpc/grpc_transport.h"
#include "services/deck/http/clip_pages.h"
#include "services/deck/http/clip_site.h"
#include "services/deck/http/http_transport.h"
#include "services/deck/postgres/builtin_deck.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/decks.h"

namespace yearworm::deck {
namespace {

constexpr absl::Duration kReadinessPeriod = absl::Seconds(1);

// The flags of one music service, which must outlive the parsing.
class MusicServiceFlags {
 public:
  MusicServiceFlags(Flags& flags, const std::string& name, MusicServiceOptions& options)
      : options_(options),
        interval_ms_(static_cast<int>(absl::ToInt64Milliseconds(options.interval))) {
    flags.Add(name + "-url", options.base_url, "Where this music service is; empty: never ask it");
    flags.Add(name + "-interval-ms", interval_ms_, 1,
              "The least time between two calls to it, from all replicas together");
  }

  void Apply() { options_.interval = absl::Milliseconds(interval_ms_); }

 private:
  MusicServiceOptions& options_;
  int interval_ms_;
};

// The flags about decks, their clips and the apps that own them, which must outlive the parsing.
class DeckFlags {
 public:
  explicit DeckFlags(Flags& flags) {
    flags.Add("revision-keep-seconds", keep_seconds_, 1,
              "Remove a replaced or deleted revision this long after that and its last deal");
    flags.Add("app-max-decks", quota_.decks, 0, "The decks that one app may have");
    flags.Add("app-max-songs", quota_.songs, 0,
              "The songs that one app may store, with those of old revisions");
    flags.Add("app-max-megabytes", quota_.megabytes, 0, "The size of those songs and their clips");
    flags.Add("app-max-revisions", quota_.revisions, 0, "The revisions that one app may store");
    flags.Add("clip-url", clip_site_.url,
              "Where players reach /clip/, like https://example.com; unset: this replica's port");
    flags.Add("clip-listen", clip_site_.listen,
              "HOST:PORT for a port that serves only clips, and opens once there are any");
    flags.Add("clip-address-seconds", clip_seconds_, 2, "How long the address of a clip works");
    flags.AddSecret("app-keys", secret_keys_,
                    "NAME:KEY,... as for the game service. Each app manages decks of its own.");
    flags.AddSecret("public-app-keys", public_keys_,
                    "NAME:KEY,... for web pages. These only list and describe decks.");
  }

  absl::StatusOr<DispatcherOptions> Options(const ServerOptions& server) const {
    DispatcherOptions options{.credentials = {.admin_token = server.admin_token,
                                              .service_token = server.service_token,
                                              .plaintext_admin = server.AdmitsRemoteAdmin()},
                              .app_quota = quota_,
                              .revision_keep = absl::Seconds(keep_seconds_),
                              .clips = {.lifetime = absl::Seconds(clip_seconds_)}};
    RETURN_IF_ERROR(CheckClipSite(clip_site_));
    ASSIGN_OR_RETURN(options.credentials.app_keys, ParseAppKeys(secret_keys_, public_keys_));
    return options;
  }

  const ClipSiteOptions& clip_site() const { return clip_site_; }

 private:
  int keep_seconds_ = static_cast<int>(absl::ToInt64Seconds(kDefaultRevisionKeep));
  int clip_seconds_ = static_cast<int>(absl::ToInt64Seconds(ClipOptions().lifetime));
  ClipSiteOptions clip_site_;
  Quota quota_;
  std::string secret_keys_;
  std::string public_keys_;
};

absl::Status PrepareDatabase(Server& server, const DatabaseOptions& database, ClipSite& clip_site) {
  Connection connection(database);
  return server.RetryWhileUnavailable([&]() -> absl::Status {
    RETURN_IF_ERROR(MigrateDecks(connection));
    // Matches may hold addresses from before this start.
    ASSIGN_OR_RETURN(const bool has_clips, HasAnyClip(connection));
    if (has_clips) clip_site.Open();
    return SeedBuiltinDeck(connection);
  });
}

absl::Status Run(const ServerOptions& options, const DeckFlags& deck_flags,
                 std::optional<LookupOptions> lookups) {
  ASSIGN_OR_RETURN(DispatcherOptions decks, deck_flags.Options(options));
  Server server("yearworm-deck", options);
  ClipSite clip_site(deck_flags.clip_site());
  decks.clips.site = [&clip_site] { return clip_site.Open(); };
  const auto findings = std::make_shared<Findings>(std::move(lookups), server.metrics());
  const auto dispatcher =
      std::make_shared<Dispatcher>(decks, options.database, findings, server.metrics());
  const GrpcTransport grpc_transport(server, dispatcher);
  ServeOverHttp(server.http(), dispatcher);
  server.http().AddPages(kClipPath, ClipPages(dispatcher));
  clip_site.ServeWith(ClipPages(dispatcher));
  DatabaseProbe probe(options.database, server.metrics(), "deck", TrialWrite());
  RETURN_IF_ERROR(server.Start());
  clip_site.Locate(server.http_url());

  absl::Status prepared = PrepareDatabase(server, options.database, clip_site);
  std::optional<Collector> collector;
  if (prepared.ok()) {
    collector.emplace(options.database, decks.revision_keep, server.metrics());
    server.SetReady(probe.Check().ok());
    server.Announce();
    while (!server.AwaitStopSignal(kReadinessPeriod)) server.SetReady(probe.Check().ok());
  }
  server.Drain([&] { findings->Stop(); });
  clip_site.Close();
  return prepared;
}

int Main(int argc, char** argv) {
  ServerOptions options{.listen = "127.0.0.1:7420", .metrics_listen = "127.0.0.1:7421"};
  LookupOptions lookups;
  bool offline = false;
  Flags flags("yearworm-deck", "Keeps Yearworm's decks of songs, and deals from them.");
  AddServerFlags(flags, options);
  DeckFlags deck_flags(flags);
  flags.Add("offline", offline, "Never ask a music service: no look-ups and no previews");
  MusicServiceFlags musicbrainz(flags, "musicbrainz", lookups.musicbrainz);
  MusicServiceFlags deezer(flags, "deezer", lookups.deezer);
  MusicServiceFlags itunes(flags, "itunes", lookups.itunes);
  flags.Add("deezer-previews", lookups.deezer_previews,
            "Play Deezer's previews. Its terms allow that only in private, within a family");
  flags.Add("itunes-country", lookups.country, "The iTunes store to search");
  flags.Add("itunes-previews", lookups.itunes_previews,
            "Play Apple's previews too. Its terms allow that only for promoting its store");
  flags.Add("contact", lookups.contact,
            "An e-mail address or a URL at which the music services can reach you");
  if (const std::optional<int> status = flags.Parse(argc, argv)) return *status;
  if (!std::ranges::all_of(lookups.contact, absl::ascii_isgraph)) {
    return ExitStatus(absl::InvalidArgumentError(
        "--contact takes an e-mail address or a URL, in ASCII and without spaces."));
  }
  for (MusicServiceFlags* service : {&musicbrainz, &deezer, &itunes}) service->Apply();
  return ExitStatus(Run(options, deck_flags, offline ? std::nullopt : std::optional(lookups)));
}

}  // namespace
}  // namespace yearworm::deck

int main(int argc, char** argv) { return yearworm::deck::Main(argc, argv); }
