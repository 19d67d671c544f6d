#include "services/deck/http/clip_site.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "api/lan_address.h"
#include "services/common/log.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxConnections = 500;

}  // namespace

absl::Status CheckClipSite(const ClipSiteOptions& options) {
  absl::string_view host = options.url;
  if (!host.empty() &&
      (!(absl::ConsumePrefix(&host, "http://") || absl::ConsumePrefix(&host, "https://")) ||
       host.empty() || host.find_first_of("?#") != absl::string_view::npos ||
       !std::all_of(host.begin(), host.end(), absl::ascii_isgraph))) {
    return absl::InvalidArgumentError("--clip-url takes a URL such as https://example.com.");
  }
  const size_t colon = options.listen.rfind(':');
  int port = 0;
  if (!options.listen.empty() &&
      (colon == std::string::npos || !absl::SimpleAtoi(options.listen.substr(colon + 1), &port) ||
       port < 1 || port > 0xffff)) {
    return absl::InvalidArgumentError(
        "--clip-listen takes HOST:PORT with a port other than 0, such as 0.0.0.0:7430.");
  }
  return absl::OkStatus();
}

ClipSite::ClipSite(EventLoop& loop, ClipSiteOptions options)
    : options_(std::move(options)),
      may_open_(!options_.listen.empty()),
      port_(loop,
            {.on_request =
                 [this](const auto& exchange) {
                   pages_(exchange, http::CallerOf(exchange->request(), ""));
                 },
             .on_bad_request = [](http::Exchange& exchange, int status,
                                  absl::string_view /*why*/) { exchange.Respond({status}, ""); },
             .idle_limit = absl::Seconds(30)},
            port_metrics_) {}

void ClipSite::Locate(const std::string& http_url) {
  std::string url(absl::StripSuffix(options_.url, "/"));
  if (url.empty()) {
    const std::string lan = absl::StrCat("//", LanAddress(), ":");
    url = absl::StrReplaceAll(options_.listen.empty() ? http_url : "http://" + options_.listen,
                              {{"//0.0.0.0:", lan}, {"//[::]:", lan}});
  }
  const std::lock_guard lock(mutex_);
  url_ = std::move(url);
}

std::string ClipSite::Open() {
  const std::lock_guard lock(mutex_);
  if (!may_open_) return url_;
  const auto opened = port_.Start(options_.listen, kMaxConnections);
  may_open_ = !opened.ok();
  if (opened.ok()) {
    LogInfo("serving clips", {{"address", options_.listen}, {"url", url_}});
  } else {
    LogWarning("cannot listen for phones; choose another --clip-listen",
               {{"address", options_.listen}});
  }
  return url_;
}

void ClipSite::Close() {
  const std::lock_guard lock(mutex_);
  may_open_ = false;
  port_.Stop(absl::InfinitePast());
}

}  // namespace yearworm::deck
