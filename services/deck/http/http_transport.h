// Serves the deck service over HTTP. It only translates: every decision is the dispatcher's.
#ifndef YEARWORM_SERVICES_DECK_HTTP_HTTP_TRANSPORT_H_
#define YEARWORM_SERVICES_DECK_HTTP_HTTP_TRANSPORT_H_

#include <memory>

#include "services/common/http/http_server.h"
#include "services/deck/dispatch/dispatcher.h"

namespace yearworm::deck {

Origin OriginOf(const http::RequestHead& request);

// Call it before the server starts.
void ServeOverHttp(http::HttpServer& server, const std::weak_ptr<Dispatcher>& dispatcher);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_HTTP_HTTP_TRANSPORT_H_
