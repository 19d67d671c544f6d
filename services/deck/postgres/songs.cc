#include "services/deck/postgres/songs.h"

#include <algorithm>
#include <climits>
#include <numeric>
#include <string>
#include <utility>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "services/common/paging.h"
#include "services/common/text/song_names.h"
#include "services/deck/import/export_csv.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {
namespace {

// Large decks are read in slices, which keeps each statement far from its time limit.
constexpr int kPositionsPerSlice = 50'000;
// With one more song, still below the 4 MiB that gRPC clients accept.
constexpr size_t kMaxPageBytes = size_t{1} << 20;
constexpr size_t kMaxQueryBytes = 1000;
constexpr int kExportPageSize = 1000;
// Far beyond what the sequence reaches. Twice this is still exact as a JavaScript number.
constexpr int64_t kFirstAppSongId = int64_t{1} << 51;

// For a statement that takes the lineage as $1 and the revision's number as $2.
absl::StatusOr<Rows> QueryRevision(Connection& connection, const char* sql,
                                   const Revision& revision, std::vector<Parameter> parameters) {
  parameters.insert(parameters.begin(),
                    {absl::StrCat(revision.lineage_id), absl::StrCat(revision.number)});
  return connection.Query(sql, parameters);
}

absl::Status Damaged() {
  return Refusal(REASON_DECK_DAMAGED,
                 "A song of this deck is missing from the database, or cannot be read.");
}

// Why songs of these revisions are missing: one has been removed since it was loaded, or else is
// damaged.
absl::Status SongsMissing(Connection& connection, const std::vector<int64_t>& revision_ids) {
  RETURN_IF_ERROR(LoadRevisions(connection, revision_ids).status());
  return Damaged();
}

// The rows have the position, the hash, the id, the song, and whether that is clean.
absl::StatusOr<std::vector<StoredSong>> SongsIn(const absl::StatusOr<Rows>& result) {
  RETURN_IF_ERROR(result.status());
  const Rows& rows = *result;
  std::vector<StoredSong> songs(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    StoredSong& stored = songs[row];
    stored.position = static_cast<int>(rows.Int(row, 0));
    stored.hash = rows.Int(row, 1);
    if (!stored.song.ParseFromString(rows.Bytes(row, 3))) return Damaged();
    stored.song.set_song_id(rows.Int(row, 2));
    stored.song.set_song_key(SongKey(stored.hash));
    stored.song.set_clean_lyrics(rows.Bool(row, 4));
    SetQrPayload(stored.song);
  }
  return songs;
}

void AddEntry(const Rows& rows, int row, Catalogue& catalogue) {
  for (const absl::string_view tag : absl::StrSplit(rows.Text(row, 3), '\n', absl::SkipEmpty())) {
    catalogue.tagged[tag].push_back(static_cast<int>(catalogue.entries.size()));
  }
  catalogue.entries.push_back({.hash = rows.Int(row, 0),
                               .position = static_cast<int>(rows.Int(row, 1)),
                               .year = static_cast<int>(rows.Int(row, 2)),
                               .song_id = rows.Int(row, 4),
                               .explicit_lyrics = rows.Bool(row, 5),
                               .clean_lyrics = rows.Bool(row, 6),
                               .weight = rows.Bool(row, 8)   ? YearClaim::kCorrected
                                         : rows.Bool(row, 7) ? YearClaim::kDoubtful
                                                             : YearClaim::kPlain});
}

absl::StatusOr<std::vector<std::string>> SearchWords(absl::string_view query) {
  if (query.size() > kMaxQueryBytes) {
    return Refusal(REASON_BAD_FILTER, "A search has at most 1,000 bytes.");
  }
  std::vector<std::string> words;
  for (const absl::string_view word : absl::StrSplit(query, ' ', absl::SkipWhitespace())) {
    words.push_back(FoldName(word));
  }
  // Folding takes a leading "The" and loose punctuation out of the names that are searched.
  const std::string whole = FoldName(query);
  if (words.size() > 1) {
    std::erase_if(words, [&](const std::string& word) {
      return word == "the" || whole.find(word) == std::string::npos;
    });
    if (words.empty()) words.push_back(whole);
  }
  return words;
}

struct Cursor {
  int64_t revision_id = 0;
  int position = 0;
};

absl::StatusOr<Cursor> ReadCursor(Connection& connection, const std::string& app,
                                  const v1::ListSongsRequest& request) {
  Cursor cursor;
  if (request.page_token().empty()) {
    ASSIGN_OR_RETURN(cursor.revision_id, OwnRevisionId(connection, app, request.deck()));
    return cursor;
  }
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(request.page_token(), absl::MaxSplits('-', 1));
  if (!absl::SimpleAtoi(parts.first, &cursor.revision_id) ||
      !absl::SimpleAtoi(parts.second, &cursor.position) || cursor.position < 0) {
    return BadPageToken();
  }
  return cursor;
}

// Up to `count` songs from the position `first` on, but only one more than fill a page's bytes.
// Reads ever wider slices, since without an upper bound PostgreSQL may sort the rest of the deck
// for every page.
absl::StatusOr<std::vector<StoredSong>> Search(Connection& connection, const Revision& revision,
                                               const Filter& filter,
                                               const std::vector<std::string>& words,
                                               bool only_held_back, const std::string& hash,
                                               int first, size_t count) {
  constexpr char kSlice[] = R"(
    SELECT position, fingerprint, song_id, song, clean FROM (
      SELECT position, fingerprint, song_id, song, clean,
             sum(length(song)) OVER (ORDER BY position ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING)
      FROM deck.songs
      WHERE lineage_id = $1 AND added_in <= $2 AND $2 < removed_in
        AND position >= $3 AND position < $4
        AND year BETWEEN $5 AND $6 AND (cardinality($7::text[]) = 0 OR tags && $7::text[])
        AND (clean OR NOT $11) AND (doubtful OR NOT $12)
        AND coalesce(fingerprint = nullif($13, '')::bigint, true)
        AND NOT EXISTS (SELECT FROM unnest($8::text[]) AS word WHERE strpos(search_text, word) = 0)
      ORDER BY position LIMIT $9) AS slice (position, fingerprint, song_id, song, clean, bytes)
    WHERE coalesce(bytes, 0) <= $10 ORDER BY position)";
  std::vector<StoredSong> songs;
  size_t bytes_before_last = 0;
  int width = static_cast<int>(count);
  while (first < revision.positions && songs.size() < count && bytes_before_last <= kMaxPageBytes) {
    ASSIGN_OR_RETURN(
        std::vector<StoredSong> slice,
        SongsIn(QueryRevision(
            connection, kSlice, revision,
            {absl::StrCat(first), absl::StrCat(first + width), absl::StrCat(filter.min_year),
             absl::StrCat(filter.max_year), ArrayOf(kSqlText, filter.tags),
             ArrayOf(kSqlText, words), absl::StrCat(count - songs.size()),
             absl::StrCat(kMaxPageBytes), filter.exclude_explicit ? "true" : "false",
             only_held_back ? "true" : "false", hash})));
    for (StoredSong& stored : slice) {
      if (!songs.empty()) bytes_before_last += songs.back().song.ByteSizeLong();
      songs.push_back(std::move(stored));
    }
    first += width;
    width = std::min(4 * width, kPositionsPerSlice);
  }
  return songs;
}

}  // namespace

