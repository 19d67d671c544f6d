// The thread that works gRPC's completion queue off, and hands whole batches to the event loop.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_THREAD_H_
#define YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_THREAD_H_

#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "grpcpp/alarm.h"
#include "grpcpp/completion_queue.h"
#include "services/common/server/grpc/arrival_watch.h"
#include "services/common/server/scheduler.h"

namespace yearworm {

// Every tag on a queue is the address of one of these, which gets the operation's `ok`.
using Completion = std::function<void(bool)>;

// Unless it says otherwise, a function is for this thread only.
class GrpcThread {
 public:
  // Where a call's completions go. Debian builds gRPC with its debug checks on, and one of them
  // searches all of a queue's pending operations at each completion. So the main queue takes only
  // the first streams. The others get side queues, which cannot wake the thread, and which it
  // therefore empties every millisecond.
  struct Queue {
    grpc::CompletionQueue* completions;
    int calls = 0;
  };

  // `main` and `sockets` must outlive this object.
  GrpcThread(Scheduler& loop, grpc::CompletionQueue& main, const OpenSockets& sockets);

  // Both are for the thread that owns this object. Stop() needs the loop running, and every call on
  // the main queue ended or cancelled. `each_second` runs on this thread, with the number of calls.
  void Start(std::function<void(size_t)> each_second);
  void Stop();

  // For the event loop. The tasks of one of its turns cross together, in order.
  void FromLoop(Scheduler::Task task);
  // The same the other way.
  void ToLoop(Scheduler::Task task) { for_loop_.push_back(std::move(task)); }

  Queue& PickQueue(bool for_stream);
  ArrivalWatch& arrivals() { return arrivals_; }
  // Once true, no operation may begin.
  bool stopping() const { return stopping_; }

 private:
  void Run(const std::function<void(size_t)>& each_second);
  // Thread-safe.
  void Deliver(std::vector<Scheduler::Task> tasks);
  void RunDelivered();
  void SweepSideQueues();

  Scheduler& loop_;
  // The first is the main one.
  std::deque<Queue> queues_;
  std::deque<grpc::CompletionQueue> side_queues_;
  ArrivalWatch arrivals_;
  std::vector<Scheduler::Task> for_loop_;
  bool stopping_ = false;
  // For the event loop.
  std::vector<Scheduler::Task> from_loop_;
  bool closed_ = false;

  grpc::CompletionQueue& main_;
  Completion on_wake_ = [this](bool) { RunDelivered(); };
  std::mutex mutex_;
  // Both are guarded by `mutex_`.
  grpc::Alarm wake_;
  std::vector<Scheduler::Task> delivered_;
  std::thread thread_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_THREAD_H_
