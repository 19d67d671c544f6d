// Connects to a Yearworm service, with the keepalive settings that the services expect.
#ifndef YEARWORM_API_CHANNEL_H_
#define YEARWORM_API_CHANNEL_H_

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "absl/status/statusor.h"

namespace grpc {
class Channel;
}  // namespace grpc

namespace yearworm {

struct TlsOptions {
  // Whether to use TLS, trusting the system's authorities. `ca_file` implies it.
  bool enabled = false;
  // A PEM file of the authorities to trust instead.
  std::string ca_file;
};

// A channel that is opened anew while it cannot connect. Once a name has had no address, as a
// headless Kubernetes Service has none without a ready pod, gRPC waits up to two minutes between
// look-ups. No argument or call shortens that wait, but a new channel looks at once. Thread-safe.
class RenewingChannel {
 public:
  // `address` is HOST:PORT or any gRPC target. If it resolves to several servers, calls go to each
  // in turn. It connects at its first call. Fails only if `ca_file` cannot be read.
  static absl::StatusOr<std::unique_ptr<RenewingChannel>> Open(const std::string& address,
                                                               const TlsOptions& tls);

  // The channel for the next call.
  std::shared_ptr<grpc::Channel> Get();

  // Whether `channel` is the one that Get() gave last.
  bool Is(const std::shared_ptr<grpc::Channel>& channel) const;

  // Use Open.
  RenewingChannel(std::string address, TlsOptions tls, std::shared_ptr<grpc::Channel> channel);

 private:
  const std::string address_;
  const TlsOptions tls_;

  // Guards the rest.
  mutable std::mutex mutex_;
  std::shared_ptr<grpc::Channel> channel_;
  std::chrono::steady_clock::time_point opened_ = std::chrono::steady_clock::now();
};

// The contents of a certificate or key file.
absl::StatusOr<std::string> ReadPemFile(const std::string& path);

}  // namespace yearworm

#endif  // YEARWORM_API_CHANNEL_H_
