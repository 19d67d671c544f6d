// Takes each call from its headers to its answer, whatever its service and its transport.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_DISPATCHER_H_
#define YEARWORM_SERVICES_COMMON_SERVER_DISPATCHER_H_

#include <atomic>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/common/credentials.h"
#include "services/common/metrics.h"
#include "services/common/server/memory_budget.h"
#include "services/common/server/method.h"
#include "services/common/server/scheduler.h"
#include "services/common/server/wire.h"

namespace yearworm {

struct DatabaseOptions;
class WorkerPool;

// What a dispatcher keeps for each lane.
struct Lane {
  MemoryBudget budget;
  // The uptime, in nanoseconds, at which a call last found the database unavailable.
  std::atomic<int64_t> last_outage = INT64_MIN;
  // Null for a lane without threads, and once the dispatcher has stopped.
  std::shared_ptr<WorkerPool> workers;
};

// A method, as a dispatcher serves it.
struct Route {
  Method method;
  Lane* lane;
  // Null if the method is not counted.
  MethodMetrics* metrics;
};

// For the event loop only, once calls come. Each step is taken only if the one before has passed:
//
//   1. The caller is authenticated and authorised, from the headers.
//   2. The call is charged to its owner's share of its lane's memory.
//   3. The request is read, up to its method's limit in bytes.
//   4. The call waits for its turn on the lane's threads, if it has any.
//   5. The request is unpacked, its fields are counted, and only then is it parsed.
//   6. The method's function answers it, and hears if the caller goes first.
//   7. The call is counted.
class Dispatcher {
 public:
  // All of these must outlive it. `database` is for lanes with threads, and may be null without.
  Dispatcher(Scheduler& scheduler, const Credentials& credentials, Metrics& metrics,
             const DatabaseOptions* database);
  ~Dispatcher();

  // Both are for setting the server up.
  const Route& Add(Method method);
  void CountRefusalsWith(std::function<void(const absl::Status&)> count) {
    count_refusal_ = std::move(count);
  }

  const std::deque<Route>& routes() const { return routes_; }

  void Serve(const Route& route, Caller caller, const std::shared_ptr<Wire>& wire);

  // Call it when the credentials' apps have changed. It breaks off the open calls and streams whose
  // key no longer works. Their callers hear why when they try again.
  void ReviewKeys();

  // Runs the calls that wait in lanes, and joins their threads. Only once the loop has stopped.
  void Stop();

 private:
  friend class Call;
  using CallsWithKeys = absl::flat_hash_map<const Call*, std::weak_ptr<Call>>;

  absl::Status Authenticate(Call& call);

  // An upload is a request that may be too large to set memory aside for in advance. Only a few are
  // read at once, and the others wait, unread, for one of those to end. An app has one at most.
  void AwaitUploadTurn(Call& call);
  void EndUploadTurn(const Call& call);
  void GrantUploadTurn();

  Scheduler& scheduler_;
  const Credentials& credentials_;
  Metrics& metrics_;
  const DatabaseOptions* const database_;
  std::function<void(const absl::Status&)> count_refusal_;
  std::map<const LaneLimits*, std::unique_ptr<Lane>> lanes_;
  std::deque<Route> routes_;
  CallsWithKeys calls_with_keys_;
  std::vector<const Call*> uploading_;
  std::vector<Call*> waiting_uploads_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_DISPATCHER_H_
