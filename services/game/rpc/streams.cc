#include "services/game/rpc/streams.h"

#include "api/grpc_status.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/game/live/subscription.h"
#include "services/game/rpc/requests.h"

namespace yearworm::game {
namespace {

constexpr absl::Duration kHeartbeatInterval = absl::Seconds(15);
constexpr absl::Duration kTickInterval = absl::Milliseconds(50);
constexpr absl::Duration kDrainPatience = absl::Seconds(1);

absl::Status Draining() {
  return Refusal(absl::StatusCode::kUnavailable, "DRAINING",
                 "This replica is shutting down. Resume on another.");
}

absl::Status BadStream(absl::string_view message) {
  return Refusal(absl::StatusCode::kInvalidArgument, "BAD_STREAM", message);
}

// Lends `bytes` to gRPC without copying them.
grpc::Slice Lend(Encoded bytes) {
  auto* owner = new Encoded(std::move(bytes));
  return {const_cast<char*>((*owner)->data()), (*owner)->size(),
          [](void* held) { delete static_cast<Encoded*>(held); }, owner};
}

template <typename Message>
absl::Status Parse(grpc::ByteBuffer& buffer, Message& message) {
  RETURN_IF_ERROR(CheckSize(buffer.Length()));
  if (grpc::SerializationTraits<Message>::Deserialize(&buffer, &message).ok()) {
    return absl::OkStatus();
  }
  return BadStream("The message cannot be decoded.");
}

}  // namespace

// Writes a subscription to its client, one message at a time. It keeps itself alive until gRPC has
// completed all its operations.
class Streams::Stream : public Subscription {
 public:
  Stream(Streams& streams, MethodMetrics& metrics)
      : Subscription(streams.edge_.matches),
        streams_(streams),
        metrics_(metrics),
        queue_(streams.queues_.Pick()) {}

  // Waits for the next call of Kind's method.
  template <typename Kind>
  static void Await(Streams& streams) {
    const auto stream = std::make_shared<Kind>(streams);
    stream->self_ = stream;
    stream->context_.AsyncNotifyWhenDone(&stream->on_done_);
    stream->RequestCall(streams.edge_, streams.queues_.Get(stream->queue_));
  }

  EventLoop::Instant last_sent() const { return last_sent_; }
  void Cancel() { context_.TryCancel(); }

  void OnQuiet() {
    MoveToBack();
    if (writing_ && ended()) return Cancel();
    if (!opened_) return OnEnd(BadStream("The stream did not say what to watch."));
    heartbeat_due_ = true;
    OnProgress();
  }

 protected:
  virtual void AwaitAnother() = 0;
  virtual void OnCall() = 0;
  virtual void Write(const grpc::ByteBuffer& message) = 0;
  virtual void Finish(const grpc::Status& status) = 0;
  // What is to go out with `update`, or alone if that is null. Empty if nothing is.
  virtual std::string TakeAnswer(const Item* /*update*/) { return {}; }
  virtual bool owes_answer() const { return false; }

  void Watch(const v1::WatchMatchRequest& request) {
    opened_ = true;
    Open(request, streams_.edge_.gate.Reader(context_));
  }

  void OnProgress() override {
    if (writing_ || finishing_ || done_) return;
    std::optional<Item> update = Take();
    const std::string answer = TakeAnswer(update ? &*update : nullptr);
    if (update || !answer.empty()) return Send(update ? std::move(update->bytes) : nullptr, answer);
    if (const std::optional<absl::Status> end = ending()) {
      if (end->ok() && owes_answer()) return;
      finishing_ = writing_ = true;
      code_ = end->code();
      if (!end->ok()) streams_.edge_.metrics.CountRefusal(*end);
      return Finish(ToGrpc(*end, context_));
    }
    if (heartbeat_due_ && caught_up()) {
      heartbeat_due_ = false;
      v1::WatchMatchResponse message;
      message.mutable_heartbeat()->set_version(sent_version());
      *message.mutable_heartbeat()->mutable_server_time() =
          ToProto(matches().context().clock.Now());
      Send(nullptr, message.SerializeAsString());
    }
  }

  // Call last in a completion: the stream may be gone afterwards.
  void ReleaseIfIdle() {
    if (!done_ || writing_ || reading_) return;
    streams_.queues_.Leave(queue_);
    self_.reset();
  }

