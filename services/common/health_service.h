// gRPC's health protocol. gRPC's own implementation uses the callback API, whose polling threads
// would compete with the game service's event loop for every network event.
#ifndef YEARWORM_SERVICES_COMMON_HEALTH_SERVICE_H_
#define YEARWORM_SERVICES_COMMON_HEALTH_SERVICE_H_

#include <condition_variable>
#include <mutex>

#include "grpc/health/v1/health.grpc.pb.h"
#include "prometheus/gauge.h"

namespace yearworm {

// Thread-safe. Starts alive and not ready.
class HealthService final : public grpc::health::v1::Health::Service {
 public:
  explicit HealthService(prometheus::Gauge& ready_gauge) : ready_gauge_(ready_gauge) {}

  void SetReady(bool ready);
  // Reports not ready for good, and ends the watches.
  void BeginDrain();

  grpc::Status Check(grpc::ServerContext* context,
                     const grpc::health::v1::HealthCheckRequest* request,
                     grpc::health::v1::HealthCheckResponse* response) override;
  grpc::Status Watch(grpc::ServerContext* context,
                     const grpc::health::v1::HealthCheckRequest* request,
                     grpc::ServerWriter<grpc::health::v1::HealthCheckResponse>* writer) override;

 private:
  // Needs `mutex_`.
  grpc::health::v1::HealthCheckResponse::ServingStatus StatusOf(const std::string& service) const;

  prometheus::Gauge& ready_gauge_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool ready_ = false;
  bool draining_ = false;
  int watches_ = 0;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_HEALTH_SERVICE_H_
