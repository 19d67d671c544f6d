#include "client/deck/pack_installer.h"

#include <sodium.h>

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "api/year_vote.h"
#include "client/deck/files.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

std::string Sha256(const std::string& bytes) {
  std::string hash(crypto_hash_sha256_BYTES, '\0');
  crypto_hash_sha256(reinterpret_cast<unsigned char*>(hash.data()),
                     reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size());
  return absl::BytesToHexString(hash);
}

absl::StatusOr<std::string> Download(const Pack& pack, absl::string_view source) {
  const std::string address =
      absl::StrCat(absl::StripSuffix(absl::StripPrefix(source, "file://"), "/"), "/", pack.path);
  absl::StatusOr<std::string> file = ReadPlaylist(address);
  if (!file.ok()) {
    return Refusal(
        absl::StatusCode::kFailedPrecondition, "DOWNLOAD_FAILED",
        absl::StrCat("The pack ", SafeText(pack.name), " did not come from ", SafeText(address),
                     ". ", file.status().message(),
                     " Nothing was installed. Try again, or name a mirror with --from."));
  }
  if (Sha256(*file) == pack.sha256) return file;
  const std::string size =
      file->size() == pack.bytes
          ? ""
          : absl::StrCat(", and it has ", file->size(), " bytes instead of ", pack.bytes);
  return Refusal(absl::StatusCode::kFailedPrecondition, "PACK_CHANGED",
                 absl::StrCat("The pack ", SafeText(pack.name), " from ", SafeText(address),
                              " was changed or cut off: its checksum is not the listed one", size,
                              ". Nothing was installed. Try again, or name a mirror with --from."));
}

// The number of songs of the deck, if there is one.
absl::StatusOr<std::optional<int>> SongsOfDeck(const DeckClient& decks, const std::string& name) {
  v1::GetDeckRequest request;
  request.set_deck(name);
  const absl::StatusOr<v1::GetDeckResponse> about = decks.Call(request);
  if (absl::IsNotFound(about.status())) return std::nullopt;
  RETURN_IF_ERROR(about.status());
  return about->deck().song_count();
}

absl::StatusOr<InstalledPack> Import(const DeckClient& decks, const std::string& name,
                                     std::string file, bool replace) {
  v1::ImportDeckRequest request;
  request.set_deck(name);
  request.set_replace(replace);
  request.set_file(std::move(file));
  const absl::StatusOr<v1::ImportDeckResponse> response = decks.Call(request);
  if (absl::IsAlreadyExists(response.status())) {
    // Someone else has just installed it.
    ASSIGN_OR_RETURN(const std::optional<int> songs, SongsOfDeck(decks, name));
    return InstalledPack{.name = name, .songs = songs.value_or(0)};
  }
  RETURN_IF_ERROR(response.status());
  return InstalledPack{
      .name = name, .songs = response->deck().song_count(), .report = response->report()};
}

}  // namespace

absl::StatusOr<std::vector<InstalledPack>> DownloadAndInstall(const std::vector<Pack>& packs,
                                                              const std::string& source,
                                                              bool replace, const DeckClient& decks,
                                                              const Output& output) {
  std::vector<InstalledPack> installed;
  std::vector<size_t> missing;
  for (const Pack& pack : packs) {
    ASSIGN_OR_RETURN(const std::optional<int> songs, SongsOfDeck(decks, pack.name));
    if (!songs || replace) missing.push_back(installed.size());
    installed.push_back({.name = pack.name, .songs = songs.value_or(0)});
  }
  const auto show = [&](absl::string_view verb, size_t step) {
    output.Note(absl::StrCat(verb, " ", step + 1, " of ", missing.size(), ": ",
                             SafeText(packs[missing[step]].name)));
  };
  std::vector<std::string> files(missing.size());
  for (size_t step = 0; step < missing.size(); ++step) {
    show("Downloading", step);
    ASSIGN_OR_RETURN(files[step], Download(packs[missing[step]], source));
  }
  for (size_t step = 0; step < missing.size(); ++step) {
    show("Installing", step);
    absl::StatusOr<InstalledPack> pack =
        Import(decks, packs[missing[step]].name, std::move(files[step]), replace);
    if (!pack.ok() && step > 0) {
      output.Note("The packs before this one are installed. The same command goes on from here.");
    }
    ASSIGN_OR_RETURN(installed[missing[step]], std::move(pack));
  }
  return installed;
}

absl::StatusOr<SongsOfPacks> ReconcilePacks(const std::vector<Pack>& packs,
                                            const DeckClient& decks) {
  SongsOfPacks installed;
  for (const Pack& pack : packs) {
    v1::ListSongsRequest request;
    request.set_deck(pack.name);
    const absl::StatusOr<v1::ListSongsResponse> all = decks.AllSongs(request);
    // An app sees the operator's decks, but not their songs.
    if (absl::IsNotFound(all.status()) || HasReason(all.status(), REASON_ADMIN_ONLY)) continue;
    RETURN_IF_ERROR(all.status());
    installed[pack.name].assign(all->songs().begin(), all->songs().end());
  }
  RETURN_IF_ERROR(MendCutNames(installed, decks));
  return installed;
}

std::vector<DisputedSong> DisputedSongs(const SongsOfPacks& packs) {
  std::map<std::string, DisputedSong> by_key;
  std::map<std::string, std::vector<YearClaim>> votes;
  for (const auto& [pack, songs] : packs) {
    for (const v1::Song& song : songs) {
      by_key.try_emplace(song.song_key(), DisputedSong{song.title(), song.artist(), {}})
          .first->second.claims.push_back({pack, song.year()});
      votes[song.song_key()].push_back(ClaimOf(song));
    }
  }
  std::vector<DisputedSong> disputed;
  for (auto& [key, song] : by_key) {
    song.year = VoteOnYear(votes[key]);
    std::ranges::stable_sort(song.claims, {}, &DisputedSong::Claim::year);
    if (song.claims.front().year != song.claims.back().year) disputed.push_back(std::move(song));
  }
  std::ranges::sort(disputed, {},
                    [](const DisputedSong& song) { return std::tie(song.artist, song.title); });
  return disputed;
}

}  // namespace yearworm::client
