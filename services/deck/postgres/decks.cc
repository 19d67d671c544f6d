#include "services/deck/postgres/decks.h"

#include <sodium.h>

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/common/migrations.h"
#include "services/common/paging.h"
#include "services/common/server_refusals.h"
#include "services/deck/song/plain_text.h"
#include "services/deck/song/song.h"

namespace yearworm::deck {

std::vector<absl::string_view> MigrationScripts();

namespace {

constexpr int kMaxDeckNameCharacters = 64;
constexpr size_t kMaxDeckNameBytes = size_t{4} * kMaxDeckNameCharacters;

// The first deck from a name on, or several. That there is none may be news of a deletion, which
// has to be durable too, so the outer join then gives one row of nulls to vouch with.
constexpr char kDecksFrom[] = R"(
  SELECT found.*, )" YEARWORM_VOUCH R"( FROM (SELECT) AS always LEFT JOIN (
    SELECT seen.name_key, name, seen.revision_id, songs, micros, seen.app
    FROM (SELECT DISTINCT ON (name_key) * FROM (
            (SELECT * FROM deck.decks WHERE name_key >= $2 ORDER BY name_key LIMIT $3)
            UNION ALL
            (SELECT * FROM deck.app_decks WHERE app = $1 AND name_key >= $2
             ORDER BY name_key LIMIT $3)) AS either
          ORDER BY name_key, app DESC LIMIT $3) AS seen,
      LATERAL (SELECT positions - cardinality(gaps), (extract(epoch FROM create_time) * 1e6)::bigint
               FROM deck.all_revisions WHERE revision_id = seen.revision_id
               LIMIT 1) AS revision (songs, micros)) AS found ON true
  ORDER BY name_key)";

absl::Status RevisionNotFound() {
  return Refusal(REASON_REVISION_NOT_FOUND, "The deck service has no such revision of a deck.");
}

absl::Status SharedDeck() {
  return Refusal(REASON_ADMIN_ONLY,
                 "That is a shared deck. An app can play it, but reading or changing its songs "
                 "needs the admin token. Import a deck of your own.");
}

v1::Deck DeckAt(const Rows& rows, int row) {
  v1::Deck deck;
  deck.set_name(std::string{rows.Text(row, 1)});
  deck.set_revision_id(rows.Int(row, 2));
  deck.set_song_count(static_cast<int>(rows.Int(row, 3)));
  *deck.mutable_update_time() = ToProto(absl::FromUnixMicros(rows.Int(row, 4)));
  deck.set_app(std::string{rows.Text(row, 5)});
  return deck;
}

}  // namespace

absl::Status MigrateDecks(Connection& connection) {
  return Migrate(connection, "deck", MigrationScripts());
}

std::string TrialWrite() {
  // Random bytes, which PostgreSQL cannot compress. No revision has the id 0.
  return R"(
    INSERT INTO deck.songs
      (lineage_id, position, added_in, year, song_id, fingerprint, tags, search_text, song)
    SELECT 0, pg_backend_pid(), number, 0, 0, 0, '{}', '',
           (SELECT string_agg(uuid_send(gen_random_uuid()), '') FROM generate_series(1, 100))
    FROM generate_series(1, 40) AS number)";
}

absl::Status CheckDeckName(absl::string_view name) {
  int characters = 0;
  bool forbidden = false;
  unsigned char previous = 0;
  for (const unsigned char byte : name) {
    if ((byte & 0xC0) != 0x80) ++characters;
    const bool c1_control = previous == 0xC2 && byte < 0xA0;
    forbidden |= absl::ascii_iscntrl(byte) || c1_control || byte == ',';
    previous = byte;
  }
  if (forbidden || characters > kMaxDeckNameCharacters || NameKey(name).empty()) {
    return Refusal(REASON_BAD_DECK_NAME,
                   "A deck's name has 1 to 64 characters, and no comma or control character.");
  }
  return absl::OkStatus();
}

std::string NameKey(absl::string_view name) {
  return name.size() > kMaxDeckNameBytes ? "" : NormalizeTag(name);
}

absl::StatusOr<v1::Deck> FindDeck(Connection& connection, const std::string& app,
                                  absl::string_view name) {
  const std::string key = NameKey(name);
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kDecksFrom, {app, key, "1"}));
  if (rows.IsNull(0, 0) || rows.Text(0, 0) != key) return DeckNotFound(name);
  return DeckAt(rows, 0);
}

absl::StatusOr<CurrentRevision> FindCurrentRevision(Connection& connection, const std::string& app,
                                                    absl::string_view name) {
  google::protobuf::RepeatedPtrField<v1::DeckOfApp> decks;
  decks.Add()->set_app(app);
  decks[0].set_name(std::string(name));
  ASSIGN_OR_RETURN(const auto found, FindCurrentRevisions(connection, decks));
  if (const std::optional<CurrentRevision>& current = found.front()) return *current;
  return DeckNotFound(name);
}

absl::StatusOr<std::vector<std::optional<CurrentRevision>>> FindCurrentRevisions(
    Connection& connection, const google::protobuf::RepeatedPtrField<v1::DeckOfApp>& decks) {
  constexpr char kCurrent[] = R"(
    SELECT (SELECT revision_id FROM deck.app_decks WHERE app = asker AND name_key = key),
           (SELECT revision_id FROM deck.decks WHERE name_key = key), )" YEARWORM_VOUCH R"(
    FROM unnest($1::text[], $2::text[]) WITH ORDINALITY AS asked (asker, key, place) ORDER BY place)";
  ArrayParameter apps(kSqlText), keys(kSqlText);
  for (const v1::DeckOfApp& deck : decks) {
    apps.Add(deck.app());
    keys.Add(NameKey(deck.name()));
  }
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kCurrent, {apps.Finish(), keys.Finish()}));
  std::vector<std::optional<CurrentRevision>> found(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    const bool shared = rows.IsNull(row, 0);
    if (!shared || !rows.IsNull(row, 1))
      found[row] = {.id = rows.Int(row, shared ? 1 : 0), .shared = shared};
  }
  return found;
}

