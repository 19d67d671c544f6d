// One WatchMatch or PlayMatch stream, whatever transport it came by.
#ifndef YEARWORM_SERVICES_GAME_APP_MATCH_STREAM_H_
#define YEARWORM_SERVICES_GAME_APP_MATCH_STREAM_H_

#include <list>
#include <string>

#include "services/game/app/handler_context.h"
#include "services/game/match/subscription.h"

namespace yearworm::game {

// What a stream needs of its transport. None of these may call the stream back before it returns.
class StreamTransport {
 public:
  virtual ~StreamTransport() = default;

  // Sends one message, a binary PlayMatchResponse, and then calls OnWritten(). The message is
  // `shared`, which may be null, followed by `own`. Protobuf reads the two as one, so an answer can
  // ride on the bytes of an update that all watchers share.
  virtual void Write(UpdateBytes shared, const std::string& own) = 0;
  // Calls OnMessage() with the client's next message, or OnBadMessage() or OnNoMoreMessages().
  virtual void Read() = 0;
  // Ends the stream with `status`. No write is in flight.
  virtual void Finish(const absl::Status& status) = 0;
  // Breaks the stream off.
  virtual void Cancel() = 0;
};

class Streams;

// Writes a subscription to its client, one message at a time. It reads the next move only when the
// answer to the one before is on its way, so a client that does not read cannot queue anything.
class MatchStream final : public Subscription {
 public:
  enum class Kind { kWatch, kPlay };

  // For Streams::Open().
  MatchStream(Streams& streams, Kind kind, Caller caller, StreamTransport& transport);

  // For the transport. Messages are in binary Protobuf.
  void OnMessage(absl::string_view bytes);
  // A message that the transport could not turn into that.
  void OnBadMessage(const absl::Status& why);
  void OnNoMoreMessages();
  void OnWritten(bool ok);
  // The stream is over, for whatever reason. It does not use the transport after this.
  void OnClosed();

 private:
  friend class Streams;

  // Nothing has been sent for the time between heartbeats.
  void OnQuiet();
  void OnPresence() override;
  void OnProgress() override;
  absl::Status Handle(absl::string_view bytes);
  void Watch(const v1::WatchMatchRequest& request);
  void SubmitMove();
  void OnAnswer(const absl::StatusOr<Accepted>& result);
  // The answer that is to go out with `update`, or alone if that is null. Empty if there is none.
  std::string TakeAnswer(const Item* update);
  void Send(UpdateBytes shared, const std::string& own);

  Streams& streams_;
  HandlerContext& app_;
  const Kind kind_;
  Caller caller_;
  // Null once closed.
  StreamTransport* transport_;

  // These three belong to Streams.
  FairPool::Lease place_;
  std::list<std::shared_ptr<MatchStream>>::iterator listing_;
  absl::Duration last_sent_;

  absl::StatusCode code_ = absl::StatusCode::kCancelled;
  bool opened_ = false;
  bool writing_ = false;
  bool finishing_ = false;
  bool heartbeat_due_ = true;

  // The last message, from which a move in flight borrows.
  v1::PlayMatchRequest request_;
  std::string match_id_;
  Requester player_;
  bool moving_ = false;
  absl::Duration move_arrival_;
  std::string answer_;
  int answer_version_ = 0;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_APP_MATCH_STREAM_H_
