// gRPC's health protocol. The health of "liveness" is SERVING while the event loop runs. That of ""
// and of every service is the server's readiness.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HEALTH_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HEALTH_H_

#include <set>

#include "prometheus/gauge.h"
#include "services/common/server/dispatcher.h"

namespace yearworm {

// For the event loop, once calls come. It starts alive and not ready.
class Health {
 public:
  // Adds its two methods.
  Health(Dispatcher& dispatcher, prometheus::Gauge& ready_gauge);

  void SetReady(bool ready);
  bool ready() const { return ready_; }
  // Reports not ready for good, and ends the watches.
  void BeginDrain();

 private:
  class Watch;

  prometheus::Gauge& ready_gauge_;
  std::set<Watch*> watches_;
  bool ready_ = false;
  bool draining_ = false;
};

// Adds the other standard service of gRPC, which describes all of the dispatcher's methods.
void AddReflection(Dispatcher& dispatcher);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HEALTH_H_
