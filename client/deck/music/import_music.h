// `yearworm deck import`, when its source is a folder of music, an M3U playlist or a music server.
#ifndef YEARWORM_CLIENT_DECK_MUSIC_IMPORT_MUSIC_H_
#define YEARWORM_CLIENT_DECK_MUSIC_IMPORT_MUSIC_H_

#include <vector>

#include "absl/status/status.h"
#include "client/cli/command.h"

namespace yearworm::client {

// The flags that only such a source takes.
std::vector<Parameter> MusicParameters();

absl::Status ImportMusic(const Arguments& arguments, Environment& environment);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_MUSIC_IMPORT_MUSIC_H_
