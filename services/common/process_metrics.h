// The metrics that come from the kernel: CPU time, memory, open files and connections.
#ifndef YEARWORM_SERVICES_COMMON_PROCESS_METRICS_H_
#define YEARWORM_SERVICES_COMMON_PROCESS_METRICS_H_

#include <vector>

#include "prometheus/collectable.h"
#include "prometheus/metric_family.h"

namespace yearworm {

// Reads /proc at each scrape. Thread-safe.
class ProcessMetrics : public prometheus::Collectable {
 public:
  explicit ProcessMetrics(int grpc_port);
  std::vector<prometheus::MetricFamily> Collect() const override;

 private:
  const int grpc_port_;
  const double start_time_seconds_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_PROCESS_METRICS_H_
