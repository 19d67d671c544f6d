// The files that a folder or an M3U playlist holds.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_FILE_LIST_H_
#define YEARWORM_CLIENT_DECK_MUSIC_FILE_LIST_H_

#include <filesystem>
#include <string>

#include "absl/status/status.h"
#include "client/deck/music/track.h"

namespace yearworm::client {

inline constexpr char kCueAlbum[] =
    "It is a whole album in one file, with a CUE sheet, which is not read. Split it into songs "
    "first, with a program such as shnsplit or Flacon.";

// Whether `source` is a folder, an M3U playlist or one audio file on this computer.
bool IsMusicSource(const std::string& source);

// Refuses the name of an encoding that is unknown. It may be empty.
absl::Status CheckEncoding(const std::string& encoding);

// `bytes` if they are UTF-8, and otherwise what they say in `encoding`, or in Windows-1252 if that
// is empty.
std::string Utf8OrElse(absl::string_view bytes, const std::string& encoding);

// Calls `visit` for each file of such a source, until that fails. A folder is read to any depth, in
// the order of the disk, and its names are not kept. `encoding` is a playlist's, or empty.
absl::Status ForEachFile(const std::filesystem::path& source, const std::string& encoding,
                         const VisitTrack& visit);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_FILE_LIST_H_