absl::Status DeckNotFound(absl::string_view name) {
  return CheckDeckName(name).ok()
             ? NoDeckNamed(name)
             : Refusal(REASON_DECK_NOT_FOUND, "There is no deck of that name.");
}

absl::StatusOr<int64_t> OwnRevisionId(Connection& connection, const std::string& app,
                                      absl::string_view name) {
  ASSIGN_OR_RETURN(const CurrentRevision current, FindCurrentRevision(connection, app, name));
  if (current.shared && !app.empty()) return SharedDeck();
  return current.id;
}

absl::StatusOr<Revision> LoadRevision(Connection& connection, int64_t revision_id) {
  ASSIGN_OR_RETURN(std::vector<Revision> revisions, LoadRevisions(connection, {revision_id}));
  return std::move(revisions.front());
}

absl::StatusOr<std::vector<Revision>> LoadRevisions(Connection& connection,
                                                    const std::vector<int64_t>& ids) {
  // That there is none may be news of a purge, so there is always a row to vouch with.
  constexpr char kLoad[] = R"(
    SELECT lineage_id, number, positions, array_to_string(gaps, ','), app,
      EXISTS (SELECT FROM deck.songs WHERE doubtful AND songs.lineage_id = revision.lineage_id
                AND added_in <= number AND number < removed_in), )" YEARWORM_VOUCH R"(
    FROM unnest($1::bigint[]) WITH ORDINALITY AS asked (id, place)
    LEFT JOIN LATERAL (SELECT * FROM deck.all_revisions WHERE revision_id = id LIMIT 1) AS revision
      ON true
    ORDER BY place)";
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kLoad, {ArrayOf(kSqlBigint, ids)}));
  std::vector<Revision> revisions(ids.size());
  for (int row = 0; row < rows.size(); ++row) {
    if (rows.IsNull(row, 0)) return RevisionNotFound();
    revisions[row] = {.id = ids[row],
                      .lineage_id = rows.Int(row, 0),
                      .number = static_cast<int>(rows.Int(row, 1)),
                      .positions = static_cast<int>(rows.Int(row, 2)),
                      .app = std::string{rows.Text(row, 4)},
                      .has_doubts = rows.Bool(row, 5)};
    for (const absl::string_view text : absl::StrSplit(rows.Text(row, 3), ',')) {
      if (int gap = 0; absl::SimpleAtoi(text, &gap)) revisions[row].gaps.push_back(gap);
    }
  }
  return revisions;
}

absl::Status CheckVisible(const Revision& revision, const std::string& app) {
  return revision.app.empty() || revision.app == app ? absl::OkStatus() : RevisionNotFound();
}

absl::Status CheckOwned(const Revision& revision, const std::string& app) {
  RETURN_IF_ERROR(CheckVisible(revision, app));
  return revision.app == app ? absl::OkStatus() : SharedDeck();
}

absl::StatusOr<v1::ListDecksResponse> ListDecks(Connection& connection, const std::string& app,
                                                const v1::ListDecksRequest& request) {
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  std::string first;
  if (!absl::WebSafeBase64Unescape(request.page_token(), &first) || NameKey(first) != first) {
    return BadPageToken();
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kDecksFrom, {app, first, absl::StrCat(size + 1)}));
  v1::ListDecksResponse response;
  if (rows.IsNull(0, 0)) return response;
  for (int row = 0; row < std::min(size, rows.size()); ++row) {
    *response.add_decks() = DeckAt(rows, row);
  }
  if (rows.size() > size) {
    response.set_next_page_token(absl::WebSafeBase64Escape(rows.Text(size, 0)));
  }
  return response;
}

absl::StatusOr<v1::ListDecksResponse> ListDecksOfApps(Connection& connection,
                                                      const v1::ListDecksRequest& request) {
  constexpr char kOfApps[] = R"(
    SELECT name_key, name, revision_id, positions - cardinality(gaps),
           (extract(epoch FROM create_time) * 1e6)::bigint, decks.app, )" YEARWORM_VOUCH R"(
    FROM deck.app_decks AS decks JOIN deck.app_revisions USING (revision_id)
    WHERE (decks.app, name_key) >= ($1, $2) ORDER BY decks.app, name_key LIMIT $3)";
  ASSIGN_OR_RETURN(const int size, PageSize(request.page_size()));
  std::string token;
  if (!absl::WebSafeBase64Unescape(request.page_token(), &token) || !IsUtf8(token) ||
      absl::StrContains(token, '\0')) {
    return BadPageToken();
  }
  const std::pair<std::string, std::string> first = absl::StrSplit(token, ',');
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kOfApps, {first.first, first.second, absl::StrCat(size + 1)}));
  v1::ListDecksResponse response;
  for (int row = 0; row < std::min(size, rows.size()); ++row) {
    *response.add_decks() = DeckAt(rows, row);
  }
  if (rows.size() > size) {
    response.set_next_page_token(
        absl::WebSafeBase64Escape(absl::StrCat(rows.Text(size, 5), ",", rows.Text(size, 0))));
  }
  return response;
}

int64_t NewRevisionId() {
  uint64_t bits = 0;
  randombytes_buf(&bits, sizeof bits);
  // Never 0, and exact as a JavaScript number.
  return static_cast<int64_t>(bits >> 12) + 1;
}

}  // namespace yearworm::deck
