#include "services/deck/postgres/clips.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxClipBytes = size_t{2} << 20;
constexpr size_t kMaxFingerprintBytes = 32;
// Deleting a clip means deleting hundreds of pieces. This keeps a statement far from its time
// limit.
constexpr int kClipsPerDelete = 50;

absl::Status BadClip(absl::string_view message) { return Refusal(REASON_BAD_CLIP, message); }

}  // namespace

absl::Status CheckFingerprint(const v1::FileFingerprint& fingerprint) {
  if (std::max({fingerprint.path().size(), fingerprint.content().size(),
                fingerprint.cut().size()}) > kMaxFingerprintBytes) {
    return BadClip("Each part of a file's fingerprint has at most 32 bytes.");
  }
  return absl::OkStatus();
}

absl::Status CheckClip(const v1::Clip& clip) {
  const std::string& audio = clip.audio();
  if (audio.size() > kMaxClipBytes) return BadClip("A clip has at most 2 MiB. Cut it shorter.");
  if (audio.size() < 8 || audio.compare(4, 4, "ftyp") != 0) {
    return BadClip("A clip must be AAC audio in an MP4 file, which every browser plays.");
  }
  return CheckFingerprint(clip.source());
}

absl::StatusOr<Usage> InsertClip(Connection& connection, const Revision& revision, int position,
                                 int64_t clip_id, const v1::Clip& clip) {
  constexpr char kInsert[] = R"(
    INSERT INTO deck.clips
      (clip_id, lineage_id, position, added_in, file_path, file_content, file_cut, audio)
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8))";
  const v1::FileFingerprint& file = clip.source();
  const std::vector<Parameter> values = {
      absl::StrCat(clip_id),       absl::StrCat(revision.lineage_id),
      absl::StrCat(position),      absl::StrCat(revision.number),
      BytesParameter(file.path()), BytesParameter(file.content()),
      BytesParameter(file.cut()),  BytesParameter(clip.audio())};
  RETURN_IF_ERROR(connection.Query(kInsert, values).status());
  return Usage{.bytes = std::ssize(clip.audio())};
}

absl::Status RetireClips(Connection& connection, const Revision& revision,
                         const std::vector<int>& positions) {
  if (positions.empty()) return absl::OkStatus();
  constexpr char kRetire[] = R"(
    UPDATE deck.clips SET removed_in = $2
    WHERE lineage_id = $1 AND position = ANY($3::integer[]) AND $2 < removed_in)";
  return connection
      .Query(kRetire, {absl::StrCat(revision.lineage_id), absl::StrCat(revision.number),
                       ArrayOf(kSqlInt, positions)})
      .status();
}

absl::StatusOr<Usage> SweepClips(Connection& connection, int64_t lineage_id, int64_t first,
                                 int64_t end) {
  // The same test as for songs, in removal.cc.
  constexpr char kSweep[] = R"(
    WITH kept AS MATERIALIZED (
      SELECT ARRAY(SELECT number FROM deck.all_revisions WHERE lineage_id = $1 ORDER BY number)),
    gone AS (
      DELETE FROM deck.clips WHERE clip_id = ANY(ARRAY(
        SELECT clip_id FROM deck.clips
        WHERE lineage_id = $1 AND position >= $2 AND position < $3
          AND width_bucket(added_in - 1, (TABLE kept)) = width_bucket(removed_in - 1, (TABLE kept))
        LIMIT $4))
      RETURNING length(audio) AS bytes)
    SELECT count(*), coalesce(sum(bytes), 0) FROM gone)";
  Usage freed;
  while (true) {
    ASSIGN_OR_RETURN(const Rows rows,
                     connection.Query(kSweep, {absl::StrCat(lineage_id), absl::StrCat(first),
                                               absl::StrCat(end), absl::StrCat(kClipsPerDelete)}));
    freed.bytes += rows.Int(0, 1);
    if (rows.Int(0, 0) < kClipsPerDelete) return freed;
  }
}

absl::StatusOr<ClipsOfFile> FindClipsOfFile(Connection& connection, const Revision& revision,
                                            const v1::FileFingerprint& file) {
  // Adding 0 keeps the planner from reading the whole lineage. Of several clips, the newest counts.
  constexpr char kFind[] = R"(
    WITH found AS (
      SELECT position, added_in, file_path, file_content, file_cut FROM deck.clips
      WHERE (file_path = nullif($3::bytea, '') OR file_content = nullif($4::bytea, ''))
        AND lineage_id + 0 = $1 AND added_in <= $2 AND $2 < removed_in)
    SELECT content.position, content.file_cut = $5, path.position FROM (SELECT) AS always
    LEFT JOIN (SELECT * FROM found WHERE file_content = nullif($4, '')
               ORDER BY added_in DESC LIMIT 1) AS content ON true
    LEFT JOIN (SELECT * FROM found WHERE file_path = nullif($3, '')
               ORDER BY added_in DESC LIMIT 1) AS path ON true)";
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kFind, {absl::StrCat(revision.lineage_id), absl::StrCat(revision.number),
                               BytesParameter(file.path()), BytesParameter(file.content()),
                               BytesParameter(file.cut())}));
  ClipsOfFile clips;
  if (!rows.IsNull(0, 0)) {
    clips.same_content = static_cast<int>(rows.Int(0, 0));
    clips.same_cut = rows.Bool(0, 1);
  }
  if (!rows.IsNull(0, 2)) clips.same_path = static_cast<int>(rows.Int(0, 2));
  return clips;
}

absl::StatusOr<std::optional<std::string>> LoadClipAudio(Connection& connection, int64_t clip_id) {
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query("SELECT audio FROM deck.clips WHERE clip_id = $1", {absl::StrCat(clip_id)}));
  if (rows.empty()) return std::nullopt;
  return rows.Bytes(0, 0);
}

absl::StatusOr<bool> HasAnyClip(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query("SELECT 1 FROM deck.clips LIMIT 1"));
  return !rows.empty();
}

absl::StatusOr<std::string> LoadClipKey(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query("SELECT key FROM deck.clip_key WHERE length(key) = 32"));
  if (rows.empty()) return absl::DataLossError("The table deck.clip_key has no key of 32 bytes.");
  return rows.Bytes(0, 0);
}

}  // namespace yearworm::deck
