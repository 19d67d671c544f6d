#include "client/rpc/watch.h"

#include <utility>

#include "absl/time/clock.h"
#include "api/grpc_status.h"
#include "api/refusal.h"
#include "api/stream_refusal.h"
#include "client/rpc/own_guess.h"
#include "google/protobuf/empty.pb.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/impl/codegen/proto_utils.h"

namespace yearworm::client {
namespace {

using game::v1::PlayMatchRequest;
using game::v1::PlayMatchResponse;

// The server sends a heartbeat every 15 seconds.
constexpr absl::Duration kLongestSilence = absl::Seconds(40);
// Where there is another replica to go to, a quiet one is asked whether it still lives.
constexpr absl::Duration kProbeInterval = absl::Milliseconds(500);
// Some proxies hold back the end of a two-way stream until the client sends something.
constexpr int kProbesPerNudge = 4;

// An empty message is a valid health check, and any answer will do.
bool IsAlive(const std::shared_ptr<grpc::Channel>& channel, const CallOptions& options) {
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + options.try_timeout));
  const std::stop_callback cancel(options.stop, [&context] { context.TryCancel(); });
  google::protobuf::Empty empty;
  return !absl::IsDeadlineExceeded(
      CallOnce(channel, context, "/grpc.health.v1.Health/Check", empty, empty));
}

}  // namespace

std::optional<absl::StatusOr<int>> MoveLine::Send(const grpc::Channel& replica,
                                                  const game::v1::SubmitMoveRequest& request,
                                                  std::chrono::system_clock::time_point deadline,
                                                  const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  if (!write_ || writing_ || moving_ || replica_ != &replica || match_id_ != request.match_id() ||
      std::cmp_greater(request.ByteSizeLong(), MethodOf<PlayMatchRequest>().options().GetExtension(
                                                   game::v1::max_message_bytes))) {
    return std::nullopt;
  }
  PlayMatchRequest message;
  message.mutable_move()->set_request_id(request.request_id());
  *message.mutable_move()->mutable_move() = request.move();
  moving_ = true;
  write_(message);
  if (changed_.wait_until(lock, stop, deadline, [this] { return !moving_; })) return answer_;
  return absl::DeadlineExceededError("The stream did not answer.");
}

// One stream, from its start to its end: PlayMatch if there is a MoveLine, and otherwise
// WatchMatch.
class WatchedStream {
 public:
  WatchedStream(std::shared_ptr<grpc::Channel> channel, const CallOptions& options,
                bool has_alternative, MoveLine* line)
      : channel_(std::move(channel)),
        options_(options),
        has_alternative_(has_alternative),
        line_(line) {}

  // A stream that falls silent fails with DEADLINE_EXCEEDED.
  absl::Status Read(const Retrier& retrier, const game::v1::WatchMatchRequest& request,
                    const std::function<void(const PlayMatchResponse&)>& deliver) {
    RETURN_IF_ERROR(retrier.Authorize(context_));
    const std::stop_callback cancel(options_.stop, [this] { context_.TryCancel(); });
    const auto stream =
        grpc::TemplatedGenericStub<google::protobuf::MessageLite, PlayMatchResponse>(channel_)
            .PrepareCall(&context_,
                         absl::StrCat("/yearworm.game.v1.GameService/",
                                      line_ != nullptr ? "PlayMatch" : "WatchMatch"),
                         &queue_);
    deadline_ = absl::Now() + retrier.try_timeout();
    stream->StartCall(this);
    if (AwaitStep()) {
      PlayMatchRequest first;
      *first.mutable_watch() = request;
      line_ != nullptr ? stream->Write(first, this) : stream->WriteLast(request, {}, this);
      AwaitStep();
      PlayMatchResponse response;
      for (stream->Read(&response, this); AwaitStep(); stream->Read(&response, this)) {
        deadline_ = absl::Now() + kLongestSilence;
        if (!std::exchange(opened_, true)) OpenLine(*stream);
        if (response.update().has_match())
          KeepOnlyTeamsGuess(*response.mutable_update()->mutable_match());
        deliver(response);
        if (response.has_answer()) Answer(response.answer());
      }
    }
    CloseLine();
    grpc::Status status;
    stream->Finish(&status, this);
    AwaitStep();
    return silent_ ? absl::DeadlineExceededError("The server fell silent.") : FromGrpc(status);
  }

