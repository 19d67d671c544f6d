// What the calls have in common on their way to a match.
#ifndef YEARWORM_SERVICES_GAME_APP_REQUESTS_H_
#define YEARWORM_SERVICES_GAME_APP_REQUESTS_H_

#include <functional>
#include <string>

#include "absl/status/statusor.h"
#include "api/refusal.h"
#include "services/game/app/handler_context.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::game {

// The receipt of a command of `requester`. `kind` and `content` are what a retry has to repeat.
absl::StatusOr<Receipt> ReceiptFor(const Requester& requester, absl::string_view request_id,
                                   absl::string_view kind, absl::string_view content);

// The request id from which a token is to be derived: the caller's if it can be unguessable, or a
// random one if they gave none.
absl::StatusOr<std::string> SecretRequestId(const std::string& request_id, Scheduler& random);

// The command for a move, which must outlive it. The caller sets `done`.
absl::StatusOr<CommandRequest> MoveCommand(const Requester& requester, absl::string_view request_id,
                                           const v1::Move& move);

// Makes a command's `done` out of a callback that wants the command's update. For a
// retry, that is the first one, rebuilt from the log.
std::function<void(const absl::StatusOr<Accepted>&)> WithUpdate(
    const CommandRequest& command, std::function<void(const absl::StatusOr<EncodedUpdate*>&)> done);

// Tells `done` of a misspelt deck when it is chosen, and not only at the start.
void CheckDecks(HandlerContext& app, const std::string& payer, const stored::Ownership& ownership,
                const v1::Settings& settings, const std::function<void(const absl::Status&)>& done);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_REQUESTS_H_
