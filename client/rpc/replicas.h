// The way to one service, through any of its replicas.
#ifndef YEARWORM_CLIENT_RPC_REPLICAS_H_
#define YEARWORM_CLIENT_RPC_REPLICAS_H_

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "api/calls.h"
#include "api/channel.h"
#include "google/protobuf/descriptor.pb.h"

namespace grpc {
class ClientContext;
}  // namespace grpc

namespace yearworm::client {

// The reason of the failure when no replica answered at all.
inline constexpr char kUnreachable[] = "SERVER_UNREACHABLE";

// 128 random bits, in hexadecimal.
std::string NewRequestId();

struct CallOptions {
  // Sent as the bearer, unless empty.
  std::string token;
  // The match that the call is about, if any. It chooses the replica, here and in a proxy.
  std::string match_id;
  // The deadline of the first try. It doubles once every replica has missed it, so that a slow
  // answer still arrives.
  absl::Duration try_timeout = absl::Milliseconds(1200);
  // How long to go on trying.
  absl::Duration patience = absl::Seconds(10);
  // False for a call that must not take effect twice and has no request id. It is sent only to
  // a replica that is connected, and again only after a refusal that changed nothing.
  bool repeatable = true;
  // True for a call that every proxy routes. Once the service
  // has answered, UNIMPLEMENTED is then a proxy's 404 while it has no route, and is tried again.
  bool always_routed = false;
  // Ends the call with CANCELLED.
  std::stop_token stop;
};

// `options` for a call of `method`, by its package's three options in the protos.
template <typename Flag, typename Number>
CallOptions ForMethod(CallOptions options, const google::protobuf::MethodDescriptor& method,
                      const Flag& read_only, const Flag& idempotent, const Number& work_seconds) {
  const auto& traits = method.options();
  options.repeatable = traits.GetExtension(read_only) || traits.GetExtension(idempotent);
  options.try_timeout += absl::Seconds(traits.GetExtension(work_seconds));
  options.patience = std::max(options.patience, options.try_timeout);
  return options;
}

// One blocking try at the call of that path.
absl::Status CallOnce(const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context,
                      const std::string& path, const google::protobuf::MessageLite& request,
                      google::protobuf::MessageLite& response);

// Thread-safe. A match's calls go to the replica that it hashes to, unless that has failed lately.
// Other calls stay with one replica until that fails, and then move to the next.
class Replicas {
 public:
  using Try =
      std::function<absl::Status(const std::shared_ptr<grpc::Channel>&, grpc::ClientContext&)>;

  // Says where the service is now. Called from any thread while no replica answers.
  using Relocate = std::function<std::vector<std::string>()>;

  // `service` is for messages: "game service". Connects at the first call. Fails if there is no
  // address or the TLS options cannot be used.
  static absl::StatusOr<std::shared_ptr<Replicas>> Open(std::string service,
                                                        std::vector<std::string> addresses,
                                                        const TlsOptions& tls,
                                                        Relocate relocate = {});

  // Runs `attempt`, which makes one blocking call with the channel and context that it is given,
  // until a server gives an answer that waiting would not change. If nothing has ever answered on
  // this connection and nothing listens, it gives up within two seconds.
  absl::Status Call(const CallOptions& options, const Try& attempt);

  // The same for the call that takes `request`.
  template <typename Request>
  absl::StatusOr<ResponseOf<Request>> Send(const CallOptions& options, const Request& request) {
    ResponseOf<Request> response;
    absl::Status status = Call(options, [&](const auto& channel, grpc::ClientContext& context) {
      return CallOnce(channel, context, PathOf(MethodOf<Request>()), request, response);
    });
    if (!status.ok()) return status;
    return response;
  }

  std::vector<std::string> addresses() const;

  // The replica to try next.
  std::shared_ptr<grpc::Channel> channel(absl::string_view match_id = {}) const;

  // Use Open.
  Replicas(std::string service, TlsOptions tls, Relocate relocate);

 private:
  friend class Retrier;

  absl::Status SetAddresses(std::vector<std::string> addresses);
  // Makes calls go elsewhere.
  void Abandon(const std::shared_ptr<grpc::Channel>& failed);

  const std::string service_;
  const TlsOptions tls_;
  const Relocate relocate_;
  std::atomic<bool> ever_answered_ = false;

  mutable std::mutex mutex_;
  std::vector<std::string> addresses_;
  std::vector<std::unique_ptr<RenewingChannel>> channels_;
  // When each replica last failed.
  std::vector<absl::Time> failure_times_;
};

// Decides whether, when and where one call or stream is tried again. Not thread-safe. Its arguments
// must outlive it.
class Retrier {
 public:
  Retrier(Replicas& replicas, const CallOptions& options);

  // Adds the credential and the match to a try. Refuses a credential that no header could carry.
  absl::Status Authorize(grpc::ClientContext& context) const;

  // How long the next try may take to be answered.
  absl::Duration try_timeout() const { return try_timeout_; }

  // Says that a server answered, which ends an outage.
  void Answered();

  // Returns OK when it is time for the next try, and otherwise the failure to report.
  absl::Status Failed(const std::shared_ptr<grpc::Channel>& channel, const absl::Status& failure);

  // Whether another try could fare better.
  bool IsTransient(const absl::Status& failure) const;

  // The failure to report if there is to be no other try.
  absl::Status GiveUp(const absl::Status& failure) const;

 private:
  void Pause(absl::Duration at_least);

  Replicas& replicas_;
  const CallOptions& options_;
  absl::Duration try_timeout_;
  absl::Time outage_start_;
  size_t failures_ = 0;
  int rounds_ = 0;
  bool timed_out_ = false;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_RPC_REPLICAS_H_
