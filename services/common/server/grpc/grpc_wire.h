// The server's end of a gRPC call, in raw bytes.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_WIRE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_WIRE_H_

#include <deque>
#include <string>

#include "grpcpp/grpcpp.h"
#include "grpcpp/impl/service_type.h"
#include "services/common/server/dispatcher.h"
#include "services/common/server/grpc/grpc_thread.h"

namespace yearworm {

// Serves every method of a dispatcher that has a descriptor. It does what gRPC's generated code
// would, for all methods alike, and takes each call as a two-way stream. That looks the same on the
// wire, and lets the dispatcher decide from the headers before a request is read.
class GrpcService final : public grpc::Service {
 public:
  // For `address_header`, see CallerOf().
  GrpcService(Dispatcher& dispatcher, GrpcThread& thread, grpc::ServerCompletionQueue& arrivals,
              std::string address_header);

  // Begins to take calls. Call it once the server has started, and before gRPC's thread does.
  void Serve();

 private:
  class GrpcWire;
  struct Entry {
    std::string path;
    const Route* route;
  };

  void AddPath(std::string path, const Route& route);
  void AwaitCall(int index);

  Dispatcher& dispatcher_;
  GrpcThread& thread_;
  grpc::ServerCompletionQueue& arrivals_;
  const std::string address_header_;
  std::deque<Entry> entries_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_GRPC_GRPC_WIRE_H_