  Streams& streams_;
  grpc::ServerContext context_;
  grpc::ByteBuffer incoming_;
  bool opened_ = false;
  bool reading_ = false;
  bool done_ = false;
  EventLoop::Completion on_arrival_ = [this](bool ok) { OnArrival(ok); };
  EventLoop::Completion on_written_ = [this](bool ok) { OnWritten(ok); };

 private:
  void OnArrival(bool ok) {
    // gRPC completes nothing else for a call that never came.
    if (!ok) return self_.reset();
    streams_.queues_.Enter(queue_);
    AwaitAnother();
    place_ = streams_.open_.insert(streams_.open_.end(), this);
    last_sent_ = EventLoop::Now();
    streams_.edge_.metrics.streams.Set(streams_.open_.size());
    arrived_ = true;
    if (done_) return OnDone();
    if (streams_.draining_) return OnEnd(Draining());
    if (streams_.open_.size() > streams_.max_streams_) {
      return OnEnd(WithRetryDelay(Refusal(absl::StatusCode::kResourceExhausted, "TOO_MANY_STREAMS",
                                          absl::StrCat("This replica is at its limit of ",
                                                       streams_.max_streams_, " streams.")),
                                  absl::Seconds(1)));
    }
    OnCall();
  }

  // Messages that follow each other on the wire are read as one, so an answer can ride on the bytes
  // of an update that all watchers share.
  void Send(Encoded shared, const std::string& own) {
    std::array<grpc::Slice, 2> parts;
    size_t count = 0;
    if (shared) parts[count++] = Lend(std::move(shared));
    if (!own.empty()) parts[count++] = grpc::Slice(own);
    writing_ = true;
    MoveToBack();
    Write(grpc::ByteBuffer(parts.data(), count));
  }

  void MoveToBack() {
    last_sent_ = EventLoop::Now();
    streams_.open_.splice(streams_.open_.end(), streams_.open_, place_);
  }

  void OnWritten(bool ok) {
    writing_ = false;
    if (!ok) finishing_ = true;
    OnProgress();
    ReleaseIfIdle();
  }

  void OnDone() {
    done_ = true;
    // A call that is cancelled at once can be reported done before it is reported at all.
    if (!arrived_) return;
    OnEnd(absl::CancelledError());
    metrics_.Count(code_);
    streams_.open_.erase(place_);
    streams_.edge_.metrics.streams.Set(streams_.open_.size());
    ReleaseIfIdle();
  }

  MethodMetrics& metrics_;
  const StreamQueues::Id queue_;
  std::shared_ptr<Stream> self_;
  std::list<Stream*>::iterator place_;
  EventLoop::Instant last_sent_;
  absl::StatusCode code_ = absl::StatusCode::kCancelled;
  bool arrived_ = false;
  bool writing_ = false;
  bool finishing_ = false;
  bool heartbeat_due_ = true;
  EventLoop::Completion on_done_ = [this](bool) { OnDone(); };
};

class Streams::WatchStream final : public Stream {
 public:
  explicit WatchStream(Streams& streams) : Stream(streams, streams.watch_metrics_) {}

  void RequestCall(Edge& edge, grpc::CompletionQueue& queue) {
    edge.game.RequestWatchMatch(&context_, &incoming_, &writer_, &queue, &edge.queue, &on_arrival_);
  }

 private:
  void AwaitAnother() override { Await<WatchStream>(streams_); }
  void Write(const grpc::ByteBuffer& message) override { writer_.Write(message, &on_written_); }
  void Finish(const grpc::Status& status) override { writer_.Finish(status, &on_written_); }

  void OnCall() override {
    v1::WatchMatchRequest request;
    if (const absl::Status parsed = Parse(incoming_, request); !parsed.ok()) return OnEnd(parsed);
    Watch(request);
  }

  grpc::ServerAsyncWriter<grpc::ByteBuffer> writer_{&context_};
};

// Reads the next move only when the answer to the one before is on its way, so that a client that
// does not read cannot queue anything.
class Streams::PlayStream final : public Stream {
 public:
  explicit PlayStream(Streams& streams) : Stream(streams, streams.play_metrics_) {}

  void RequestCall(Edge& edge, grpc::CompletionQueue& queue) {
    edge.game.RequestPlayMatch(&context_, &stream_, &queue, &edge.queue, &on_arrival_);
  }

