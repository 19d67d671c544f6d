#include "services/deck/postgres/publishing.h"

#include "absl/strings/ascii.h"
#include "absl/strings/str_join.h"
#include "absl/strings/substitute.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/common/server_refusals.h"
#include "services/common/statement_parts.h"
#include "services/common/text/song_names.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/usage.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxLostRaces = 100;

// In all of these, $1 is the app and $2 the deck's key. A statement begins with this part, and so
// locks the app's usage first. The advisory lock also keeps out the replicas of an earlier release,
// which do not check that a revision is still current.
constexpr char kBegin[] = R"(
  WITH turn AS MATERIALIZED (
    SELECT pg_advisory_xact_lock(hashtext('yearworm deck' || $1::text), hashtext($2::text))
  ), used AS MATERIALIZED (
    SELECT decks, revisions, songs, bytes FROM deck.app_usage
    WHERE app = $1 AND EXISTS (TABLE turn) FOR UPDATE
  ), room AS MATERIALIZED (
    SELECT FROM turn WHERE NOT EXISTS (
      SELECT FROM used WHERE decks > $3 OR revisions > $4 OR songs > $5 OR bytes > $6)))";

// What it does depends on `allowed`, which has a row, with a name, if the change goes ahead.
constexpr char kEnd[] = R"(, charged AS (
    UPDATE deck.app_usage
    SET (decks, revisions, songs, bytes) = (decks + $7, revisions + $8, songs + $9, bytes + $10)
    WHERE app = $1 AND EXISTS (TABLE allowed))
  SELECT used.*, (TABLE allowed), (extract(epoch FROM now()) * 1e6)::bigint, )" YEARWORM_VOUCH R"(
  FROM (SELECT) AS always LEFT JOIN used ON true)";

// The other parts go through absl::Substitute(), which turns $$1 into $1.
constexpr char kTouchDraft[] = R"(, allowed AS (
    UPDATE deck.drafts SET touch_time = now() WHERE lineage_id = $0 AND EXISTS (TABLE room)
    RETURNING deck_key))";
constexpr char kHoldDraft[] = R"(, ready AS MATERIALIZED (
    SELECT FROM deck.drafts WHERE lineage_id = $0 AND EXISTS (TABLE room) FOR UPDATE))";
constexpr char kNeedsNoDraft[] = ", ready AS (TABLE room)";
constexpr char kCreate[] = R"(, allowed AS (
    INSERT INTO deck.all_decks (app, name_key, revision_id, name) SELECT $$1, $$2, $0, $1 FROM ready
    ON CONFLICT (app, name_key) DO NOTHING RETURNING name))";
constexpr char kReplace[] = R"(, allowed AS (
    UPDATE deck.all_decks SET revision_id = $0
    WHERE app = $$1 AND name_key = $$2 AND revision_id = $1 AND EXISTS (TABLE ready) RETURNING name))";
constexpr char kDelete[] = R"(, allowed AS (
    DELETE FROM deck.all_decks WHERE app = $1 AND name_key = $2 AND EXISTS (TABLE room)
    RETURNING name))";

// In these, $0 is the lineage and $1 the revision's number.
constexpr char kStoreRevision[] = R"(, stored AS (
    INSERT INTO deck.all_revisions (lineage_id, number, revision_id, positions, gaps, app)
    SELECT $0, $1, $2, $3, $4, $$1 FROM allowed
  ), published AS (DELETE FROM deck.drafts WHERE lineage_id = $0 AND EXISTS (TABLE allowed)))";
constexpr char kRetire[] = R"(, retired_$2 AS (
    UPDATE deck.$2 SET removed_in = $1
    WHERE lineage_id = $0 AND position = ANY ($3) AND $1 < removed_in AND EXISTS (TABLE allowed)))";
