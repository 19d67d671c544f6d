// Compares audio files that a client has read with what a deck holds.
#ifndef YEARWORM_SERVICES_DECK_CLIPS_AUDIO_FILES_H_
#define YEARWORM_SERVICES_DECK_CLIPS_AUDIO_FILES_H_

#include <string>

#include "absl/status/statusor.h"
#include "services/common/database.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::deck {

// Refuses with BAD_CLIP, or as OwnRevisionId() does.
absl::StatusOr<v1::CheckAudioFilesResponse> CheckAudioFiles(
    Connection& connection, const std::string& app, const v1::CheckAudioFilesRequest& request);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_CLIPS_AUDIO_FILES_H_
