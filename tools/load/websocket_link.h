// One PlayMatch stream on a WebSocket of its own, as a browser has it.
#ifndef YEARWORM_TOOLS_LOAD_WEBSOCKET_LINK_H_
#define YEARWORM_TOOLS_LOAD_WEBSOCKET_LINK_H_

#include <memory>

#include "tools/load/link.h"
#include "tools/load/socket.h"

namespace yearworm::client {

// `request` is the stream's first message. The link has one call, so the calls' ids mean nothing.
// It keeps itself alive until that has closed.
std::shared_ptr<Link> OpenWebSocket(boost::asio::io_context& io, const Destination& to,
                                    const CallHead& head, absl::string_view request,
                                    CallHandlers handlers);

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_WEBSOCKET_LINK_H_
