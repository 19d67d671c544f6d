// The clips of songs in PostgreSQL. Any function can fail as Connection::Query does.
#ifndef YEARWORM_SERVICES_DECK_POSTGRES_CLIPS_H_
#define YEARWORM_SERVICES_DECK_POSTGRES_CLIPS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "services/deck/clips/audio.pb.h"
#include "services/deck/revision.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Both refuse with BAD_CLIP. No audio is decoded: it only has to begin like an MP4 file.
absl::Status CheckFingerprint(const v1::FileFingerprint& fingerprint);
absl::Status CheckClip(const v1::Clip& clip);

// The positions of the songs whose clips were cut from a file like a given one.
struct ClipsOfFile {
  std::optional<int> same_content;
  bool same_cut = false;
  std::optional<int> same_path;
};
// One for each file, in order.
absl::StatusOr<std::vector<ClipsOfFile>> FindClipsOfFiles(
    Connection& connection, const Revision& revision,
    const google::protobuf::RepeatedPtrField<v1::AudioFile>& files);

// Reads only the bytes that `request` asks for. Nothing if the clip has been deleted.
absl::StatusOr<std::optional<pages::Audio>> LoadClipAudio(Connection& connection, int64_t clip_id,
                                                          const pages::AudioRequest& request);

absl::StatusOr<bool> HasAnyClip(Connection& connection);

// 32 secret bytes, the same for every replica.
absl::StatusOr<std::string> LoadClipKey(Connection& connection);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_POSTGRES_CLIPS_H_