 private:
  template <typename Stream>
  void OpenLine(Stream& stream) {
    if (line_ == nullptr) return;
    const std::lock_guard lock(line_->mutex_);
    line_->replica_ = channel_.get();
    line_->match_id_ = options_.match_id;
    line_->write_ = [&stream, line = line_](const PlayMatchRequest& message) {
      line->writing_ = true;
      stream.Write(message, line);
    };
  }

  void Answer(const game::v1::MoveAnswer& answer) {
    if (line_ == nullptr) return;
    const std::lock_guard lock(line_->mutex_);
    line_->answer_ = answer.version();
    if (answer.has_refusal()) line_->answer_ = StatusOf(answer.refusal());
    line_->moving_ = false;
    line_->changed_.notify_all();
  }

  void CloseLine() {
    if (line_ == nullptr) return;
    std::unique_lock lock(line_->mutex_);
    line_->write_ = nullptr;
    if (std::exchange(line_->moving_, false)) {
      line_->answer_ = absl::UnavailableError("The stream ended.");
      line_->changed_.notify_all();
    }
    if (!line_->writing_) return;
    lock.unlock();
    Await(line_);
  }

  bool AwaitStep() { return Await(this); }

  // Gives whether the operation with that tag succeeded. A write of the line may complete
  // meanwhile.
  bool Await(const void* awaited) {
    for (int probes = 1;; ++probes) {
      void* tag = nullptr;
      bool ok = false;
      const absl::Time now = absl::Now();
      const absl::Time until =
          silent_ ? now + kProbeInterval : std::min(now + kProbeInterval, deadline_);
      if (queue_.AsyncNext(&tag, &ok, absl::ToChronoTime(until)) !=
          grpc::CompletionQueue::GOT_EVENT) {
        Probe(probes % kProbesPerNudge == 0);
        continue;
      }
      if (tag == line_) {
        const std::lock_guard lock(line_->mutex_);
        line_->writing_ = false;
      }
      if (tag == awaited) return ok && !silent_;
    }
  }

  void Probe(bool nudge) {
    if (absl::Now() >= deadline_ || (opened_ && has_alternative_ && !IsAlive(channel_, options_))) {
      silent_ = true;
      return context_.TryCancel();
    }
    if (line_ == nullptr || !nudge) return;
    const std::lock_guard lock(line_->mutex_);
    if (line_->write_ && !line_->writing_) line_->write_(PlayMatchRequest());
  }

  const std::shared_ptr<grpc::Channel> channel_;
  const CallOptions& options_;
  const bool has_alternative_;
  MoveLine* const line_;
  grpc::CompletionQueue queue_;
  grpc::ClientContext context_;
  // By when the next message has to come.
  absl::Time deadline_;
  bool opened_ = false;
  bool silent_ = false;
};

absl::Status FollowMatch(Replicas& replicas, CallOptions options,
                         game::v1::WatchMatchRequest request, const WatchObserver& observer,
                         MoveLine* line) {
  options.match_id = request.match_id();
  Retrier retrier(replicas, options);
  bool in_outage = false;
  const auto deliver = [&](const PlayMatchResponse& response) {
    retrier.Answered();
    if (std::exchange(in_outage, false) && observer.on_reconnected) observer.on_reconnected();
    if (response.has_update()) {
      request.set_after_version(response.update().version());
      request.set_after_fingerprint(response.update().fingerprint());
      if (observer.on_update) observer.on_update(response.update());
    } else if (response.has_heartbeat() && observer.on_heartbeat) {
      observer.on_heartbeat(response.heartbeat());
    }
  };
  while (true) {
    const std::shared_ptr<grpc::Channel> channel = replicas.channel(options.match_id);
    absl::Status status = WatchedStream(channel, options, replicas.addresses().size() > 1, line)
                              .Read(retrier, request, deliver);
    if (status.ok()) return status;
    if (retrier.IsTransient(status) && !options.stop.stop_requested() &&
        !std::exchange(in_outage, true) && observer.on_reconnecting) {
      observer.on_reconnecting(retrier.GiveUp(status));
    }
    RETURN_IF_ERROR(retrier.Failed(channel, status));
  }
}

}  // namespace yearworm::client
