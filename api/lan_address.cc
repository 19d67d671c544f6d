#include "api/lan_address.h"

#include <arpa/inet.h>
#include <ifaddrs.h>
#include <net/if.h>

#include <array>
#include <fstream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace yearworm {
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

}  // namespace yearworm
