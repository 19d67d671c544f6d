#include "client/deck/cut_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

std::string PlainTitleOf(const v1::Song& song) {
  const std::string& title = song.title();
  return absl::AsciiStrToLower(title.substr(0, std::min(title.find(" (", 1), title.find(" - "))));
}

// What follows `stump` in `whole`, if that is a comma or an "and".
absl::string_view RestOf(const std::string& whole, const std::string& stump) {
  if (!absl::StartsWithIgnoreCase(whole, stump)) return "";
  const absl::string_view rest = absl::string_view(whole).substr(stump.size());
  const bool goes_on = absl::StartsWith(rest, ",") || absl::StartsWith(rest, " & ") ||
                       absl::StartsWithIgnoreCase(rest, " and ");
  return goes_on ? rest : "";
}

absl::Status Change(const std::string& pack, const char* field, v1::Song changed, v1::Song& song,
                    const DeckClient& decks) {
  v1::EditSongsRequest request;
  request.set_deck(pack);
  v1::SongEdit& edit = *request.add_edits();
  edit.set_from_source(true);
  *edit.mutable_update()->mutable_song() = std::move(changed);
  edit.mutable_update()->mutable_update_mask()->add_paths(field);
  const absl::StatusOr<v1::EditSongsResponse> response = decks.Call(request);
  // The pack has the song under its whole name too.
  if (HasReason(response.status(), REASON_DUPLICATE_SONG)) return absl::OkStatus();
  if (response.ok()) song = response->songs(0);
  return response.status();
}

}  // namespace

absl::Status MendCutNames(SongsOfPacks& packs, const DeckClient& decks) {
  std::multimap<std::string, std::pair<int, std::string>> artists_by_title;
  for (const auto& [pack, songs] : packs) {
    for (const v1::Song& song : songs)
      artists_by_title.insert({PlainTitleOf(song), {song.year(), song.main_artist()}});
  }
  for (auto& [pack, songs] : packs) {
    std::map<std::string, std::string> bands;
    for (v1::Song& song : songs) {
      auto [other, end] = artists_by_title.equal_range(PlainTitleOf(song));
      for (; other != end; ++other) {
        const auto& [year, whole] = other->second;
        const absl::string_view rest = RestOf(whole, song.artist());
        if (rest.empty() || std::abs(year - song.year()) > 1) continue;
        if (rest[0] == ',') {
          bands[song.artist()] = whole;
        } else if (std::ranges::count(song.other_artists(), whole) == 0 &&
                   std::ranges::count(song.corrected_fields(), "other_artists") == 0) {
          v1::Song changed = song;
          changed.add_other_artists(whole);
          RETURN_IF_ERROR(Change(pack, "other_artists", std::move(changed), song, decks));
        }
      }
    }
    for (v1::Song& song : songs) {
      if (!bands.contains(song.artist()) ||
          std::ranges::count(song.corrected_fields(), "artist") > 0)
        continue;
      v1::Song changed = song;
      changed.set_artist(bands[song.artist()]);
      RETURN_IF_ERROR(Change(pack, "artist", std::move(changed), song, decks));
    }
  }
  return absl::OkStatus();
}

}  // namespace yearworm::client
