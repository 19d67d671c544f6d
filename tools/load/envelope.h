// Reads a message of a watch or play stream without decoding its events or its view. All players
// get the same, and the driver needs only the view, once.
#ifndef YEARWORM_TOOLS_LOAD_ENVELOPE_H_
#define YEARWORM_TOOLS_LOAD_ENVELOPE_H_

#include <cstdint>
#include <optional>

#include "absl/status/status.h"
#include "absl/strings/string_view.h"
#include "api/stream_refusal.h"

namespace yearworm::client {

// Points into the message.
struct Envelope {
  // 0 if it has no update.
  int version = 0;
  uint64_t fingerprint = 0;
  bool snapshot = false;
  // A serialised Match.
  absl::string_view view;
  bool heartbeat = false;
  // A serialised MoveAnswer.
  std::optional<absl::string_view> answer;
};

// Nothing if `message` is not a serialised PlayMatchResponse or WatchMatchResponse.
std::optional<Envelope> ReadEnvelope(absl::string_view message);

// How the stream ends, if `message` is the last one of a WebSocket.
std::optional<absl::Status> ReadStreamEnd(absl::string_view message);

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_ENVELOPE_H_