absl::StatusOr<std::vector<StoredSong>> SongsAt(Connection& connection,
                                                const std::vector<SongPlace>& places) {
  // The lateral join leaves the planner no choice but a probe of the key for each song.
  // A restore can lose a cached revision, and the deck's next edit then takes the same number. Only
  // the id tells the two apart.
  constexpr char kAt[] = R"(
    SELECT found.*
    FROM unnest($1::bigint[], $2::bigint[], $3::int[], $4::int[]) WITH ORDINALITY
      AS wanted (id, lineage, number, position, place), LATERAL (
      SELECT position, fingerprint, song_id, song, clean FROM deck.songs
      WHERE lineage_id = lineage AND position = wanted.position AND added_in <= wanted.number
        AND EXISTS (SELECT FROM deck.all_revisions WHERE revision_id = id)
      ORDER BY added_in DESC LIMIT 1) AS found
    ORDER BY place)";
  std::vector<int64_t> ids;
  ArrayParameter lineages(kSqlBigint), numbers(kSqlInt), positions(kSqlInt);
  for (const auto& [revision, position] : places) {
    ids.push_back(revision->id);
    lineages.Add(revision->lineage_id);
    numbers.Add(revision->number);
    positions.Add(position);
  }
  ASSIGN_OR_RETURN(std::vector<StoredSong> songs,
                   SongsIn(connection.Query(kAt, {ArrayOf(kSqlBigint, ids), lineages.Finish(),
                                                  numbers.Finish(), positions.Finish()})));
  if (songs.size() == places.size()) return songs;
  return SongsMissing(connection, ids);
}

