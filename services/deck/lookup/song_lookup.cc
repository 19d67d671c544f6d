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

// How often to ask for older recordings of a song that has more than one reply holds.
constexpr int kMaxNarrowings = 2;

absl::Status LookupUnavailable(absl::string_view problem) {
  return Refusal(absl::StatusCode::kUnavailable, "LOOKUP_UNAVAILABLE", problem);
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

}  // namespace

struct SongLookup::Services {
  const LookupOptions options;
  MusicService musicbrainz{MusicService::Kind::kMusicBrainz, options};
  MusicService deezer{MusicService::Kind::kDeezer, options};
  MusicService itunes{MusicService::Kind::kItunes, options};
};

SongLookup::SongLookup(LookupOptions options) : services_(new Services{std::move(options)}) {}

SongLookup::~SongLookup() = default;

absl::StatusOr<SongFindings> SongLookup::LookUp(const v1::Song& song, absl::Time deadline) {
  auto& [options, musicbrainz, deezer, itunes] = *services_;
  const Patience patience = {deadline};
  SongFindings findings;

  // Results are not in order of age, so a hit's first release may be beyond the first hundred.
  const Patience for_years = Half(patience);
  for (int narrowings = 0; narrowings <= kMaxNarrowings; ++narrowings) {
    const int known = findings.year;
    const SearchResults results =
        OrNothing(musicbrainz.Search(song, for_years, known), findings.problem);
    KeepOlder(OldestYear(song, results.recordings), musicbrainz, findings);
    if (!results.has_more || findings.year == known) break;
  }
  // The shops date a song by whatever album they sell it on, and iTunes errs both ways. So they are
  // asked only for a song that MusicBrainz does not know, and not while it is merely out of reach.
  const bool ask_shops = findings.year == 0 && findings.problem.empty();

  const SearchResults tracks = OrNothing(deezer.Search(song, Half(patience)), findings.problem);
  if (const Recording* track = BestPreview(song, tracks.recordings)) {
    findings.preview_source = track->source;
    if (ask_shops) {
      const absl::string_view id = absl::StripPrefix(track->source, "deezer:");
      const SearchResults details = OrNothing(deezer.Fetch(id, Half(patience)), findings.problem);
      KeepOlder(OldestYear(song, details.recordings), deezer, findings);
    }
  }
  if (ask_shops || findings.preview_source.empty()) {
    const SearchResults results = OrNothing(itunes.Search(song, patience), findings.problem);
    if (ask_shops) KeepOlder(OldestYear(song, results.recordings), itunes, findings);
    const Recording* track = BestPreview(song, results.recordings);
    if (track != nullptr && findings.preview_source.empty())
      findings.preview_source = track->source;
  }
  if (findings.year == 0 && findings.preview_source.empty() && !findings.problem.empty()) {
    return LookupUnavailable(findings.problem);
  }
  return findings;
}

absl::StatusOr<Preview> SongLookup::ResolvePreview(const v1::Song& song, absl::Time deadline) {
  const Patience patience = {deadline, /*urgent=*/true};
  std::string problem;
  const MusicService* unreachable = nullptr;
  for (MusicService* shop : {&services_->deezer, &services_->itunes}) {
    absl::string_view id = song.preview_source();
    if (!absl::ConsumePrefix(&id, absl::StrCat(shop->name(), ":"))) continue;
    // Someone chose this track for the song, so its names are not checked.
    for (const Recording& track : OrNothing(shop->Fetch(id, Half(patience)), problem).recordings) {
      if (!track.preview_url.empty()) return Preview{track.preview_url, song.preview_source()};
    }
    if (!problem.empty()) unreachable = shop;
  }
  for (MusicService* shop : {&services_->deezer, &services_->itunes}) {
    if (shop == unreachable) continue;
    const SearchResults results = OrNothing(
        shop->Search(song, shop == &services_->itunes ? patience : Half(patience)), problem);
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
