// Takes a call from its headers to its answer, whatever transport it came by.
#ifndef YEARWORM_SERVICES_DECK_DISPATCH_DISPATCHER_H_
#define YEARWORM_SERVICES_DECK_DISPATCH_DISPATCHER_H_

#include <deque>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "services/common/database.h"
#include "services/common/metrics.h"
#include "services/deck/app/method.h"
#include "services/deck/app/origin.h"
#include "services/deck/clips/clip_addresses.h"
#include "services/deck/dispatch/exchange.h"
#include "services/deck/dispatch/lane_queue.h"
#include "services/deck/owner.h"
#include "services/deck/postgres/leases.h"

namespace yearworm::deck {

struct DispatcherOptions {
  Credentials credentials;
  Quota app_quota;
  absl::Duration revision_keep = kDefaultRevisionKeep;
  ClipOptions clips;
};

// Thread-safe, and owned by a shared pointer. Each step is taken only if the one before has passed:
//
//   1. The caller is authenticated and authorised, from the headers.
//   2. The call is charged to its lane's memory.
//   3. The request is read, up to its method's limit in bytes.
//   4. The call waits for its turn on the lane's threads.
//   5. The request's fields are counted, it is parsed, and the method's function answers it.
class Dispatcher : public std::enable_shared_from_this<Dispatcher> {
 public:
  // `metrics` must outlive the dispatcher.
  Dispatcher(DispatcherOptions options, const DatabaseOptions& database,
             std::shared_ptr<Findings> findings, Metrics& metrics);
  // Answers the calls that are waiting for a thread first.
  ~Dispatcher();

  // Does not block. `method` is one of Methods(), or ClipMethod().
  void Serve(const Method& method, Origin origin, std::shared_ptr<Exchange> exchange);

 private:
  struct Backend;
  struct PendingCall;

  absl::Status Admit(PendingCall& call);
  // An upload is a request that may be too large to set memory aside for in advance. Only a few are
  // read at once, and the others wait, unread, for one of those to end. An app has one at most.
  void AwaitUploadTurn(const std::shared_ptr<PendingCall>& call);
  void PassUploadTurn(const PendingCall& ended);
  // Gives a turn to the first call that waits and may have one, and returns it. Needs `mutex_`.
  std::shared_ptr<PendingCall> GrantUploadTurn();
  void Receive(const std::shared_ptr<PendingCall>& call);
  absl::Status Enqueue(const std::shared_ptr<PendingCall>& call,
                       absl::StatusOr<std::string> request);

  const DispatcherOptions options_;
  const std::shared_ptr<Backend> backend_;
  // Both by Lane.
  std::deque<MemoryBudget> budgets_;
  std::deque<LaneQueue> queues_;

  std::mutex mutex_;
  // Both are guarded by `mutex_`. The first has the app of each upload that is being read, or ""
  // for the operator.
  std::vector<std::string> uploaders_;
  std::deque<std::shared_ptr<PendingCall>> waiting_uploads_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DISPATCH_DISPATCHER_H_
