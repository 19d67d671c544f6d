#include "services/deck/dispatch/dispatcher.h"

#include <malloc.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <utility>

#include "absl/container/node_hash_map.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "services/common/server_refusals.h"
#include "services/deck/app/import_counters.h"
#include "services/deck/deal/dealer.h"

namespace yearworm::deck {
namespace {

constexpr size_t kMaxUploads = 2;
// A call that has waited this long behind one that found the database unavailable is refused alike.
// Otherwise each call in a queue would wait out a time limit of its own, one after the other.
constexpr absl::Duration kMaxWaitInOutage = absl::Seconds(1);

bool IsUpload(const Method& method) { return method.limits.bytes > kDealRequest.bytes; }

size_t LaneOf(const Method& method) { return static_cast<size_t>(method.lane); }

}  // namespace

struct Dispatcher::PendingCall {
  void Finish(absl::StatusOr<std::string> response) {
    metrics.Record(response.status().code(), absl::Now() - arrival);
    exchange->Answer(std::move(response));
  }

  // Whether the caller has shown the admin or the service token.
  bool trusted() const { return method.access != Access::kAnyone && owner.app.empty(); }

  const Method& method;
  MethodMetrics& metrics;
  Origin origin;
  const std::shared_ptr<Exchange> exchange;
  const absl::Time arrival = absl::Now();
  std::shared_ptr<MemoryBudget::Share> memory;
  std::string request;
  Owner owner;
  bool is_operator = false;
};

// What the lanes' threads work with.
struct Dispatcher::Backend {
  Backend(std::shared_ptr<Findings> song_findings, const DispatcherOptions& options,
          Metrics& metrics)
      : findings(std::move(song_findings)),
        clips(std::make_shared<ClipAddresses>(options.clips)),
        dealer(options.revision_keep, clips, metrics),
        imports(metrics) {
    for (const Method* page : {&ClipMethod(), &SongPageMethod()}) {
      method_metrics.try_emplace(page->name, metrics, page->name);
    }
    for (const Method& method : Methods())
      method_metrics.try_emplace(method.name, metrics, method.name);
  }

  absl::StatusOr<std::string> Answer(PendingCall& pending, absl::Time queued,
                                     Connection& database) {
    const Method& method = pending.method;
    const Exchange& exchange = *pending.exchange;
    if (exchange.cancelled()) return absl::CancelledError("The caller has gone.");
    std::atomic<int64_t>& last_outage = last_outages[LaneOf(method)];
    if (absl::FromUnixNanos(last_outage) > queued + kMaxWaitInOutage) return DatabaseUnavailable();
    // Fails if responses that the caller is slow to read have taken them past their share. After
    // the work it would be too late to refuse, since a change may have been made.
    RETURN_IF_ERROR(pending.memory->Resize(pending.request.size() + 1));

    Call call{.owner = pending.owner,
              .is_operator = pending.is_operator,
              .arrival = pending.arrival,
              .cancelled = [&exchange] { return exchange.cancelled(); },
              .database = database,
              .dealer = dealer,
              .findings = *findings,
              .clips = *clips,
              .imports = imports};
    absl::StatusOr<std::string> response =
        method.answer(call, method.limits, std::move(pending.request));
    // The allocator would keep the hundreds of megabytes that a large file needed.
    if (method.lane == Lane::kImports) malloc_trim(0);
    pending.memory->Force(response.ok() ? response->size() : 0);
    if (absl::IsUnavailable(response.status()) && response.status() == DatabaseUnavailable()) {
      last_outage = absl::GetCurrentTimeNanos();
    }
    return response;
  }

