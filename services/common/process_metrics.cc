#include "services/common/process_metrics.h"

#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "absl/strings/match.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"

namespace yearworm {
namespace {

using prometheus::MetricType;

prometheus::MetricFamily Sample(const char* name, const char* help, MetricType type, double value) {
  prometheus::ClientMetric metric;
  metric.counter.value = value;
  metric.gauge.value = value;
  return {name, help, type, {metric}};
}

double CpuSeconds() {
  timespec used{};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
  return absl::ToDoubleSeconds(absl::DurationFromTimespec(used));
}

double ResidentBytes() {
  double all_pages = 0;
  double resident_pages = 0;
  std::ifstream("/proc/self/statm") >> all_pages >> resident_pages;
  return resident_pages * getpagesize();
}

double OpenFiles() {
  std::error_code ignored;
  return std::distance(std::filesystem::directory_iterator("/proc/self/fd", ignored), {});
}

double MaxOpenFiles() {
  rlimit limit{};
  getrlimit(RLIMIT_NOFILE, &limit);
  return limit.rlim_cur;
}

// gRPC does not tell how many connections it has, so the kernel's tables are asked.
double ConnectionsTo(int port) {
  constexpr char kEstablished[] = "01";
  const std::string suffix = absl::StrFormat(":%04X", port);
  int count = 0;
  for (const char* path : {"/proc/self/net/tcp", "/proc/self/net/tcp6"}) {
    std::ifstream table(path);
    for (std::string line; std::getline(table, line);) {
      const std::vector<absl::string_view> cells = absl::StrSplit(line, ' ', absl::SkipEmpty());
      if (cells.size() > 3 && absl::EndsWith(cells[1], suffix) && cells[3] == kEstablished) ++count;
    }
  }
  return count;
}

}  // namespace

ProcessMetrics::ProcessMetrics(int grpc_port)
    : grpc_port_(grpc_port), start_time_seconds_(absl::ToUnixSeconds(absl::Now())) {}

std::vector<prometheus::MetricFamily> ProcessMetrics::Collect() const {
  return {
      Sample("process_cpu_seconds_total", "User and system CPU time.", MetricType::Counter,
             CpuSeconds()),
      Sample("process_resident_memory_bytes", "Resident memory.", MetricType::Gauge,
             ResidentBytes()),
      Sample("process_open_fds", "Open file descriptors.", MetricType::Gauge, OpenFiles()),
      Sample("process_max_fds", "The limit on open file descriptors.", MetricType::Gauge,
             MaxOpenFiles()),
      Sample("process_start_time_seconds", "When the process started, since 1970.",
             MetricType::Gauge, start_time_seconds_),
      Sample("yearworm_connections", "Open connections to the gRPC port.", MetricType::Gauge,
             ConnectionsTo(grpc_port_)),
  };
}

}  // namespace yearworm
