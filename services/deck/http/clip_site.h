// Where players' phones reach this replica's clips.
#ifndef YEARWORM_SERVICES_DECK_HTTP_CLIP_SITE_H_
#define YEARWORM_SERVICES_DECK_HTTP_CLIP_SITE_H_

#include <mutex>
#include <string>

#include "absl/status/status.h"
#include "services/common/server/http/http_server.h"

namespace yearworm::deck {

struct ClipSiteOptions {
  // What phones are told, such as "https://example.com". Empty: the address of the clip port, or
  // else that of the HTTP port.
  std::string url;
  // HOST:PORT of a port that serves nothing but clips, without TLS. Empty: there is none.
  std::string listen;
};

// Fails with a sentence for the operator.
absl::Status CheckClipSite(const ClipSiteOptions& options);

// Thread-safe. The clip port stays closed until Open(), so a computer that holds no clips does not
// listen to its network.
class ClipSite {
 public:
  ClipSite(EventLoop& loop, ClipSiteOptions options);

  // Says what the clip port answers with. Call it before any other thread can call Open().
  void ServeWith(http::HttpServer::PageHandler pages) { pages_ = std::move(pages); }

  // Works out the site's URL, once the HTTP port's is known. That is empty if there is no such
  // port.
  void Locate(const std::string& http_url);

  // Opens the clip port if there is one, and gives the site's URL, which is empty if nothing serves
  // clips. A failure to listen is logged, and the next call tries again.
  std::string Open();

  // Closes the clip port for good.
  void Close();

 private:
  const ClipSiteOptions options_;
  http::HttpServer::PageHandler pages_;
  std::mutex mutex_;
  // Both are guarded by `mutex_`.
  std::string url_;
  bool may_open_;
  // Not published, since the HTTP port's metrics have the same names.
  Metrics port_metrics_;
  http::Listener port_;
};

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_HTTP_CLIP_SITE_H_
