#include "services/common/metrics.h"

#include "prometheus/exposer.h"
#include "prometheus/registry.h"
#include "services/common/process_metrics.h"

namespace yearworm {

Metrics::Metrics() : registry_(std::make_shared<prometheus::Registry>()) {}

Metrics::~Metrics() = default;

prometheus::Counter& Metrics::Counter(const std::string& name, const std::string& help,
                                      const prometheus::Labels& labels) {
  return prometheus::BuildCounter().Name(name).Help(help).Register(*registry_).Add(labels);
}

prometheus::Gauge& Metrics::Gauge(const std::string& name, const std::string& help,
                                  const prometheus::Labels& labels) {
  return prometheus::BuildGauge().Name(name).Help(help).Register(*registry_).Add(labels);
}

prometheus::Histogram& Metrics::Histogram(const std::string& name, const std::string& help,
                                          const std::vector<double>& buckets,
                                          const prometheus::Labels& labels) {
  auto& family = prometheus::BuildHistogram().Name(name).Help(help).Register(*registry_);
  return family.Add(labels, buckets);
}

MethodMetrics& Metrics::ForMethod(const std::string& name) {
  std::unique_ptr<MethodMetrics>& known = methods_[name];
  if (!known) known = std::make_unique<MethodMetrics>(*this, name);
  return *known;
}

const std::vector<double>& Metrics::LatencyBuckets() {
  static const std::vector<double> buckets = {0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05,
                                              0.1,    0.25,  0.5,    1,     2.5,  5,     10};
  return buckets;
}

absl::StatusOr<int> Metrics::Serve(const std::string& address, int grpc_port) {
  // Never destroyed: stopping it takes up to two seconds, and it holds the metrics only weakly.
  static prometheus::Exposer* exposer = nullptr;
  try {
    exposer = new prometheus::Exposer(address, /*num_threads=*/2);
  } catch (const std::exception&) {
    return absl::FailedPreconditionError("Cannot serve metrics on " + address +
                                         ": the port is taken, or the address is not IP:PORT.");
  }
  process_ = std::make_shared<ProcessMetrics>(grpc_port);
  exposer->RegisterCollectable(registry_);
  exposer->RegisterCollectable(process_);
  return exposer->GetListeningPorts().at(0);
}

MethodMetrics::MethodMetrics(Metrics& metrics, std::string method)
    : metrics_(metrics),
      method_(std::move(method)),
      duration_(metrics.Histogram("yearworm_rpc_duration_seconds",
                                  "The time from a call's arrival to its answer.",
                                  Metrics::LatencyBuckets(), {{"method", method_}})) {
  Calls(absl::StatusCode::kOk);
}

void MethodMetrics::Record(absl::StatusCode code, absl::Duration elapsed) {
  Count(code);
  duration_.Observe(absl::ToDoubleSeconds(elapsed));
}

void MethodMetrics::Count(absl::StatusCode code) { Calls(code).Increment(); }

prometheus::Counter& MethodMetrics::Calls(absl::StatusCode code) {
  std::atomic<prometheus::Counter*>& known = calls_.at(static_cast<size_t>(code));
  if (known.load() == nullptr) {
    known = &metrics_.Counter("yearworm_rpc_calls_total", "Finished calls, by method and code.",
                              {{"method", method_}, {"code", absl::StatusCodeToString(code)}});
  }
  return *known.load();
}

}  // namespace yearworm