constexpr char kAddSongs[] = R"(, added_songs AS (
    INSERT INTO deck.songs
      (lineage_id, added_in, position, year, song_id, fingerprint, tags, search_text, song,
       explicit, clean, doubtful, corrected)
    SELECT $0, $1, position, year, song_id, fingerprint, string_to_array(tags, E'\n'), search, song,
           marks & 1 <> 0, marks & 2 <> 0, marks & 4 <> 0, string_to_array(corrected, ',')
    FROM $2 WHERE EXISTS (TABLE allowed)))";
constexpr char kAddClips[] = R"(, added_clips AS (
    INSERT INTO deck.clips
      (lineage_id, added_in, clip_id, position, file_path, file_content, file_cut, audio)
    SELECT $0, $1, new.* FROM $2 WHERE EXISTS (TABLE allowed)))";

InputRows SongRows(const std::vector<StoredSong>& songs, Usage& added) {
  InputRows rows{{"position", kSqlInt},       {"year", kSqlInt},  {"song_id", kSqlBigint},
                 {"fingerprint", kSqlBigint}, {"tags", kSqlText}, {"search", kSqlText},
                 {"song", kSqlBytea},         {"marks", kSqlInt}, {"corrected", kSqlText}};
  v1::Song bare;
  for (const auto& [position, hash, song] : songs) {
    bare = song;
    bare.clear_song_id();
    bare.clear_song_key();
    bare.clear_clean_lyrics();
    bare.clear_qr_payload();
    bare.clear_qr_payload_is_search();
    const std::string message = bare.SerializeAsString();
    const int marks = (song.explicit_lyrics() ? 1 : 0) | (song.clean_lyrics() ? 2 : 0) |
                      (song.year_doubt().empty() ? 0 : 4);
    rows.Add(position, song.year(), song.song_id(), hash, absl::StrJoin(song.tags(), "\n"),
             absl::StrCat(FoldName(song.title()), "\n", FoldName(song.artist())), message, marks,
             absl::StrJoin(song.corrected_fields(), ","));
    ++added.songs;
    added.bytes += std::ssize(message);
  }
  return rows;
}

InputRows ClipRows(const std::vector<NewClip>& clips, Usage& added) {
  InputRows rows{{"clip_id", kSqlBigint},     {"position", kSqlInt},   {"file_path", kSqlBytea},
                 {"file_content", kSqlBytea}, {"file_cut", kSqlBytea}, {"audio", kSqlBytea}};
  for (const auto& [position, id, clip] : clips) {
    const v1::FileFingerprint& file = clip->source();
    rows.Add(id, position, file.path(), file.content(), file.cut(), clip->audio());
    added.bytes += std::ssize(clip->audio());
  }
  return rows;
}

// One statement, from kBegin to kEnd.
class Write {
 public:
  Write(const Owner& owner, absl::string_view name, const Usage& added)
      : owner_(owner), added_(added) {
    parameters.values = {owner.app, NameKey(name)};
    for (const auto& [decks, revisions, songs, bytes] : {RoomFor(owner.quota, added), added}) {
      for (const int64_t number : {decks, revisions, songs, bytes}) parameters.Add(number, "");
    }
  }

  // The deck, with only its name and its time.
  absl::StatusOr<v1::Deck> Run(Connection& connection) {
    if (!owner_.app.empty()) {
      // The statement can only lock a row that is there.
      RETURN_IF_ERROR(
          connection
              .Query("INSERT INTO deck.app_usage VALUES ($1, 0, 0, 0, 0) ON CONFLICT DO NOTHING",
                     {owner_.app})
              .status());
    }
    ASSIGN_OR_RETURN(const Rows rows, connection.Query((sql + kEnd).c_str(), parameters.values));
    if (rows.IsNull(0, 4)) {
      const Usage used{rows.Int(0, 0), rows.Int(0, 1), rows.Int(0, 2), rows.Int(0, 3)};
      if (!owner_.app.empty()) RETURN_IF_ERROR(CheckQuota(owner_.quota, used, added_));
      return LostRace();
    }
    v1::Deck deck;
    deck.set_name(std::string{rows.Text(0, 4)});
    *deck.mutable_update_time() = ToProto(absl::FromUnixMicros(rows.Int(0, 5)));
    return deck;
  }

