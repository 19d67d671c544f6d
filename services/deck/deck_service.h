// The gRPC edge of the deck service: who may call what, and on which threads it runs.
#ifndef YEARWORM_SERVICES_DECK_DECK_SERVICE_H_
#define YEARWORM_SERVICES_DECK_DECK_SERVICE_H_

#include <memory>

#include "services/common/metrics.h"
#include "services/common/server.h"
#include "services/deck/findings.h"

namespace grpc {
class Service;
}  // namespace grpc

namespace yearworm::deck {

// `metrics` and `findings` must outlive the service, and the service must outlive its calls.
std::unique_ptr<grpc::Service> MakeDeckService(const ServerOptions& options, Metrics& metrics,
                                               Findings& findings);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_DECK_SERVICE_H_
