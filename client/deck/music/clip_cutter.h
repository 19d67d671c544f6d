// Cuts clips from audio files, with ffmpeg.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_CLIP_CUTTER_H_
#define YEARWORM_CLIENT_DECK_MUSIC_CLIP_CUTTER_H_

#include <filesystem>
#include <optional>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"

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

// Gives AAC in an MP4 file that has no tags, at the loudness of every other clip. `whole` is the
// length of the file's song. Fails with a sentence for the report. Thread-safe.
absl::StatusOr<std::string> CutClip(const std::filesystem::path& file, absl::Duration whole,
                                    const Cut& cut);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_CLIP_CUTTER_H_
