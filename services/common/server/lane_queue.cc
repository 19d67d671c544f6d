#include "services/common/server/lane_queue.h"

#include <algorithm>
#include <deque>
#include <list>
#include <mutex>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"
#include "api/refusal.h"

namespace yearworm {
namespace {

// More than any lane's budget admits.
constexpr size_t kMaxWaitingJobs = 100'000;

}  // namespace

struct LaneQueue::Waiting {
  struct Client {
    std::string name;
    std::deque<WorkerPool::Job> jobs;
  };

  WorkerPool::Job TakeNext(const std::string& network) {
    const std::lock_guard lock(mutex);
    const auto found = by_network.find(network);
    std::list<Client>& clients = found->second;
    WorkerPool::Job job = std::move(clients.front().jobs.front());
    clients.front().jobs.pop_front();
    if (clients.front().jobs.empty()) {
      clients.pop_front();
    } else {
      clients.splice(clients.end(), clients, clients.begin());
    }
    if (clients.empty()) by_network.erase(found);
    return job;
  }

  // Ends an app's turn. True if it has another job, and so needs another turn.
  bool NeedsAnotherTurn(const std::string& app) {
    const std::lock_guard lock(mutex);
    if (by_network.contains(app)) return true;
    apps_with_a_turn.erase(app);
    return false;
  }

  std::mutex mutex;
  // Guarded by `mutex`. The apps that have a turn in the pool, or are taking it.
  absl::flat_hash_set<std::string> apps_with_a_turn;
  // Guarded by `mutex`. Each network's clients that have a job waiting, the next to be served
  // first.
  absl::flat_hash_map<std::string, std::list<Client>> by_network;
};

struct LaneQueue::Turn {
  void operator()(Connection& database) const {
    // If the pool has no place for an app's next turn, that is taken at once.
    do {
      waiting->TakeNext(network)(database);
    } while (is_app && waiting->NeedsAnotherTurn(network) && !workers.Submit(network, *this).ok());
  }

  std::shared_ptr<Waiting> waiting;
  // The pool that runs this turn.
  WorkerPool& workers;
  std::string network;
  bool is_app;
};

LaneQueue::LaneQueue(const DatabaseOptions& database, int threads)
    : waiting_(std::make_shared<Waiting>()), workers_(database, threads, kMaxWaitingJobs) {}

absl::Status LaneQueue::Submit(const Caller& caller, WorkerPool::Job job) {
  const std::string network = AccountOf(caller);
  const std::lock_guard lock(waiting_->mutex);
  // The pool gives the network a turn. Which of its jobs runs is decided when that turn comes.
  if (!waiting_->apps_with_a_turn.contains(network)) {
    RETURN_IF_ERROR(
        workers_.Submit(network, Turn{waiting_, workers_, network, caller.app() != nullptr}));
    if (caller.app() != nullptr) waiting_->apps_with_a_turn.insert(network);
  }
  std::list<Waiting::Client>& clients = waiting_->by_network[network];
  auto client = std::find_if(clients.begin(), clients.end(), [&](const Waiting::Client& other) {
    return other.name == caller.client;
  });
  if (client == clients.end()) client = clients.insert(client, Waiting::Client{caller.client});
  client->jobs.push_back(std::move(job));
  return absl::OkStatus();
}

}  // namespace yearworm
