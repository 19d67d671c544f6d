#include "api/channel.h"

#include <fstream>
#include <sstream>

#include "absl/strings/match.h"
#include "absl/synchronization/mutex.h"
#include "api/refusal.h"
#include "grpcpp/create_channel.h"

namespace yearworm {
namespace {

// Debian builds Abseil with its debugging aids on, so that each of gRPC's locks would update a
// global graph. Both services and the client link this file.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): it only sets a flag.
[[maybe_unused]] const bool kDeadlockDetectionOff = [] {
  absl::SetMutexDeadlockDetectionMode(absl::OnDeadlockCycle::kIgnore);
  return true;
}();

// Until then, gRPC's own waits between look-ups are shorter than this.
constexpr auto kRenewalAge = std::chrono::seconds(4);

absl::StatusOr<std::shared_ptr<grpc::Channel>> OpenChannel(const std::string& address,
                                                           const TlsOptions& tls) {
  auto credentials = grpc::InsecureChannelCredentials();
  if (tls.enabled || !tls.ca_file.empty()) {
    grpc::SslCredentialsOptions ssl;
    if (!tls.ca_file.empty()) {
      ASSIGN_OR_RETURN(ssl.pem_root_certs, ReadPemFile(tls.ca_file));
    }
    credentials = grpc::SslCredentials(ssl);
  }
  grpc::ChannelArguments arguments;
  arguments.SetLoadBalancingPolicyName("round_robin");
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 10'000);
  arguments.SetInt(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 10'000);
  arguments.SetInt(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  // gRPC's own back-off grows to two minutes, long after a restarted server is back.
  arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Despite its name, this is how long one attempt to connect may take.
  arguments.SetInt(GRPC_ARG_MIN_RECONNECT_BACKOFF_MS, 3000);
  arguments.SetInt(GRPC_ARG_DNS_MIN_TIME_BETWEEN_RESOLUTIONS_MS, 2000);
  // Callers retry with their request ids, so gRPC need not keep a copy of each message.
  arguments.SetInt(GRPC_ARG_ENABLE_RETRIES, 0);
  if (absl::StartsWith(address, "127.") || absl::StartsWith(address, "localhost:") ||
      absl::StartsWith(address, "[::1]")) {
    arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  }
  arguments.SetMaxReceiveMessageSize(64 << 20);
  return grpc::CreateCustomChannel(address, credentials, arguments);
}

}  // namespace

absl::StatusOr<std::unique_ptr<RenewingChannel>> RenewingChannel::Open(const std::string& address,
                                                                       const TlsOptions& tls) {
  ASSIGN_OR_RETURN(std::shared_ptr<grpc::Channel> channel, OpenChannel(address, tls));
  return std::make_unique<RenewingChannel>(address, tls, std::move(channel));
}

RenewingChannel::RenewingChannel(std::string address, TlsOptions tls,
                                 std::shared_ptr<grpc::Channel> channel)
    : address_(std::move(address)), tls_(std::move(tls)), channel_(std::move(channel)) {}

std::shared_ptr<grpc::Channel> RenewingChannel::Get() {
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now - opened_ >= kRenewalAge &&
      channel_->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_TRANSIENT_FAILURE) {
    opened_ = now;
    channel_ = OpenChannel(address_, tls_).value_or(channel_);
  }
  return channel_;
}

bool RenewingChannel::Is(const std::shared_ptr<grpc::Channel>& channel) const {
  const std::lock_guard lock(mutex_);
  return channel_ == channel;
}

absl::StatusOr<std::string> ReadPemFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  if (!absl::StrContains(text.str(), "-----BEGIN ")) {
    return Refusal(absl::StatusCode::kInvalidArgument, "BAD_PEM_FILE",
                   path + " cannot be read, or is not a PEM file.");
  }
  return text.str();
}

}  // namespace yearworm
