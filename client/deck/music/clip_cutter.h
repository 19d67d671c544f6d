// Cuts clips from audio files, with ffmpeg.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_CLIP_CUTTER_H_
#define YEARWORM_CLIENT_DECK_MUSIC_CLIP_CUTTER_H_

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/launcher/files.h"

namespace yearworm::client {

struct Cut {
  // For `FileFingerprint.cut`.
  std::string Fingerprint() const;

  absl::Duration length = absl::Seconds(30);
  // Unset: past the intro.
  std::optional<absl::Duration> start;
};

// Fails with FFMPEG_MISSING, and says how to install it.
absl::Status CheckFfmpeg();

struct Recording {
  File file;
  absl::Duration length;
};

// Gives AAC in an MP4 file that has no tags, at the loudness of every other clip, or else a
// sentence for the report. Starting ffmpeg takes as long as cutting a clip, so it cuts all of
// these together. Thread-safe.
std::vector<absl::StatusOr<std::string>> CutClips(std::span<const Recording> recordings,
                                                  const Cut& cut);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_CLIP_CUTTER_H_
