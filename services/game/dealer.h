// The game service's client of the deck service.
#ifndef YEARWORM_SERVICES_GAME_DEALER_H_
#define YEARWORM_SERVICES_GAME_DEALER_H_

#include <functional>
#include <memory>
#include <string>

#include "absl/status/statusor.h"
#include "services/game/event_loop.h"
#include "services/game/rules/rules.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace yearworm::game {

// For the event loop only. Nothing blocks, and each callback runs later, on the loop. What the host
// got wrong comes back as the deck service's refusal, and any other failure as DECK_UNAVAILABLE.
class Dealer {
 public:
  Dealer(EventLoop& loop, const std::shared_ptr<grpc::Channel>& channel,
         const std::string& service_token);
  ~Dealer();

  void Deal(const v1::Settings& settings, const rules::DealWanted& wanted,
            const std::function<void(absl::StatusOr<rules::Supply>)>& done);

  // Refuses decks that the deck service says do not exist. Gives OK if it does not answer, since
  // the start checks them again.
  void CheckDecks(const v1::Settings& settings, std::function<void(absl::Status)> done);

  // Gives an empty URL if there is no preview, or if finding it takes too long.
  void FindPreview(const stored::Song& song, std::function<void(std::string)> done);

  // Cancels the calls in flight, so that the loop can stop.
  void CancelCalls();

 private:
  class Client;
  std::unique_ptr<Client> client_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_DEALER_H_
