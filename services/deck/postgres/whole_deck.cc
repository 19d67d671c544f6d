#include "services/deck/postgres/whole_deck.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "api/refusal.h"
#include "services/deck/import/importer.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/publishing.h"
#include "services/deck/postgres/reconciling.h"
#include "services/deck/postgres/removal.h"
#include "services/deck/postgres/songs.h"

namespace yearworm::deck {
namespace {

constexpr int kSongsPerStatement = 2000;

// The revision that a deck of this name would replace, if there is one.
absl::StatusOr<std::optional<Revision>> Predecessor(Connection& connection, const std::string& app,
                                                    absl::string_view name, bool replace) {
  RETURN_IF_ERROR(CheckDeckName(name));
  const absl::StatusOr<v1::Deck> deck = FindDeck(connection, app, name);
  if (absl::IsNotFound(deck.status())) return std::nullopt;
  RETURN_IF_ERROR(deck.status());
  // An app hides a shared deck, and does not replace it.
  if (deck->app() != app) return std::nullopt;
  if (!replace) {
    return Refusal(
        REASON_DECK_EXISTS,
        "There is a deck named \"{deck}\" already. Choose another name, or import with --replace.",
        {{"deck", deck->name()}});
  }
  return LoadRevision(connection, deck->revision_id());
}

using IdsByHash = absl::flat_hash_map<int64_t, int64_t>;

absl::StatusOr<IdsByHash> IdsIn(Connection& connection, const std::optional<Revision>& revision) {
  IdsByHash ids;
  if (!revision) return ids;
  ASSIGN_OR_RETURN(const Catalogue catalogue, LoadCatalogue(connection, *revision));
  ids.reserve(catalogue.entries.size());
  for (const Catalogue::Entry& entry : catalogue.entries) ids[entry.hash] = entry.song_id;
  return ids;
}

// Gives each song the id that it had before, or else a new one.
absl::Status AssignIds(Connection& connection, const std::string& app, const IdsByHash& old_ids,
                       std::vector<StoredSong>& songs) {
  ASSIGN_OR_RETURN(const std::vector<int64_t> new_ids, NewSongIds(connection, app, songs.size()));
  for (size_t index = 0; index < songs.size(); ++index) {
    const auto old = old_ids.find(songs[index].hash);
    songs[index].song.set_song_id(old == old_ids.end() ? new_ids[index] : old->second);
  }
  return absl::OkStatus();
}

// Stores the songs in pieces, and publishes them with the last.
absl::StatusOr<v1::Deck> StorePieces(Connection& connection, const Owner& owner, DeckChange& change,
                                     const IdsByHash& old_ids, std::vector<v1::Song>& songs,
                                     const std::function<bool()>& cancelled) {
  for (int position = 0;; change.has_draft = true) {
    change.songs.clear();
    for (; position < std::ssize(songs) && change.songs.size() < kSongsPerStatement; ++position) {
      change.songs.push_back({position, SongHash(songs[position]), std::move(songs[position])});
    }
    RETURN_IF_ERROR(AssignIds(connection, owner.app, old_ids, change.songs));
    if (cancelled()) return absl::CancelledError("The caller has gone.");
    if (position == std::ssize(songs)) return Publish(connection, owner, change);
    RETURN_IF_ERROR(AddToDraft(connection, owner, change));
  }
}

// Stores a first revision, which shares no rows with an older one.
absl::StatusOr<v1::Deck> StoreDeck(Connection& connection, const Owner& owner,
                                   absl::string_view name,
                                   const std::optional<Revision>& predecessor,
                                   std::vector<v1::Song> songs,
                                   const std::function<bool()>& cancelled) {
  // Each song takes at least a byte.
  const int count = static_cast<int>(songs.size());
  RETURN_IF_ERROR(
      CheckRoom(connection, owner,
                {.decks = predecessor ? 0 : 1, .revisions = 1, .songs = count, .bytes = count}));
  ASSIGN_OR_RETURN(const IdsByHash old_ids, IdsIn(connection, predecessor));
  const int64_t id = NewRevisionId();
  DeckChange change{.name = std::string(name),
                    .replaces = predecessor ? predecessor->id : 0,
                    .revision = {.id = id, .lineage_id = id, .positions = count, .app = owner.app}};
  absl::StatusOr<v1::Deck> deck = StorePieces(connection, owner, change, old_ids, songs, cancelled);
  // In an outage, and if this fails, the collector does it later.
  if (!deck.ok() && count > kSongsPerStatement && !absl::IsUnavailable(deck.status()))
    DiscardDraft(connection, id).IgnoreError();
  return deck;
}

absl::Status TryImport(Connection& connection, const Owner& owner,
                       const v1::ImportDeckRequest& request, const std::function<bool()>& cancelled,
                       v1::ImportDeckResponse& response) {
  absl::StatusOr<std::optional<Revision>> predecessor = std::nullopt;
  if (!request.dry_run() || !request.deck().empty()) {
    predecessor = Predecessor(connection, owner.app, request.deck(), request.replace());
    if (!request.dry_run() || !absl::IsAlreadyExists(predecessor.status()))
      RETURN_IF_ERROR(predecessor.status());
  }
  ASSIGN_OR_RETURN(ImportedPlaylist playlist, ImportPlaylist(request.file(), request.options()));
  for (v1::UndatedSong& undated : *playlist.report.mutable_undated()) {
    undated.mutable_song()->set_song_key(SongKey(SongHash(undated.song())));
  }
  if (!predecessor.ok()) {
    auto& warnings = *playlist.report.mutable_warnings();
    warnings.Add()->set_message(MessageOf(predecessor.status()));
    std::rotate(warnings.pointer_begin(), warnings.pointer_end() - 1, warnings.pointer_end());
    predecessor = std::nullopt;
  }
  RETURN_IF_ERROR(Reconcile(connection, owner.app, request.deck(),
                            request.drop_corrections() ? std::nullopt : *predecessor, playlist));
  *response.mutable_report() = std::move(playlist.report);
  if (request.dry_run()) return absl::OkStatus();
  ASSIGN_OR_RETURN(*response.mutable_deck(),
                   StoreDeck(connection, owner, request.deck(), *predecessor,
                             std::move(playlist.songs), cancelled));
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<v1::Deck> CreateDeck(Connection& connection, const Owner& owner,
                                    absl::string_view name, const std::vector<v1::Song>& songs) {
  v1::Deck deck;
  RETURN_IF_ERROR(RetryRaces([&]() -> absl::Status {
    RETURN_IF_ERROR(Predecessor(connection, owner.app, name, /*replace=*/false).status());
    ASSIGN_OR_RETURN(deck,
                     StoreDeck(connection, owner, name, std::nullopt, songs, [] { return false; }));
    return absl::OkStatus();
  }));
  return deck;
}

absl::StatusOr<v1::ImportDeckResponse> ImportDeck(Connection& connection, const Owner& owner,
                                                  const v1::ImportDeckRequest& request,
                                                  const std::function<bool()>& cancelled) {
  if (request.options().list_undated() && !request.dry_run()) {
    return Refusal(REASON_BAD_IMPORT_OPTION, "Undated songs can be listed only in a dry run.");
  }
  v1::ImportDeckResponse response;
  RETURN_IF_ERROR(
      RetryRaces([&] { return TryImport(connection, owner, request, cancelled, response); }));
  if (response.deck().song_count() >= kSongsPerStatement) {
    // Plans made for a small table would read all of this one, until autovacuum comes round.
    connection.RunScript("ANALYZE (SKIP_LOCKED) deck.songs (lineage_id, position, added_in)")
        .IgnoreError();
  }
  return response;
}

}  // namespace yearworm::deck
