#include "services/common/grpc_caller.h"

#include "grpcpp/server_context.h"

namespace yearworm {

Caller CallerOf(const grpc::ServerContextBase& context, const std::string& address_header) {
  const auto& headers = context.client_metadata();
  const std::string peer = context.peer();
  Caller caller{.is_local = IsLocalAddress(peer)};
  if (const auto header = headers.find("authorization"); header != headers.end()) {
    caller.secret = std::string{BearerToken({header->second.data(), header->second.size()})};
  }
  const auto [first, last] = headers.equal_range(address_header);
  if (first == last) {
    caller.network = NetworkOf(peer);
  } else {
    const grpc::string_ref list = std::prev(last)->second;
    caller.network = ForwardedNetwork({list.data(), list.size()});
  }
  return caller;
}

}  // namespace yearworm
