#include "services/common/server/health.h"

#include <optional>

#include "grpc/health/v1/health.pb.h"
#include "services/common/server/call.h"

namespace yearworm {
namespace {

using grpc::health::v1::HealthCheckRequest;
using grpc::health::v1::HealthCheckResponse;

HealthCheckResponse HealthOf(const HealthCheckRequest& request, bool ready) {
  const std::string& service = request.service();
  HealthCheckResponse response;
  response.set_status(ready || service == "liveness" ? HealthCheckResponse::SERVING
                                                     : HealthCheckResponse::NOT_SERVING);
  if (!service.empty() && service != "liveness" &&
      google::protobuf::DescriptorPool::generated_pool()->FindServiceByName(service) == nullptr) {
    response.set_status(HealthCheckResponse::SERVICE_UNKNOWN);
  }
  return response;
}

}  // namespace

class Health::Watch final : public StreamHandler {
 public:
  Watch(Health& health, Call& call) : health_(health), call_(call) {}

  void OnOpen() override { call_.Read(request_, /*may_wait=*/false); }
  void OnMessage(const absl::Status& status) override {
    if (!status.ok()) return call_.Finish(status);
    health_.watches_.insert(this);
    Report();
  }
  void OnWritten() override {
    writing_ = false;
    Report();
  }
  void OnClosed() override { health_.watches_.erase(this); }

  void Report() {
    const HealthCheckResponse response = HealthOf(request_, health_.ready_);
    if (!writing_ && std::exchange(sent_, response.status()) != response.status()) {
      writing_ = !call_.Write(nullptr, response.SerializeAsString());
    }
    if (!writing_ && health_.draining_)
      call_.Finish(absl::UnavailableError("The server is shutting down."));
  }

 private:
  Health& health_;
  Call& call_;
  HealthCheckRequest request_;
  std::optional<HealthCheckResponse::ServingStatus> sent_;
  bool writing_ = false;
};

Health::Health(Dispatcher& dispatcher, prometheus::Gauge& ready_gauge) : ready_gauge_(ready_gauge) {
  const auto& service = *HealthCheckRequest::descriptor()->file()->service(0);
  const auto check = [this](const std::shared_ptr<Call>& call, google::protobuf::Message& request) {
    const HealthCheckResponse response =
        HealthOf(static_cast<HealthCheckRequest&>(request), ready_);
    if (response.status() == HealthCheckResponse::SERVICE_UNKNOWN) {
      return call->Finish(absl::NotFoundError("There is no such service."));
    }
    call->Answer(response.SerializeAsString());
  };
  dispatcher.Add({.descriptor = service.FindMethodByName("Check"),
                  .request = &HealthCheckRequest::default_instance(),
                  .limits = kOpenRequest,
                  .function = Method::OnLoop(check)});
  dispatcher.Add({.descriptor = service.FindMethodByName("Watch"),
                  .limits = kOpenRequest,
                  .lane = &kStandardStreamsLane,
                  .function = Method::Stream(
                      [this](Call& call) { return std::make_shared<Watch>(*this, call); })});
}

void Health::SetReady(bool ready) {
  ready_ = ready && !draining_;
  ready_gauge_.Set(ready_ ? 1 : 0);
  for (Watch* watch : watches_) watch->Report();
}

void Health::BeginDrain() {
  draining_ = true;
  SetReady(false);
}

}  // namespace yearworm
