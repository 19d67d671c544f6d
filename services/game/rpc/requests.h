// What the calls have in common on their way to a match: size limits and request ids.
#ifndef YEARWORM_SERVICES_GAME_RPC_REQUESTS_H_
#define YEARWORM_SERVICES_GAME_RPC_REQUESTS_H_

#include <string>

#include "absl/status/statusor.h"
#include "services/game/live/live_match.h"

namespace yearworm::game {

// gRPC itself cuts off messages beyond this, with a message of its own.
inline constexpr int kMaxTransportBytes = 256 << 10;

// Refuses a message that is larger than any that a player would send.
absl::Status CheckSize(size_t bytes);

// The receipt of a command of `caller`. `kind` and `content` are what a retry has to repeat.
absl::StatusOr<Receipt> ReceiptFor(const Caller& caller, absl::string_view request_id,
                                   absl::string_view kind, absl::string_view content);

// The request id from which a token is to be derived: the caller's if it can be unguessable, or a
// random one if they gave none.
absl::StatusOr<std::string> SecretRequestId(const std::string& request_id);

// The command for a move, which must outlive it. The caller sets `done`.
absl::StatusOr<CommandRequest> MoveCommand(const Caller& caller, absl::string_view request_id,
                                           const v1::Move& move);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_RPC_REQUESTS_H_
