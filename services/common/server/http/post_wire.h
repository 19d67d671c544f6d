// A call that came as an HTTP POST, in the Connect protocol or in gRPC-Web.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_POST_WIRE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_POST_WIRE_H_

#include <memory>

#include "services/common/server/http/exchange.h"
#include "services/common/server/http/wire_format.h"
#include "services/common/server/wire.h"

namespace yearworm::http {

// `headers` are added to the response.
std::shared_ptr<Wire> WireOverPost(std::shared_ptr<Exchange> exchange, WireFormat format,
                                   Headers headers);

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_POST_WIRE_H_
