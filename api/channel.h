// Connects to a Yearworm service, with the keepalive settings that the services expect.
#ifndef YEARWORM_API_CHANNEL_H_
#define YEARWORM_API_CHANNEL_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
class ChannelArguments;
}  // namespace grpc

namespace yearworm {

struct TlsOptions {
  // Whether to use TLS, trusting the system's authorities. `ca_file` implies it.
  bool enabled = false;
  // A PEM file of the authorities to trust instead.
  std::string ca_file;
};

// `address` is HOST:PORT or any gRPC target. If it resolves to several servers, calls go to each in
// turn. Every channel has connections of its own, made at its first call. Fails only if `ca_file`
// cannot be read.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const TlsOptions& tls);

// The same, with further arguments.
absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const TlsOptions& tls,
                                                           grpc::ChannelArguments arguments);

// The contents of a certificate or key file.
absl::StatusOr<std::string> ReadPemFile(const std::string& path);

}  // namespace yearworm

#endif  // YEARWORM_API_CHANNEL_H_
