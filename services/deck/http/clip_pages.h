// Serves what is under /clip/: the page that plays a clip or a preview, and a clip's audio.
// Neither says anything about the song. clips/clip_addresses.h describes the addresses.
#ifndef YEARWORM_SERVICES_DECK_HTTP_CLIP_PAGES_H_
#define YEARWORM_SERVICES_DECK_HTTP_CLIP_PAGES_H_

#include "services/common/server/http/http_server.h"
#include "services/deck/app/methods.h"

namespace yearworm::deck {

// Answers a request for any other path with 404.
http::HttpServer::PageHandler ClipPages(Dispatcher& dispatcher, const PageRoutes& routes);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_HTTP_CLIP_PAGES_H_
