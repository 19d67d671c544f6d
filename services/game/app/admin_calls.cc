// The operators' calls that end or delete a match.

#include "services/common/log.h"
#include "services/game/app/calls.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {

absl::Status EndMatch(const CallPtr<v1::EndMatchRequest>& call) {
  const Requester admin = AsTrusted(call->caller);
  const auto read_back = [call, admin](const absl::StatusOr<Accepted>& ended) {
    const auto show = [call, refusal = ended.status()](const CurrentMatch& current) {
      // A refusal does not matter if the match is over all the same.
      if (!rules::IsFinished(current.match->state()) && !refusal.ok()) return refusal;
      rules::AppendView(current.match->state(), call->view);
      call->Finish();
      return absl::OkStatus();
    };
    call->app.matches.Submit(call->request.match_id(), ReadRequest{admin, Then(call, show)});
  };
  call->app.matches.Submit(
      call->request.match_id(),
      CommandRequest{.requester = admin,
                     .command = {.action = rules::End{v1::END_REASON_OPERATOR}},
                     .done = read_back});
  return absl::OkStatus();
}

absl::Status DeleteMatch(const CallPtr<v1::DeleteMatchRequest>& call) {
  const std::optional<std::string> id = ParseMatchId(call->request.match_id());
  if (!id) return MatchNotFound();
  // Its events may have outlasted it, and lose their names all the same.
  const auto erase_names = [call, id](bool existed) {
    call->app.shared.events.EraseNames(kOperator, {.match_id = *id},
                                       Then(call, [=](bool had_names) {
                                         if (!existed && !had_names) return MatchNotFound();
                                         LogInfo("match deleted", {{"match_id", *id}});
                                         call->Finish();
                                         return absl::OkStatus();
                                       }));
    return absl::OkStatus();
  };
  call->app.matches.Delete(*id, Then(call, erase_names));
  return absl::OkStatus();
}

}  // namespace yearworm::game
