// A WebSocket on a connection that has asked for one.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_HTTP_WEBSOCKET_H_
#define YEARWORM_SERVICES_COMMON_SERVER_HTTP_WEBSOCKET_H_

#include <functional>
#include <memory>
#include <string>

#include "services/common/server/http/exchange.h"

namespace yearworm::http {

class Socket;

// Takes the socket over, and answers `request`. See Exchange::Upgrade().
void AcceptWebSocket(std::shared_ptr<Socket> socket, const RequestHead& request,
                     const std::string& subprotocol, bool json,
                     std::function<void(const std::shared_ptr<Wire>&)> opened);

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_SERVER_HTTP_WEBSOCKET_H_
