#include "services/deck/lookup/song_lookup.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/deck/lookup/music_service.h"

namespace yearworm::deck {
namespace {

// The most searches by name at MusicBrainz for one song.
constexpr int kMaxPages = 6;

absl::Status LookupUnavailable(absl::string_view problem) {
  return Refusal(REASON_LOOKUP_UNAVAILABLE, problem);
}

// Half of the time that is left, so that one slow service leaves some for the next.
Patience Half(Patience patience) {
  const absl::Time now = absl::Now();
  patience.deadline = now + (patience.deadline - now) / 2;
  return patience;
}

// No results for a failure, which is added to `problem`.
SearchResults OrNothing(absl::StatusOr<SearchResults> results, std::string& problem) {
  if (results.ok()) return *std::move(results);
  if (!absl::StrContains(problem, results.status().message())) {
    absl::StrAppend(&problem, problem.empty() ? "" : " ", results.status().message());
  }
  return {};
}

void KeepOlder(int year, const MusicService& service, SongFindings& findings) {
  if (year == 0 || (findings.year != 0 && findings.year <= year)) return;
  findings.year = year;
  findings.year_source = std::string{service.name()};
}

// Results are not in order of age, and a hit has hundreds. So each year that is found narrows the
// search to older recordings, and a page without one leads to the next page.
void FindFirstRelease(MusicService& musicbrainz, const v1::Song& song, const Patience& patience,
                      SongFindings& findings) {
  const SearchResults exact = OrNothing(musicbrainz.SearchByIsrc(song, patience), findings.problem);
  KeepOlder(OldestYear(song, exact.recordings), musicbrainz, findings);
  SearchPage page = {.before_year = findings.year};
  for (int pages = 0; pages < kMaxPages && findings.problem.empty(); ++pages) {
    const SearchResults results =
        OrNothing(musicbrainz.Search(song, patience, page), findings.problem);
    KeepOlder(OldestYear(song, results.recordings), musicbrainz, findings);
    page.offset += static_cast<int>(results.recordings.size());
    if (results.recordings.empty() || page.offset >= results.total) break;
    if (findings.year != page.before_year) page = {.before_year = findings.year};
  }
}

}  // namespace

struct SongLookup::Services {
  const LookupOptions options;
  MusicService musicbrainz{MusicService::Kind::kMusicBrainz, options};
  MusicService deezer{MusicService::Kind::kDeezer, options};
  MusicService itunes{MusicService::Kind::kItunes, options};
};

SongLookup::SongLookup(LookupOptions options) : services_(new Services{std::move(options)}) {}

SongLookup::~SongLookup() = default;

absl::StatusOr<SongFindings> SongLookup::LookUp(const v1::Song& song, const Patience& patience) {
  auto& [options, musicbrainz, deezer, itunes] = *services_;
  SongFindings findings;
  FindFirstRelease(musicbrainz, song, Half(patience), findings);
  // The shops date a song by whatever album they sell it on, and iTunes errs both ways. So they are
  // asked only for a song that MusicBrainz does not know, and not while it is merely out of reach.
  const bool ask_shops = findings.year == 0 && findings.problem.empty();

  const SearchResults tracks = OrNothing(deezer.Search(song, Half(patience)), findings.problem);
  findings.explicit_lyrics = IsExplicit(song, tracks.recordings);
  if (const Recording* track = BestPreview(song, tracks.recordings)) {
    findings.preview_source = track->source;
    if (ask_shops) {
      const absl::string_view id = absl::StripPrefix(track->source, "deezer:");
      const SearchResults details = OrNothing(deezer.Fetch(id, Half(patience)), findings.problem);
      KeepOlder(OldestYear(song, details.recordings), deezer, findings);
    }
  }
  const bool wants_preview = options.itunes_previews && findings.preview_source.empty();
  if (ask_shops || wants_preview) {
    const SearchResults results = OrNothing(itunes.Search(song, patience), findings.problem);
    if (ask_shops) KeepOlder(OldestYear(song, results.recordings), itunes, findings);
    const Recording* track = BestPreview(song, results.recordings);
    if (track != nullptr && wants_preview) findings.preview_source = track->source;
  }
  if (findings.year == 0 && findings.preview_source.empty() && !findings.problem.empty()) {
    return LookupUnavailable(findings.problem);
  }
  return findings;
}

absl::StatusOr<Preview> SongLookup::ResolvePreview(const v1::Song& song, Patience patience) {
  patience.urgent = true;
  std::vector<MusicService*> shops;
  if (services_->options.deezer_previews) shops.push_back(&services_->deezer);
  if (services_->options.itunes_previews) shops.push_back(&services_->itunes);
  std::string problem;
  const MusicService* unreachable = nullptr;
  for (MusicService* shop : shops) {
    absl::string_view id = song.preview_source();
    if (!absl::ConsumePrefix(&id, absl::StrCat(shop->name(), ":"))) continue;
    // Someone chose this track for the song, so its names are not checked.
    for (const Recording& track : OrNothing(shop->Fetch(id, Half(patience)), problem).recordings) {
      if (!track.preview_url.empty()) return Preview{track.preview_url, song.preview_source()};
    }
    if (!problem.empty()) unreachable = shop;
  }
  for (MusicService* shop : shops) {
    if (shop == unreachable) continue;
    const SearchResults results =
        OrNothing(shop->Search(song, shop == shops.back() ? patience : Half(patience)), problem);
    if (const Recording* track = BestPreview(song, results.recordings)) {
      return Preview{track->preview_url, track->source};
    }
  }
  if (!problem.empty()) return LookupUnavailable(problem);
  return Preview{};
}

void SongLookup::Stop() {
  services_->musicbrainz.Stop();
  services_->deezer.Stop();
  services_->itunes.Stop();
}

}  // namespace yearworm::deck
