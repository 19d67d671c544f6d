#include "services/common/health_service.h"

#include <optional>

#include "absl/cleanup/cleanup.h"
#include "google/protobuf/descriptor.h"

namespace yearworm {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

// Each watch holds a thread.
constexpr int kMaxWatches = 16;

}  // namespace

void HealthService::SetReady(bool ready) {
  const std::lock_guard lock(mutex_);
  ready_ = ready && !draining_;
  ready_gauge_.Set(ready_ ? 1 : 0);
  changed_.notify_all();
}

void HealthService::BeginDrain() {
  {
    const std::lock_guard lock(mutex_);
    draining_ = true;
  }
  SetReady(false);
}

HealthCheckResponse::ServingStatus HealthService::StatusOf(const std::string& service) const {
  if (service == "liveness") return HealthCheckResponse::SERVING;
  if (!service.empty() &&
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(service) == nullptr) {
    return HealthCheckResponse::SERVICE_UNKNOWN;
  }
  return ready_ ? HealthCheckResponse::SERVING : HealthCheckResponse::NOT_SERVING;
}

grpc::Status HealthService::Check(grpc::ServerContext* /*context*/,
                                  const HealthCheckRequest* request,
                                  HealthCheckResponse* response) {
  const std::lock_guard lock(mutex_);
  response->set_status(StatusOf(request->service()));
  if (response->status() == HealthCheckResponse::SERVICE_UNKNOWN) {
    return {grpc::StatusCode::NOT_FOUND, "There is no such service."};
  }
  return grpc::Status::OK;
}

grpc::Status HealthService::Watch(grpc::ServerContext* context, const HealthCheckRequest* request,
                                  grpc::ServerWriter<HealthCheckResponse>* writer) {
  std::unique_lock lock(mutex_);
  if (watches_ >= kMaxWatches) {
    return {grpc::StatusCode::RESOURCE_EXHAUSTED, "At most 16 health watches may be open."};
  }
  ++watches_;
  const absl::Cleanup uncount = [this] { --watches_; };
  std::optional<HealthCheckResponse::ServingStatus> sent;
  while (!context->IsCancelled()) {
    HealthCheckResponse response;
    response.set_status(StatusOf(request->service()));
    if (sent != response.status()) {
      sent = response.status();
      lock.unlock();
      writer->Write(response);
      lock.lock();
    } else if (draining_) {
      break;
    } else {
      // A synchronous handler is not woken by a cancellation, so it has to look.
      changed_.wait_for(lock, std::chrono::seconds(1));
    }
  }
  return {grpc::StatusCode::UNAVAILABLE, "The server is shutting down."};
}

}  // namespace yearworm
