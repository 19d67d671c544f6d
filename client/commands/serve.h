// What `serve` and `party` share.
#ifndef YEARWORM_CLIENT_COMMANDS_SERVE_H_
#define YEARWORM_CLIENT_COMMANDS_SERVE_H_

#include <string>

#include "client/cli/command.h"
#include "client/launcher/local_servers.h"

namespace yearworm::client {

// The first game replica's gRPC port, if it is free.
inline constexpr int kServePort = 7410;

// --host, without the brackets of an IPv6 address.
std::string HostFrom(const Arguments& arguments, const std::string& fallback);

Parameter DatabaseUrlParameter();

// The line of `serve --json`, without its braces.
std::string ReportAsJsonFields(const ServeReport& report);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_COMMANDS_SERVE_H_
