#include "services/deck/http/clip_site.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <sstream>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "services/common/log.h"

namespace yearworm::deck {
namespace {

constexpr int kMaxConnections = 500;

// The IPv4 address by which other devices on the local network reach this computer. That of an
// interface with a default route is preferred to a container bridge's. Loopback and VPN tunnels
// cannot broadcast, which rules them out.
std::string LanAddress() {
  std::ostringstream routes;
  routes << std::ifstream("/proc/net/route").rdbuf();
  std::string best;
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) interfaces = nullptr;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    constexpr unsigned kWanted = IFF_RUNNING | IFF_BROADCAST;
    if (each->ifa_addr == nullptr || each->ifa_addr->sa_family != AF_INET ||
        (each->ifa_flags & kWanted) != kWanted) {
      continue;
    }
    const bool has_default_route =
        absl::StrContains(routes.str(), absl::StrCat("\n", each->ifa_name, "\t00000000\t"));
    if (best.empty() || has_default_route) {
      std::array<char, INET_ADDRSTRLEN> text{};
      best = inet_ntop(AF_INET, &reinterpret_cast<const sockaddr_in*>(each->ifa_addr)->sin_addr,
                       text.data(), text.size());
    }
    if (has_default_route) break;
  }
  freeifaddrs(interfaces);
  return best.empty() ? "127.0.0.1" : best;
}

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
