// Reads a song from an audio file's tags, with TagLib.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_TAGS_H_
#define YEARWORM_CLIENT_DECK_MUSIC_TAGS_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::client {

struct TaggedFile {
  // Its song has year 0 if the tags give none. Its fingerprint has no `cut`.
  deck::v1::AudioFile audio;
  absl::Duration length;
};

// Fails, with what to do about it, if this program was built without TagLib.
absl::Status CheckTagLib();

// Fails with a sentence for the report if the file is damaged, or has no title or no artist.
absl::StatusOr<TaggedFile> ReadTags(const std::filesystem::path& path);

// How long an MP4 file plays. Zero if it cannot be read.
absl::Duration LengthOfClip(const std::string& clip);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_TAGS_H_