absl::StatusOr<std::vector<StoredSong>> SongsWithIds(Connection& connection,
                                                     const Revision& revision,
                                                     absl::Span<const int64_t> song_ids) {
  // Adding 0 keeps the planner from reading the whole lineage through the primary key.
  constexpr char kWithIds[] = R"(
    SELECT position, fingerprint, song_id, song, clean FROM deck.songs
    WHERE song_id = ANY($3::bigint[]) AND lineage_id + 0 = $1
      AND added_in <= $2 AND $2 < removed_in)";
  return SongsIn(QueryRevision(connection, kWithIds, revision, {ArrayOf(kSqlBigint, song_ids)}));
}

absl::StatusOr<std::vector<StoredSong>> CorrectedSongs(Connection& connection,
                                                       const Revision& revision) {
  constexpr char kCorrected[] = R"(
    SELECT position, fingerprint, song_id, song, clean FROM deck.songs
    WHERE lineage_id = $1 AND corrected <> '{}' AND added_in <= $2 AND $2 < removed_in)";
  return SongsIn(QueryRevision(connection, kCorrected, revision, {}));
}

absl::StatusOr<std::optional<v1::Song>> LatestSongWithId(Connection& connection, int64_t song_id) {
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query("SELECT song FROM deck.songs WHERE song_id = $1 "
                                    "ORDER BY removed_in DESC LIMIT 1",
                                    {absl::StrCat(song_id)}));
  if (rows.empty()) return std::nullopt;
  v1::Song song;
  if (!song.ParseFromString(rows.Bytes(0, 0))) return Damaged();
  SetQrPayload(song);
  return song;
}

absl::StatusOr<absl::flat_hash_map<int64_t, int>> PositionsByHash(
    Connection& connection, const Revision& revision, const std::vector<int64_t>& hashes) {
  constexpr char kWithHashes[] = R"(
    SELECT fingerprint, position FROM deck.songs
    WHERE fingerprint = ANY($3::bigint[]) AND lineage_id + 0 = $1
      AND added_in <= $2 AND $2 < removed_in)";
  ASSIGN_OR_RETURN(const Rows rows,
                   QueryRevision(connection, kWithHashes, revision, {ArrayOf(kSqlBigint, hashes)}));
  absl::flat_hash_map<int64_t, int> positions;
  for (int row = 0; row < rows.size(); ++row) {
    positions[rows.Int(row, 0)] = static_cast<int>(rows.Int(row, 1));
  }
  return positions;
}

std::vector<Parameter> SliceWalk::Next() {
  ArrayParameter indexes(kSqlInt), ids(kSqlBigint), lineages(kSqlBigint), numbers(kSqlInt),
      firsts(kSqlInt);
  for (int positions = 0; !done() && positions < slice_;) {
    const Revision& revision = revisions_[next_];
    const int end = std::min(revision.positions, most_);
    indexes.Add(static_cast<int64_t>(next_));
    ids.Add(revision.id);
    lineages.Add(revision.lineage_id);
    numbers.Add(revision.number);
    firsts.Add(first_);
    positions += std::min(slice_, end - first_);
    first_ += slice_;
    if (first_ < end) continue;
    first_ = 0;
    ++next_;
  }
  return {indexes.Finish(), ids.Finish(),    lineages.Finish(),
          numbers.Finish(), firsts.Finish(), absl::StrCat(slice_)};
}

absl::StatusOr<Catalogue> LoadCatalogue(Connection& connection, const Revision& revision) {
  ASSIGN_OR_RETURN(std::vector<Catalogue> catalogues, LoadCatalogues(connection, {revision}));
  return std::move(catalogues.front());
}