  std::string sql = kBegin;
  Parameters parameters;

 private:
  const Owner& owner_;
  const Usage added_;
};

}  // namespace

absl::Status AddToDraft(Connection& connection, const Owner& owner, const DeckChange& change) {
  const int64_t lineage_id = change.revision.lineage_id;
  if (!change.has_draft) {
    RETURN_IF_ERROR(connection
                        .Query("INSERT INTO deck.drafts VALUES ($1, $2, $3)",
                               {absl::StrCat(lineage_id), owner.app, NameKey(change.name)})
                        .status());
  }
  Usage added;
  const InputRows songs = SongRows(change.songs, added);
  Write write(owner, change.name, added);
  const std::string lineage = write.parameters.Add(lineage_id, "bigint");
  const std::string number = write.parameters.Add(change.revision.number, "int");
  write.sql += absl::Substitute(kTouchDraft, lineage);
  write.sql += absl::Substitute(kAddSongs, lineage, number, songs.As("new", write.parameters));
  return write.Run(connection).status();
}

absl::StatusOr<v1::Deck> Publish(Connection& connection, const Owner& owner,
                                 const DeckChange& change) {
  const Revision& revision = change.revision;
  Usage added{.decks = change.replaces == 0 ? 1 : 0, .revisions = 1};
  const InputRows songs = SongRows(change.songs, added);
  const InputRows clips = ClipRows(change.clips, added);
  Write write(owner, change.name, added);
  Parameters& parameters = write.parameters;
  const std::string lineage = parameters.Add(revision.lineage_id, "bigint");
  const std::string number = parameters.Add(revision.number, "int");
  const std::string id = parameters.Add(revision.id, "bigint");
  const std::string positions = parameters.Add(revision.positions, "int");
  const auto list = [&](const std::vector<int>& numbers) {
    return parameters.Add(ArrayOf(kSqlInt, numbers), "int[]");
  };
  const auto add = [&](const char* part, const auto&... more) {
    write.sql += absl::Substitute(part, lineage, number, more...);
  };

  write.sql += change.has_draft ? absl::Substitute(kHoldDraft, lineage) : kNeedsNoDraft;
  write.sql +=
      change.replaces == 0
          ? absl::Substitute(
                kCreate, id,
                parameters.Add(std::string(absl::StripAsciiWhitespace(change.name)), "text"))
          : absl::Substitute(kReplace, id, parameters.Add(change.replaces, "bigint"));
  add(kStoreRevision, id, positions, list(revision.gaps));
  add(kAddSongs, songs.As("new", parameters));
  if (!clips.empty()) add(kAddClips, clips.As("new", parameters));
  if (!change.retired_songs.empty()) add(kRetire, "songs", list(change.retired_songs));
  if (!change.retired_clips.empty()) add(kRetire, "clips", list(change.retired_clips));

  ASSIGN_OR_RETURN(v1::Deck deck, write.Run(connection));
  deck.set_app(owner.app);
  deck.set_revision_id(revision.id);
  deck.set_song_count(revision.song_count());
  return deck;
}

absl::StatusOr<bool> Unpublish(Connection& connection, const std::string& app,
                               absl::string_view name) {
  const Owner owner{app};
  Write write(owner, name, {.decks = -1});
  write.sql += kDelete;
  absl::Status status = write.Run(connection).status();
  if (status.ok() || status == LostRace()) return status.ok();
  return status;
}

absl::Status LostRace() { return absl::AbortedError("Another change came first."); }

absl::Status RetryRaces(const std::function<absl::Status()>& attempt) {
  for (int lost = 0; lost < kMaxLostRaces; ++lost) {
    absl::Status status = attempt();
    // A purge can take a revision away just after it was found to be current.
    if (status != LostRace() && !HasReason(status, REASON_REVISION_NOT_FOUND)) return status;
  }
  return Overloaded();
}

}  // namespace yearworm::deck
