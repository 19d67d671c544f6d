// The way to one service, through any of its replicas.
#ifndef YEARWORM_CLIENT_RPC_CONNECTION_H_
#define YEARWORM_CLIENT_RPC_CONNECTION_H_

#include <atomic>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "api/channel.h"

namespace grpc {
class ClientContext;
class Status;
}  // namespace grpc

namespace yearworm::client {

// The reason of the failure when no replica answered at all.
inline constexpr char kUnreachable[] = "SERVER_UNREACHABLE";

// 128 random bits, in hexadecimal.
std::string NewRequestId();

struct CallOptions {
  // Sent as the bearer, unless empty.
  std::string token;
  // The deadline of the first try. It doubles once every replica has missed it, so that a slow
  // answer still arrives.
  absl::Duration try_timeout = absl::Milliseconds(1200);
  // How long to go on trying.
  absl::Duration patience = absl::Seconds(10);
  // False for a call that must not take effect twice and has no request id. It is then sent once,
  // to a replica that is connected.
  bool repeatable = true;
  // Ends the call with CANCELLED.
  std::stop_token stop;
};

// Thread-safe. It stays with one replica until that fails, and then moves to the next.
class Connection {
 public:
  using Try =
      std::function<grpc::Status(const std::shared_ptr<grpc::Channel>&, grpc::ClientContext&)>;

  // `service` is for messages: "game service". Connects at the first call. Fails if there is no
  // address or the TLS options cannot be used.
  static absl::StatusOr<std::shared_ptr<Connection>> Open(std::string service,
                                                          std::vector<std::string> addresses,
                                                          const TlsOptions& tls);

  // Runs `attempt`, which makes one blocking call with the channel and context that it is given,
  // until a server gives an answer that waiting would not change. If nothing has ever answered on
  // this connection and nothing listens, it gives up after about a second.
  absl::Status Call(const CallOptions& options, const Try& attempt);

  const std::vector<std::string>& addresses() const { return addresses_; }

  // For streams, which do their own retrying: the index of the replica in use, and its channel.
  size_t current() const { return current_; }
  const std::shared_ptr<grpc::Channel>& channel(size_t replica) const { return channels_[replica]; }
  // Says that a replica answered, or that it failed and the next one should be used.
  void ReportAnswer() { ever_answered_ = true; }
  void ReportFailure(size_t replica);
  bool ever_answered() const { return ever_answered_; }
  // The failure to report after giving up, where `last` is that of the last try.
  absl::Status GiveUp(const absl::Status& last) const;

  // Use Open.
  Connection(std::string service, std::vector<std::string> addresses,
             std::vector<std::shared_ptr<grpc::Channel>> channels);

 private:
  const std::string service_;
  const std::vector<std::string> addresses_;
  const std::vector<std::shared_ptr<grpc::Channel>> channels_;
  std::atomic<size_t> current_ = 0;
  std::atomic<bool> ever_answered_ = false;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_CONNECTION_H_
