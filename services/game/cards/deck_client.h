// The CardSource that asks the deck service, over gRPC.
#ifndef YEARWORM_SERVICES_GAME_CARDS_DECK_CLIENT_H_
#define YEARWORM_SERVICES_GAME_CARDS_DECK_CLIENT_H_

#include <memory>
#include <string>

#include "api/channel.h"
#include "services/common/server/scheduler.h"
#include "services/game/match/card_source.h"
#include "yearworm/deck/v1/report.pb.h"

namespace grpc {
class CompletionQueue;
}  // namespace grpc

namespace yearworm::game {

class DeckClient final : public CardSource {
 public:
  // `queue` is GrpcPort::queue().
  // `token` is the service token or, to save corrections in the decks, the admin token.
  DeckClient(Scheduler& scheduler, grpc::CompletionQueue& queue,
             std::unique_ptr<RenewingChannel> channel, const std::string& token,
             bool saves_corrections);
  ~DeckClient() override;

  void Deal(const std::string& payer, const std::string& app, const v1::Settings& settings,
            const rules::DealWanted& wanted, const stored::HeardSongs* heard,
            std::function<void(absl::StatusOr<rules::Supply>)> done) override;
  void CheckDecks(const std::string& payer, const std::string& app, const v1::Settings& settings,
                  std::function<void(absl::Status)> done) override;
  void KeepSongs(const std::string& app, const stored::Shuffle& shuffle) override;
  void NoteCorrection(const v1::Settings& settings, const stored::Song& song, int year) override;
  void FindPreview(const std::string& payer, const stored::Song& song,
                   std::function<void(Preview)> done) override;

  // The only function for another thread than the scheduler's. It waits for the answer, so
  // Stop() must come after it has returned.
  absl::Status RecordPlays(const deck::v1::RecordPlaysRequest& request);

  // Cancels the calls in flight and makes no more, so that the queue can shut down. No callback
  // runs after this.
  void Stop();

 private:
  class Calls;
  Scheduler& scheduler_;
  std::shared_ptr<Calls> calls_;
  const bool saves_corrections_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_CARDS_DECK_CLIENT_H_