absl::StatusOr<std::vector<Catalogue>> LoadCatalogues(Connection& connection,
                                                      const std::vector<Revision>& revisions) {
  constexpr char kSlices[] = R"(
    SELECT songs.*, slice.catalogue
    FROM unnest($1::int[], $2::bigint[], $3::bigint[], $4::int[], $5::int[]) WITH ORDINALITY
      AS slice (catalogue, id, lineage, number, first, place), LATERAL (
      SELECT fingerprint, position, year, array_to_string(tags, E'\n'), song_id, explicit, clean,
             doubtful, 'year' = ANY (corrected)
      FROM deck.songs
      WHERE lineage_id = lineage AND added_in <= number AND number < removed_in
        AND position >= first AND position < first + $6
        AND EXISTS (SELECT FROM deck.all_revisions WHERE revision_id = id) OFFSET 0) AS songs
    ORDER BY place, position)";
  std::vector<Catalogue> catalogues(revisions.size());
  for (size_t i = 0; i < revisions.size(); ++i)
    catalogues[i].entries.reserve(revisions[i].song_count());
  for (SliceWalk walk(revisions, kPositionsPerSlice, INT_MAX); !walk.done();) {
    ASSIGN_OR_RETURN(const Rows rows, connection.Query(kSlices, walk.Next()));
    for (int row = 0; row < rows.size(); ++row) AddEntry(rows, row, catalogues[rows.Int(row, 9)]);
  }
  for (size_t i = 0; i < revisions.size(); ++i) {
    if (std::ssize(catalogues[i].entries) != revisions[i].song_count())
      return SongsMissing(connection, {revisions[i].id});
  }
  return catalogues;
}

absl::StatusOr<v1::ListSongsResponse> ListSongs(Connection& connection, const std::string& app,
                                                const v1::ListSongsRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  ASSIGN_OR_RETURN(const Filter filter, Filter::From(request.filter()));
  ASSIGN_OR_RETURN(const std::vector<std::string> words, SearchWords(request.query()));
  std::string hash;
  if (!request.song_key().empty()) {
    uint64_t bits = 0;
    if (!absl::SimpleHexAtoi(request.song_key(), &bits)) {
      return Refusal(REASON_BAD_FILTER, "A song's key is 16 hexadecimal digits, as a card has it.");
    }
    hash = absl::StrCat(static_cast<int64_t>(bits));
  }
  ASSIGN_OR_RETURN(const Cursor cursor, ReadCursor(connection, app, request));
  ASSIGN_OR_RETURN(const Revision revision, LoadRevision(connection, cursor.revision_id));
  RETURN_IF_ERROR(CheckOwned(revision, app));
  ASSIGN_OR_RETURN(std::vector<StoredSong> songs,
                   Search(connection, revision, filter, words, request.only_held_back(), hash,
                          cursor.position, size + 1));
  // A page that a purge has cut short must not pass for the end of the deck.
  RETURN_IF_ERROR(LoadRevision(connection, revision.id).status());
  v1::ListSongsResponse response;
  response.set_revision_id(revision.id);
  size_t bytes = 0;
  for (StoredSong& stored : songs) {
    if (response.songs_size() == size || bytes > kMaxPageBytes) {
      response.set_next_page_token(absl::StrCat(revision.id, "-", stored.position));
      break;
    }
    bytes += stored.song.ByteSizeLong();
    *response.add_songs() = std::move(stored.song);
  }
  return response;
}

absl::StatusOr<v1::ExportDeckResponse> ExportDeck(Connection& connection, const std::string& app,
                                                  const v1::ExportDeckRequest& request) {
  v1::ListSongsRequest list;
  list.set_deck(request.deck());
  list.set_page_size(kExportPageSize);
  list.set_page_token(request.page_token());
  ASSIGN_OR_RETURN(const v1::ListSongsResponse page, ListSongs(connection, app, list));
  v1::ExportDeckResponse response;
  if (request.page_token().empty()) response.set_csv(ExportCsvHeader());
  for (const v1::Song& song : page.songs()) response.mutable_csv()->append(ExportCsvLine(song));
  response.set_next_page_token(page.next_page_token());
  return response;
}

absl::StatusOr<std::vector<int64_t>> NewSongIds(Connection& connection, const std::string& app,
                                                size_t count) {
  std::vector<int64_t> ids(count);
  if (!app.empty()) {
    // From a random start, since the gaps in a shared sequence would show what others import.
    std::iota(ids.begin(), ids.end(), kFirstAppSongId + NewRevisionId() % kFirstAppSongId);
    return ids;
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query("SELECT nextval('deck.song_ids') FROM generate_series(1, $1)",
                                    {absl::StrCat(count)}));
  for (int row = 0; row < rows.size(); ++row) ids[row] = rows.Int(row, 0);
  return ids;
}

}  // namespace yearworm::deck
