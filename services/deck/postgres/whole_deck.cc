#include "services/deck/postgres/whole_deck.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "api/refusal.h"
#include "services/deck/import/importer.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/reconciling.h"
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

}  // namespace

absl::StatusOr<v1::Deck> StoreDeck(Connection& connection, const Owner& owner,
                                   absl::string_view name, bool replace,
                                   std::vector<v1::Song> songs) {
  ASSIGN_OR_RETURN(const std::optional<Revision> predecessor,
                   Predecessor(connection, owner.app, name, replace));
  Usage added{.decks = predecessor ? 0 : 1};
  // Each song takes at least a byte.
  const int64_t count = std::ssize(songs);
  RETURN_IF_ERROR(CheckRoom(
      connection, owner, {.decks = added.decks, .revisions = 1, .songs = count, .bytes = count}));
  ASSIGN_OR_RETURN(const IdsByHash old_ids, IdsIn(connection, predecessor));
  const int64_t id = NewRevisionId();
  const Revision revision{
      .id = id, .lineage_id = id, .positions = static_cast<int>(count), .app = owner.app};
  for (int first = 0; first < revision.positions; first += kSongsPerStatement) {
    std::vector<StoredSong> batch;
    const int end = std::min(first + kSongsPerStatement, revision.positions);
    for (int position = first; position < end; ++position) {
      batch.push_back({position, SongHash(songs[position]), std::move(songs[position])});
    }
    RETURN_IF_ERROR(AssignIds(connection, owner.app, old_ids, batch));
    ASSIGN_OR_RETURN(const Usage inserted, InsertSongs(connection, revision, batch));
    added += inserted;
  }
  return PublishRevision(connection, owner, name, revision, added);
}

absl::StatusOr<v1::Deck> CreateDeck(Connection& connection, const Owner& owner,
                                    absl::string_view name) {
  v1::Deck deck;
  RETURN_IF_ERROR(ChangeDeck(connection, owner.app, name, [&]() -> absl::Status {
    ASSIGN_OR_RETURN(deck, StoreDeck(connection, owner, name, /*replace=*/false, {}));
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
  absl::Status name;
  if (!request.dry_run() || !request.deck().empty()) {
    name = Predecessor(connection, owner.app, request.deck(), request.replace()).status();
    if (!request.dry_run() || !absl::IsAlreadyExists(name)) RETURN_IF_ERROR(name);
  }
  ASSIGN_OR_RETURN(ImportedPlaylist playlist, ImportPlaylist(request.file(), request.options()));
  v1::ImportDeckResponse response;
  for (v1::UndatedSong& undated : *playlist.report.mutable_undated()) {
    undated.mutable_song()->set_song_key(SongKey(SongHash(undated.song())));
  }
  if (!name.ok()) {
    auto& warnings = *playlist.report.mutable_warnings();
    warnings.Add()->set_message(MessageOf(name));
    std::rotate(warnings.pointer_begin(), warnings.pointer_end() - 1, warnings.pointer_end());
  }
  const auto reconcile = [&]() -> absl::Status {
    std::optional<Revision> replaced;
    if (request.replace() && !request.drop_corrections() && !request.deck().empty()) {
      ASSIGN_OR_RETURN(replaced, Predecessor(connection, owner.app, request.deck(), true));
    }
    RETURN_IF_ERROR(Reconcile(connection, owner.app, request.deck(), replaced, playlist));
    *response.mutable_report() = std::move(playlist.report);
    return absl::OkStatus();
  };
  if (request.dry_run()) {
    RETURN_IF_ERROR(reconcile());
    return response;
  }
  RETURN_IF_ERROR(ChangeDeck(connection, owner.app, request.deck(), [&]() -> absl::Status {
    RETURN_IF_ERROR(reconcile());
    ASSIGN_OR_RETURN(
        *response.mutable_deck(),
        StoreDeck(connection, owner, request.deck(), request.replace(), std::move(playlist.songs)));
    return cancelled() ? absl::CancelledError("The caller has gone.") : absl::OkStatus();
  }));
  if (response.deck().song_count() >= kSongsPerStatement) {
    // Plans made for a small table would read all of this one, until autovacuum comes round.
    connection.RunScript("ANALYZE (SKIP_LOCKED) deck.songs (lineage_id, position, added_in)")
        .IgnoreError();
  }
  return response;
}

}  // namespace yearworm::deck
