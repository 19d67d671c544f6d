#include "services/deck/postgres/clips.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxClipBytes = size_t{2} << 20;
constexpr size_t kMaxFingerprintBytes = 32;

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

absl::StatusOr<std::vector<ClipsOfFile>> FindClipsOfFiles(
    Connection& connection, const Revision& revision,
    const google::protobuf::RepeatedPtrField<v1::AudioFile>& files) {
  // Adding 0 keeps the planner from reading the whole lineage. Of several clips, the newest counts.
  constexpr char kFind[] = R"(
    SELECT same_content.position, same_content.file_cut = cut, same_path.position
    FROM unnest($3::bytea[], $4::bytea[], $5::bytea[]) WITH ORDINALITY AS file (path, content, cut, place)
    LEFT JOIN LATERAL (
      SELECT position, file_cut FROM deck.clips WHERE file_content = nullif(content, '')
        AND lineage_id + 0 = $1 AND added_in <= $2 AND $2 < removed_in
      ORDER BY added_in DESC LIMIT 1) AS same_content ON true
    LEFT JOIN LATERAL (
      SELECT position FROM deck.clips WHERE file_path = nullif(path, '')
        AND lineage_id + 0 = $1 AND added_in <= $2 AND $2 < removed_in
      ORDER BY added_in DESC LIMIT 1) AS same_path ON true
    ORDER BY place)";
  ArrayParameter paths(kSqlBytea), contents(kSqlBytea), cuts(kSqlBytea);
  for (const v1::AudioFile& file : files) {
    paths.Add(file.fingerprint().path());
    contents.Add(file.fingerprint().content());
    cuts.Add(file.fingerprint().cut());
  }
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query(kFind, {absl::StrCat(revision.lineage_id), absl::StrCat(revision.number),
                               paths.Finish(), contents.Finish(), cuts.Finish()}));
  std::vector<ClipsOfFile> clips(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    if (!rows.IsNull(row, 0)) {
      clips[row].same_content = static_cast<int>(rows.Int(row, 0));
      clips[row].same_cut = rows.Bool(row, 1);
    }
    if (!rows.IsNull(row, 2)) clips[row].same_path = static_cast<int>(rows.Int(row, 2));
  }
  return clips;
}

absl::StatusOr<std::optional<pages::Audio>> LoadClipAudio(Connection& connection, int64_t clip_id,
                                                          const pages::AudioRequest& request) {
  // The column is not compressed, so PostgreSQL reads only the pieces that hold those bytes.
  constexpr char kLoad[] = R"(
    SELECT length(audio), first, substring(audio FROM first + 1 FOR $3::int)
    FROM deck.clips, LATERAL (
      SELECT CASE WHEN $2::int < 0 THEN greatest(0, length(audio) + $2) ELSE $2 END) AS wanted (first)
    WHERE clip_id = $1)";
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kLoad, {absl::StrCat(clip_id), absl::StrCat(request.first()),
                                            absl::StrCat(request.count())}));
  if (rows.empty()) return std::nullopt;
  pages::Audio audio;
  audio.set_size(static_cast<int>(rows.Int(0, 0)));
  audio.set_first(static_cast<int>(rows.Int(0, 1)));
  audio.set_bytes(rows.Bytes(0, 2));
  return audio;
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
