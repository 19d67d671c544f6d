#include "services/deck/service.h"

#include <algorithm>
#include <optional>

#include "absl/strings/ascii.h"
#include "api/refusal.h"
#include "services/common/chore.h"
#include "services/common/database_probe.h"
#include "services/deck/app/methods.h"
#include "services/deck/collector.h"
#include "services/deck/http/clip_pages.h"
#include "services/deck/postgres/builtin_deck.h"
#include "services/deck/postgres/clips.h"
#include "services/deck/postgres/decks.h"

namespace yearworm::deck {
namespace {

std::array<std::pair<std::string, MusicServiceOptions*>, 3> MusicServicesIn(
    LookupOptions& lookups) {
  return {{{"musicbrainz", &lookups.musicbrainz},
           {"deezer", &lookups.deezer},
           {"itunes", &lookups.itunes}}};
}

class DeckService final : public Service {
 public:
  DeckService(Server& server, const DeckOptions& options)
      : server_(server),
        revision_keep_(absl::Seconds(options.revision_keep_seconds)),
        clip_site_(server.loop(), options.clip_site),
        backend_(options.offline ? std::nullopt : std::optional(options.lookups),
                 {.lifetime = absl::Seconds(options.clip_address_seconds),
                  .site = [this] { return clip_site_.Open(); }},
                 revision_keep_, options.app_quota, server.metrics()),
        probe_(server.options().database, server.metrics(), "deck", TrialWrite()) {
    const http::HttpServer::PageHandler pages =
        ClipPages(server.dispatcher(), AddMethods(server.dispatcher(), backend_));
    server.http().AddPages(kClipPath, pages);
    clip_site_.ServeWith(pages);
  }

  absl::Status Prepare(Connection& database) override {
    clip_site_.Locate(server_.http_url());
    RETURN_IF_ERROR(MigrateDecks(database));
    // Matches may hold addresses from before this start.
    ASSIGN_OR_RETURN(const bool has_clips, HasAnyClip(database));
    if (has_clips) clip_site_.Open();
    return SeedBuiltinDeck(database);
  }

  void Start(std::function<void(bool)> set_ready) override {
    collector_.emplace(server_.options().database, Collector(revision_keep_, server_.metrics()));
    set_ready_ = std::move(set_ready);
  }

  void Tick() override { set_ready_(probe_.Check().ok()); }
  void Drain() override { backend_.findings.Stop(); }
  void Stop() override { clip_site_.Close(); }

 private:
  Server& server_;
  const absl::Duration revision_keep_;
  ClipSite clip_site_;
  Backend backend_;
  DatabaseProbe probe_;
  std::optional<Chore> collector_;
  std::function<void(bool)> set_ready_;
};

}  // namespace

void AddDeckFlags(Flags& flags, DeckOptions& options) {
  flags.Add("revision-keep-seconds", options.revision_keep_seconds, 1,
            "Remove a replaced or deleted revision this long after that and its last deal");
  flags.Add("app-max-decks", options.app_quota.decks, 0, "The decks that one app may have");
  flags.Add("app-max-songs", options.app_quota.songs, 0,
            "The songs that one app may store, with those of old revisions");
  flags.Add("app-max-megabytes", options.app_quota.megabytes, 0,
            "The size of those songs and their clips");
  flags.Add("app-max-revisions", options.app_quota.revisions, 0,
            "The revisions that one app may store");
  flags.Add("clip-url", options.clip_site.url,
            "Where players reach /clip/, like https://example.com; unset: this replica's port");
  flags.Add("clip-listen", options.clip_site.listen,
            "HOST:PORT for a port that serves only clips, and opens once there are any");
  flags.Add("clip-address-seconds", options.clip_address_seconds, 2,
            "How long the address of a clip works");
  flags.Add("offline", options.offline, "Never ask a music service: no look-ups and no previews");
  LookupOptions& lookups = options.lookups;
  int* interval_ms = options.intervals_ms.data();
  for (const auto& [name, service] : MusicServicesIn(lookups)) {
    *interval_ms = static_cast<int>(absl::ToInt64Milliseconds(service->interval));
    flags.Add(name + "-url", service->base_url, "Where this music service is; empty: never ask it");
    flags.Add(name + "-interval-ms", *interval_ms++, 1,
              "The least time between two calls to it, from all replicas together");
  }
  flags.Add("deezer-previews", lookups.deezer_previews,
            "Play Deezer's previews. Its terms allow that only in private, within a family");
  flags.Add("itunes-country", lookups.country, "The iTunes store to search");
  flags.Add("itunes-previews", lookups.itunes_previews,
            "Play Apple's previews too. Its terms allow that only for promoting its store");
  flags.Add("contact", lookups.contact,
            "An e-mail address or a URL at which the music services can reach you");
}

absl::StatusOr<std::unique_ptr<Service>> MakeDeckService(Server& server, DeckOptions options) {
  if (!std::ranges::all_of(options.lookups.contact, absl::ascii_isgraph)) {
    return absl::InvalidArgumentError(
        "--contact takes an e-mail address or a URL, in ASCII and without spaces.");
  }
  RETURN_IF_ERROR(CheckClipSite(options.clip_site));
  const int* interval_ms = options.intervals_ms.data();
  for (const auto& [name, service] : MusicServicesIn(options.lookups))
    service->interval = absl::Milliseconds(*interval_ms++);
  return std::make_unique<DeckService>(server, options);
}

}  // namespace yearworm::deck
