// The last step of each call that changes a match and answers with its view.
#ifndef YEARWORM_SERVICES_GAME_APP_SUBMIT_H_
#define YEARWORM_SERVICES_GAME_APP_SUBMIT_H_

#include <memory>
#include <string>
#include <utility>

#include "services/game/app/requests.h"
#include "services/game/app/unary_call.h"

namespace yearworm::game {

// That of the token which the caller has after the command.
inline const std::string& CallersTokenHash(const CommandRequest& command) {
  const auto& action = command.command.action;
  if (const auto* join = std::get_if<rules::Join>(&action)) return join->token_hash;
  if (const auto* reissue = std::get_if<rules::ReissueHostToken>(&action))
    return reissue->token_hash;
  return command.requester.token_hash;
}

// Runs a command, and finishes `call` with the view after it. `fill` adds the rest of the response.
template <typename AnyCall, typename Fill>
void Submit(const std::shared_ptr<AnyCall>& call, const std::string& match_id,
            CommandRequest command, const Fill& fill) {
  const auto show = [&view = call->view, fill, token_hash = CallersTokenHash(command)](
                        EncodedUpdate* update, auto& response) {
    const rules::State& state = update->state();
    view = update->View(
        {rules::IsTogether(state) ? rules::FindAccess(state, token_hash).value_or(0) : 0});
    fill(*update, response);
  };
  command.done = WithUpdate(command, Finally(call, show));
  call->app.matches.Submit(match_id, std::move(command));
}

inline constexpr auto kOnlyTheView = [](const EncodedUpdate&, const auto&) {};

// Gives the access id of the token that a join, a reassignment or a reissue made.
inline constexpr auto kNewAccessId = [](const EncodedUpdate& update, auto& response) {
  for (const v1::Event& event : update.row().outcome.events()) {
    if (event.has_player_joined()) response.set_access_id(event.player_joined().access_id());
    if (event.has_member_joined()) {
      response.set_access_id(event.member_joined().member().access_id());
    }
    if (event.has_spectator_joined()) response.set_access_id(event.spectator_joined().access_id());
    if (event.has_seat_reassigned()) response.set_access_id(event.seat_reassigned().access_id());
    if (event.has_host_changed()) response.set_access_id(event.host_changed().access_id());
  }
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_SUBMIT_H_
