#include "services/deck/findings.h"

#include <map>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/common/log.h"
#include "services/deck/postgres/lookup_turns.h"
#include "services/deck/postgres/stored_findings.h"
#include "services/deck/revision.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxSongsPerCall = 100;
// No further look-up begins in a call that has taken this long.
constexpr absl::Duration kCallBudget = absl::Seconds(1);
constexpr absl::Duration kSongTimeLimit = absl::Seconds(30);
constexpr size_t kPreviewCacheBytes = size_t{4} << 20;

// A song to look up need not have a year yet.
absl::StatusOr<v1::Song> NormalizeUndated(v1::Song song) {
  if (song.year() != 0) return NormalizeSong(std::move(song));
  song.set_year(kMaxYear);
  ASSIGN_OR_RETURN(song, NormalizeSong(std::move(song)));
  song.clear_year();
  return song;
}

}  // namespace

Findings::Findings(std::optional<LookupOptions> options, Metrics& metrics)
    : preview_urls_(kPreviewCacheBytes, [](const Preview& preview) { return preview.url.size(); }) {
  std::map<std::string, prometheus::Counter*> counters;
  for (const char* service : {"musicbrainz", "deezer", "itunes"}) {
    for (const char* result : {"ok", "throttled", "failed"}) {
      counters[absl::StrCat(service, " ", result)] =
          &metrics.Counter("yearworm_deck_lookups_total", "HTTP calls to the music services.",
                           {{"service", service}, {"result", result}});
    }
  }
  if (!options) return;
  if (options->contact.empty() && !options->musicbrainz.base_url.empty()) {
    LogInfo("MusicBrainz asks for a way to reach its callers; give one with --contact");
  }
  options->on_call = [counters](absl::string_view service, absl::string_view result) {
    counters.at(absl::StrCat(service, " ", result))->Increment();
  };
  services_.emplace(*std::move(options));
}

absl::StatusOr<v1::LookUpSongsResponse> Findings::LookUp(Connection& connection,
                                                         const std::string& app,
                                                         const v1::LookUpSongsRequest& request) {
  if (request.songs().empty() || request.songs_size() > kMaxSongsPerCall) {
    return Refusal(REASON_BAD_LOOKUP, "A look-up takes 1 to 100 songs.");
  }
  const absl::Time end = absl::Now() + kCallBudget;
  v1::LookUpSongsResponse response;
  for (const v1::Song& given : request.songs()) {
    ASSIGN_OR_RETURN(const v1::Song song, NormalizeUndated(given));
    std::optional<v1::SongFinding> finding;
    if (!request.refresh()) {
      ASSIGN_OR_RETURN(finding,
                       RecallFinding(connection, app, song, /*with_lyrics=*/services_.has_value()));
    }
    if (!finding) {
      if (!response.findings().empty() && (!services_ || absl::Now() > end)) break;
      ASSIGN_OR_RETURN(finding, Ask(connection, app, song));
    }
    *response.add_findings() = *std::move(finding);
  }
  return response;
}

absl::StatusOr<v1::SongFinding> Findings::Ask(Connection& connection, const std::string& app,
                                              const v1::Song& song) {
  if (!services_) {
    return Refusal(REASON_LOOKUPS_OFF,
                   "The deck service runs with --offline (YEARWORM_OFFLINE), so it cannot look "
                   "songs up.");
  }
  const absl::StatusOr<SongFindings> found = services_->LookUp(
      song, {.deadline = absl::Now() + kSongTimeLimit, .turns = TurnsIn(connection)});
  v1::SongFinding finding;
  if (!found.ok()) {
    finding.set_problem(MessageOf(found.status()));
    return finding;
  }
  finding.set_year(found->year);
  finding.set_year_source(found->year_source);
  finding.set_preview_source(found->preview_source);
  if (found->explicit_lyrics) finding.set_explicit_lyrics(*found->explicit_lyrics);
  finding.set_problem(found->problem);
  if (found->problem.empty()) RETURN_IF_ERROR(RememberFinding(connection, app, song, finding));
  return finding;
}

absl::StatusOr<v1::ResolvePreviewResponse> Findings::ResolvePreview(Connection& connection,
                                                                    v1::Song song,
                                                                    absl::Time deadline) {
  v1::ResolvePreviewResponse response;
  ASSIGN_OR_RETURN(song, NormalizeUndated(std::move(song)));
  if (!services_) return response;
  const int64_t period = (absl::Now() - absl::UnixEpoch()) / (kPreviewUrlLifetime / 2);
  const std::string key = absl::StrCat(period, " ", SongHash(song), " ", song.preview_source());
  const auto resolve = [&]() -> absl::StatusOr<Preview> {
    Patience patience = {.deadline = deadline, .turns = TurnsIn(connection)};
    if (song.preview_source().empty()) {
      // This only saves a search, so a preview does not depend on the database.
      const auto known = RecallFinding(connection, /*app=*/"", song, /*with_lyrics=*/false);
      if (!known.ok()) patience.turns = {};
      if (known.ok() && *known) song.set_preview_source((*known)->preview_source());
    }
    return services_->ResolvePreview(song, patience);
  };
  ASSIGN_OR_RETURN(const auto preview, preview_urls_.FindOrLoad(key, resolve));
  if (preview->url.empty()) return response;
  response.set_preview_url(preview->url);
  response.set_preview_credit(absl::StartsWith(preview->source, "deezer:")
                                  ? "Preview by Deezer, for private use only"
                                  : "Preview courtesy of iTunes");
  return response;
}

void Findings::Stop() {
  if (services_) services_->Stop();
}

}  // namespace yearworm::deck
