// Plays a match in plain lines, for pipes, scripts and screen readers.
#ifndef YEARWORM_CLIENT_PLAY_LINE_MODE_H_
#define YEARWORM_CLIENT_PLAY_LINE_MODE_H_

#include "client/cli/output.h"
#include "client/play/line_reader.h"
#include "client/play/session.h"

namespace yearworm::play {

// Returns when the match ends or the session fails, and if people play from here, also when the
// input ends. A line that is refused is reported, and the next one is read.
void PlayInLines(Session& session, LineReader& input, const client::Output& output);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_LINE_MODE_H_