  const std::shared_ptr<Findings> findings;
  const std::shared_ptr<ClipAddresses> clips;
  Dealer dealer;
  ImportCounters imports;
  absl::node_hash_map<std::string, MethodMetrics> method_metrics;
  // By Lane: when a call last found the database unavailable, in Unix nanoseconds.
  std::array<std::atomic<int64_t>, kLaneCount> last_outages{};
};

Dispatcher::Dispatcher(DispatcherOptions options, const DatabaseOptions& database,
                       std::shared_ptr<Findings> findings, Metrics& metrics)
    : options_(std::move(options)),
      backend_(std::make_shared<Backend>(std::move(findings), options_, metrics)) {
  for (const LaneLimits& lane : kLanes) {
    budgets_.emplace_back(lane);
    queues_.emplace_back(database, lane.threads);
  }
}

Dispatcher::~Dispatcher() = default;

void Dispatcher::Serve(const Method& method, Origin origin, std::shared_ptr<Exchange> exchange) {
  const auto call = std::make_shared<PendingCall>(PendingCall{
      method, backend_->method_metrics.at(method.name), std::move(origin), std::move(exchange)});
  if (absl::Status admitted = Admit(*call); !admitted.ok()) {
    call->Finish(std::move(admitted));
  } else if (IsUpload(method)) {
    AwaitUploadTurn(call);
  } else {
    Receive(call);
  }
}

absl::Status Dispatcher::Admit(PendingCall& call) {
  const Method& method = call.method;
  ASSIGN_OR_RETURN(const AppKey* key, Authorize(call.origin, method.access, options_.credentials));
  call.is_operator = IsOperator(call.origin, options_.credentials);
  if (key != nullptr) call.owner = {.app = key->name, .quota = options_.app_quota};
  // A public key is in the hands of many strangers, who go by their addresses.
  if (key != nullptr && !key->is_public) {
    call.origin.is_app = true;
    call.origin.caller.network = absl::StrCat("the app named ", key->name);
  }
  // The operator is trusted not to dawdle over a request, and is charged once it has come.
  const size_t expected = call.trusted() || IsUpload(method) ? 0 : method.limits.bytes;
  ASSIGN_OR_RETURN(call.memory, budgets_[LaneOf(method)].Take(call.origin, expected));
  call.exchange->Hold(call.memory);
  return absl::OkStatus();
}

void Dispatcher::AwaitUploadTurn(const std::shared_ptr<PendingCall>& call) {
  std::unique_lock lock(mutex_);
  waiting_uploads_.push_back(call);
  const std::shared_ptr<PendingCall> next = GrantUploadTurn();
  lock.unlock();
  if (next) Receive(next);
}

void Dispatcher::PassUploadTurn(const PendingCall& ended) {
  const std::string& app = ended.owner.app;
  std::unique_lock lock(mutex_);
  uploaders_.erase(std::find(uploaders_.begin(), uploaders_.end(), app));
  // Whoever has just had a turn goes behind the others.
  std::stable_partition(waiting_uploads_.begin(), waiting_uploads_.end(),
                        [&](const auto& waiting) { return waiting->owner.app != app; });
  const std::shared_ptr<PendingCall> next = GrantUploadTurn();
  lock.unlock();
  if (next) Receive(next);
}

std::shared_ptr<Dispatcher::PendingCall> Dispatcher::GrantUploadTurn() {
  if (uploaders_.size() == kMaxUploads) return nullptr;
  const auto first =
      std::find_if(waiting_uploads_.begin(), waiting_uploads_.end(), [&](const auto& waiting) {
        const std::string& app = waiting->owner.app;
        return app.empty() || std::count(uploaders_.begin(), uploaders_.end(), app) == 0;
      });
  if (first == waiting_uploads_.end()) return nullptr;
  std::shared_ptr<PendingCall> call = std::move(*first);
  waiting_uploads_.erase(first);
  uploaders_.push_back(call->owner.app);
  return call;
}

void Dispatcher::Receive(const std::shared_ptr<PendingCall>& call) {
  const auto received = [weak = weak_from_this(), call](absl::StatusOr<std::string> request) {
    absl::Status queued = absl::CancelledError("The server has stopped.");
    if (const std::shared_ptr<Dispatcher> self = weak.lock()) {
      if (IsUpload(call->method)) self->PassUploadTurn(*call);
      queued = self->Enqueue(call, std::move(request));
    }
    if (!queued.ok()) call->Finish(std::move(queued));
  };
  call->exchange->Receive(call->method.limits.bytes, call->trusted(), received);
}

absl::Status Dispatcher::Enqueue(const std::shared_ptr<PendingCall>& call,
                                 absl::StatusOr<std::string> request) {
  RETURN_IF_ERROR(request.status());
  RETURN_IF_ERROR(call->memory->Resize(request->size()));
  call->request = *std::move(request);
  return queues_[LaneOf(call->method)].Submit(
      call->origin, [backend = backend_, call, queued = absl::Now()](Connection& database) {
        call->Finish(backend->Answer(*call, queued, database));
      });
}

}  // namespace yearworm::deck
