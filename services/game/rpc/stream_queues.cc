#include "services/game/rpc/stream_queues.h"

#include <algorithm>

#include "grpcpp/completion_queue.h"

namespace yearworm::game {
namespace {

// Where searching a queue costs about as much as sweeping one more.
constexpr int kStreamsPerQueue = 2048;
constexpr absl::Duration kSweepInterval = absl::Milliseconds(1);

}  // namespace

// It does not poll the network: the loop's own queue does that for every connection.
class StreamQueues::SideQueue final : public grpc::CompletionQueue {
 public:
  SideQueue()
      : CompletionQueue(grpc_completion_queue_attributes{GRPC_CQ_CURRENT_VERSION, GRPC_CQ_NEXT,
                                                         GRPC_CQ_NON_POLLING, nullptr}) {}

  ~SideQueue() override {
    Shutdown();
    RunCompletions();
  }

  void RunCompletions() {
    void* tag = nullptr;
    bool ok = false;
    while (AsyncNext(&tag, &ok, gpr_inf_past(GPR_CLOCK_MONOTONIC)) == GOT_EVENT) {
      (*static_cast<EventLoop::Completion*>(tag))(ok);
    }
  }
};

StreamQueues::StreamQueues(EventLoop& loop) : loop_(loop), queues_(1), streams_(1) {}

StreamQueues::~StreamQueues() = default;

StreamQueues::Id StreamQueues::Pick() {
  for (Id id = 0; id < streams_.size(); ++id) {
    if (streams_[id] < kStreamsPerQueue) return id;
  }
  queues_.push_back(std::make_unique<SideQueue>());
  streams_.push_back(0);
  return streams_.size() - 1;
}

grpc::CompletionQueue& StreamQueues::Get(Id id) { return id == 0 ? loop_.queue() : *queues_[id]; }

void StreamQueues::Enter(Id id) {
  ++streams_[id];
  if (id > 0) ScheduleSweep();
}

void StreamQueues::Leave(Id id) { --streams_[id]; }

void StreamQueues::ScheduleSweep() {
  if (!std::exchange(sweep_scheduled_, true)) loop_.After(kSweepInterval, [this] { Sweep(); });
}

void StreamQueues::Sweep() {
  for (Id id = 1; id < queues_.size(); ++id) {
    if (streams_[id] > 0) queues_[id]->RunCompletions();
  }
  sweep_scheduled_ = false;
  if (std::any_of(streams_.begin() + 1, streams_.end(), [](int count) { return count > 0; })) {
    ScheduleSweep();
  }
}

}  // namespace yearworm::game
