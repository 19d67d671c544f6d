// Reads a song from an audio file's tags, with TagLib.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_TAGS_H_
#define YEARWORM_CLIENT_DECK_MUSIC_TAGS_H_

#include <filesystem>
#include <string>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "client/deck/music/track.h"

namespace yearworm::client {

// Fails, with what to do about it, if this program was built without TagLib.
absl::Status CheckTagLib();

// Old tags do not say their encoding. Those that are not UTF-8 are read in this one, or as
// Windows-1252 if it is empty. Call it before any thread reads tags.
void SetEncodingOfOldTags(const std::string& encoding);

// Thread-safe. Fails with a sentence for the report if the file is damaged, or has no title or no
// artist.
absl::StatusOr<TaggedFile> ReadTags(const std::filesystem::path& path);

// How long an MP4 file plays. Zero if it cannot be read.
absl::Duration LengthOfClip(const std::string& clip);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_TAGS_H_
