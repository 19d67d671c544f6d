// gRPC's reflection protocol, by which tools such as grpcurl learn the API from the server.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_REFLECTION_H_
#define YEARWORM_SERVICES_COMMON_SERVER_REFLECTION_H_

#include "services/common/server/dispatcher.h"

namespace yearworm {

// Adds the method, which describes all of the dispatcher's own.
void AddReflection(Dispatcher& dispatcher);

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_REFLECTION_H_
