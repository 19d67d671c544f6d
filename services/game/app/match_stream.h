// One WatchMatch or PlayMatch stream, whatever transport it came by.
#ifndef YEARWORM_SERVICES_GAME_APP_MATCH_STREAM_H_
#define YEARWORM_SERVICES_GAME_APP_MATCH_STREAM_H_

#include <list>
#include <string>

#include "services/common/server/call.h"
#include "services/game/app/handler_context.h"
#include "services/game/match/subscription.h"

namespace yearworm::game {

class Streams;

// Writes a subscription to its client, one message at a time. It reads the next move only when the
// answer to the one before is on its way, so a client that does not read cannot queue anything.
class MatchStream final : public Subscription, public StreamHandler {
 public:
  enum class Kind { kWatch, kPlay };

  MatchStream(Streams& streams, Kind kind, Call& call);

  void OnOpen() override;
  void OnMessage(const absl::Status& status) override;
  void OnWritten() override;
  void OnClosed() override;

 private:
  friend class Streams;

  // Nothing has been sent for the time between heartbeats.
  void OnQuiet();
  void OnPresence() override;
  void OnProgress() override;
  void Read();
  absl::Status Handle();
  void SubmitMove();
  void OnAnswer(const absl::StatusOr<Accepted>& result);
  // The answer that is to go out with `update`, or alone if that is null. Empty if there is none.
  std::string TakeAnswer(const Item* update);
  // Gives whether it has sent something, and may go on.
  bool SendNext();
  bool Send(const SharedBytes& shared, const std::string& own);
  void Finish(const absl::Status& end);

  Streams& streams_;
  HandlerContext& app_;
  const Kind kind_;
  // Null once closed.
  Call* call_;

  // These belong to Streams.
  std::shared_ptr<FairPool::Lease> place_;
  std::list<std::shared_ptr<MatchStream>>::iterator listing_;
  absl::Duration last_sent_;

  bool opened_ = false;
  bool writing_ = false;
  bool finishing_ = false;
  bool heartbeat_due_ = true;

  // The last message, from which a move in flight borrows.
  v1::PlayMatchRequest request_;
  std::string match_id_;
  bool moving_ = false;
  absl::Duration move_arrival_;
  std::string answer_;
  int answer_version_ = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_MATCH_STREAM_H_
