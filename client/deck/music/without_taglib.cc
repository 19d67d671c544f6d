// Stands in for tags.cc in a build that has no TagLib.

#include "api/refusal.h"
#include "client/deck/music/tags.h"

namespace yearworm::client {

absl::Status CheckTagLib() {
  return Refusal(absl::StatusCode::kFailedPrecondition, "TAGLIB_MISSING",
                 "This yearworm was built without TagLib, which reads the tags of music files. "
                 "Install it (libtag1-dev, or conda-forge's taglib), delete the build folder, and "
                 "build again. Playlists and packs need no TagLib.");
}

void SetEncodingOfOldTags(const std::string& /*encoding*/) {}

absl::StatusOr<TaggedFile> ReadTags(const std::filesystem::path& /*path*/) { return CheckTagLib(); }

absl::Duration LengthOfClip(const std::string& /*clip*/) { return absl::ZeroDuration(); }

}  // namespace yearworm::client