 private:
  void AwaitAnother() override { Await<PlayStream>(streams_); }
  void Write(const grpc::ByteBuffer& message) override { stream_.Write(message, &on_written_); }
  void Finish(const grpc::Status& status) override { stream_.Finish(status, &on_written_); }
  void OnCall() override { Read(); }
  bool owes_answer() const override { return moving_; }

  void Read() {
    reading_ = true;
    stream_.Read(&incoming_, &on_read_);
  }

  void OnRead(bool ok) {
    reading_ = false;
    if (ok && !ended()) {
      if (const absl::Status status = Handle(); !status.ok()) OnEnd(status);
    } else if (!opened_) {
      OnEnd(BadStream("The stream did not say what to watch."));
    }
    ReleaseIfIdle();
  }

  absl::Status Handle() {
    RETURN_IF_ERROR(Parse(incoming_, request_));
    if (opened_ ? !request_.has_move() : !request_.has_watch()) {
      return BadStream("The first message must say what to watch, and the others must be moves.");
    }
    if (opened_) {
      SubmitMove();
      return absl::OkStatus();
    }
    match_id_ = request_.watch().match_id();
    player_ = Gate::Player(context_);
    Watch(request_.watch());
    if (!ended()) Read();
    return absl::OkStatus();
  }

  void SubmitMove() {
    moving_ = true;
    move_arrival_ = EventLoop::Now();
    auto command = MoveCommand(player_, request_.move().request_id(), request_.move().move());
    if (!command.ok()) return OnAnswer(command.status());
    command->done = [this, alive = shared_from_this()](const auto& result) { OnAnswer(result); };
    matches().Submit(match_id_, *std::move(command));
  }

  void OnAnswer(const absl::StatusOr<Accepted>& result) {
    const absl::Status& status = result.status();
    streams_.move_metrics_.Record(status.code(), EventLoop::Since(move_arrival_));
    v1::PlayMatchResponse message;
    answer_version_ = result.ok() ? result->version : 0;
    message.mutable_answer()->set_version(answer_version_);
    if (!status.ok()) {
      streams_.edge_.metrics.CountRefusal(status);
      v1::Refusal& refusal = *message.mutable_answer()->mutable_refusal();
      refusal.set_code(status.raw_code());
      refusal.set_reason(ReasonOf(status));
      refusal.set_message(MessageOf(status));
      if (const auto delay = RetryDelayOf(status)) *refusal.mutable_retry_delay() = ToProto(*delay);
    }
    answer_ = message.SerializeAsString();
    OnProgress();
  }

  std::string TakeAnswer(const Item* update) override {
    if (answer_.empty()) return {};
    // After a snapshot or the end, the move's own update will never come.
    const bool in_vain = (update != nullptr && update->snapshot) || ending().has_value();
    if (answer_version_ > sent_version() && !in_vain) return {};
    moving_ = false;
    if (!ended()) Read();
    return std::exchange(answer_, {});
  }

  grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream_{&context_};
  v1::PlayMatchRequest request_;
  std::string match_id_;
  Caller player_;
  bool moving_ = false;
  EventLoop::Instant move_arrival_;
  std::string answer_;
  int answer_version_ = 0;
  EventLoop::Completion on_read_ = [this](bool ok) { OnRead(ok); };
};

Streams::Streams(Edge& edge, int max_streams)
    : edge_(edge),
      max_streams_(max_streams),
      queues_(edge.matches.context().loop),
      watch_metrics_(edge.metrics.registry, "WatchMatch"),
      play_metrics_(edge.metrics.registry, "PlayMatch"),
      move_metrics_(edge.metrics.registry, "StreamedMove") {}

void Streams::Serve() {
  for (int i = 0; i < kOpenCallSlots; ++i) {
    Stream::Await<WatchStream>(*this);
    Stream::Await<PlayStream>(*this);
  }
  edge_.matches.context().loop.Every(kTickInterval, [this] { Tick(); });
}

void Streams::Tick() {
  while (!open_.empty() && EventLoop::Since(open_.front()->last_sent()) > kHeartbeatInterval) {
    open_.front()->OnQuiet();
  }
}

void Streams::Drain() {
  draining_ = true;
  // A copy, since ending a stream can move it in the list.
  for (Stream* stream : std::vector(open_.begin(), open_.end())) stream->OnEnd(Draining());
  edge_.matches.context().loop.After(kDrainPatience, [this] {
    for (Stream* stream : open_) stream->Cancel();
  });
}

}  // namespace yearworm::game
