// Finds a call of the API by the type of its request.
#ifndef YEARWORM_API_CALLS_H_
#define YEARWORM_API_CALLS_H_

#include <string>

#include "google/protobuf/descriptor.h"

namespace yearworm {

// The build specialises this for each call, from the protos.
template <typename Request>
struct CallTypes;

template <typename Request>
using ResponseOf = typename CallTypes<Request>::Response;

template <typename Request>
const google::protobuf::MethodDescriptor& MethodOf() {
  return *google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
      CallTypes<Request>::kMethod);
}

// "/PACKAGE.Service/Method".
inline std::string PathOf(const google::protobuf::MethodDescriptor& method) {
  return std::string("/").append(method.service()->full_name()).append("/").append(method.name());
}

}  // namespace yearworm

#include "yearworm/call_types.inc"

#endif  // YEARWORM_API_CALLS_H_
