// A service's Prometheus metrics, and those that both services have.
#ifndef YEARWORM_SERVICES_COMMON_METRICS_H_
#define YEARWORM_SERVICES_COMMON_METRICS_H_

#include <array>
#include <atomic>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "prometheus/counter.h"
#include "prometheus/gauge.h"
#include "prometheus/histogram.h"
#include "prometheus/labels.h"

namespace prometheus {
class Collectable;
class Registry;
}  // namespace prometheus

namespace yearworm {

class MethodMetrics;

// Thread-safe. A look-up takes a lock that scrapes hold, so keep the reference that it returns,
// which lives as long as this object. Label values must come from a fixed set.
class Metrics {
 public:
  Metrics();
  ~Metrics();

  prometheus::Counter& Counter(const std::string& name, const std::string& help,
                               const prometheus::Labels& labels = {});
  prometheus::Gauge& Gauge(const std::string& name, const std::string& help,
                           const prometheus::Labels& labels = {});
  prometheus::Histogram& Histogram(const std::string& name, const std::string& help,
                                   const std::vector<double>& buckets,
                                   const prometheus::Labels& labels = {});

  // Not thread-safe: it is for setting a server up.
  MethodMetrics& ForMethod(const std::string& name);

  // From half a millisecond to ten seconds.
  static const std::vector<double>& LatencyBuckets();

  // Serves /metrics on HOST:PORT, with the process's CPU time, memory and open files, and the
  // connections to `grpc_port`. Returns the port, which matters if 0 was asked for. For one call
  // in the life of a process.
  absl::StatusOr<int> Serve(const std::string& address, int grpc_port);

 private:
  std::shared_ptr<prometheus::Registry> registry_;
  std::shared_ptr<prometheus::Collectable> process_;
  std::map<std::string, std::unique_ptr<MethodMetrics>> methods_;
};

// Counts and times the calls of one method, as yearworm_rpc_calls_total and
// yearworm_rpc_duration_seconds. Thread-safe.
class MethodMetrics {
 public:
  MethodMetrics(Metrics& metrics, std::string method);

  void Record(absl::StatusCode code, absl::Duration elapsed);
  // For a stream, whose duration says nothing about speed.
  void Count(absl::StatusCode code);

 private:
  static constexpr size_t kStatusCodes = 17;
  prometheus::Counter& Calls(absl::StatusCode code);

  Metrics& metrics_;
  const std::string method_;
  prometheus::Histogram& duration_;
  std::array<std::atomic<prometheus::Counter*>, kStatusCodes> calls_{};
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_METRICS_H_
