#include "services/common/server/dispatcher.h"

#include <algorithm>

#include "api/refusal.h"
#include "services/common/server/call.h"
#include "services/common/worker_pool.h"

namespace yearworm {
namespace {

constexpr size_t kMaxUploads = 2;
// More than any lane's budget admits.
constexpr size_t kMaxWaitingJobs = 100'000;

bool AreOfOneApp(const Call& first, const Call& second) {
  const std::string* app = first.caller().app();
  return app != nullptr && second.caller().app() != nullptr && *app == *second.caller().app();
}

}  // namespace

Dispatcher::Dispatcher(Scheduler& scheduler, const Credentials& credentials, Metrics& metrics,
                       const DatabaseOptions* database)
    : scheduler_(scheduler), credentials_(credentials), metrics_(metrics), database_(database) {}

Dispatcher::~Dispatcher() { Stop(); }

const Route& Dispatcher::Add(Method method) {
  std::unique_ptr<Lane>& lane = lanes_[method.lane];
  if (!lane) {
    lane = std::make_unique<Lane>(MemoryBudget(*method.lane));
    if (method.lane->threads > 0) {
      lane->workers =
          std::make_shared<WorkerPool>(*database_, method.lane->threads, kMaxWaitingJobs);
    }
  }
  MethodMetrics* metrics = method.name.empty() ? nullptr : &metrics_.ForMethod(method.name);
  return routes_.emplace_back(Route{std::move(method), lane.get(), metrics});
}

void Dispatcher::Serve(const Route& route, Caller caller, const std::shared_ptr<Wire>& wire) {
  const auto call = std::make_shared<Call>(*this, route, std::move(caller), wire);
  wire->Listen(call);
  call->Begin();
}

absl::Status Dispatcher::Authenticate(Call& call) {
  if (call.caller_.key != nullptr) calls_with_keys_.erase(&call);
  RETURN_IF_ERROR(credentials_.Authenticate(call.caller_));
  if (call.caller_.key != nullptr) calls_with_keys_[&call] = call.weak_from_this();
  return absl::OkStatus();
}

void Dispatcher::ReviewKeys() {
  // A copy, since a call that closes leaves the map.
  for (const auto& [address, weak] : CallsWithKeys(calls_with_keys_)) {
    const std::shared_ptr<Call> call = weak.lock();
    if (call == nullptr) continue;
    const std::shared_ptr<const AppKey> key = credentials_.apps.FindKey(call->caller().secret);
    if (key == nullptr || key->app.suspended) call->Cancel();
  }
}

void Dispatcher::Stop() {
  for (const auto& [limits, lane] : lanes_) lane->workers.reset();
}

void Dispatcher::AwaitUploadTurn(Call& call) {
  waiting_uploads_.push_back(&call);
  GrantUploadTurn();
}

void Dispatcher::EndUploadTurn(const Call& call) {
  std::erase(waiting_uploads_, &call);
  if (std::erase(uploading_, &call) == 0) return;
  // Whoever has just had a turn goes behind the others.
  std::ranges::stable_partition(waiting_uploads_,
                                [&](const Call* waiting) { return !AreOfOneApp(*waiting, call); });
  GrantUploadTurn();
}

void Dispatcher::GrantUploadTurn() {
  const auto first = std::ranges::find_if(waiting_uploads_, [&](const Call* waiting) {
    return std::ranges::none_of(uploading_,
                                [&](const Call* other) { return AreOfOneApp(*waiting, *other); });
  });
  if (uploading_.size() == kMaxUploads || first == waiting_uploads_.end()) return;
  Call& call = **first;
  waiting_uploads_.erase(first);
  uploading_.push_back(&call);
  call.ReadMessage(/*may_wait=*/false);
}

}  // namespace yearworm
