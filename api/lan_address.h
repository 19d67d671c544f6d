// Where phones find this computer.
#ifndef YEARWORM_API_LAN_ADDRESS_H_
#define YEARWORM_API_LAN_ADDRESS_H_

#include <string>

namespace yearworm {

// The IPv4 address by which other devices on the local network reach this computer, or 127.0.0.1.
// That of an interface with a default route is preferred to a container bridge's. Loopback and VPN
// tunnels cannot broadcast, which rules them out.
std::string LanAddress();

}  // namespace yearworm

#endif  // YEARWORM_API_LAN_ADDRESS_H_
