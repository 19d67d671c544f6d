#include "services/common/server/grpc/grpc_port.h"

#include <optional>

#include "absl/strings/str_cat.h"
#include "api/channel.h"
#include "api/refusal.h"
#include "grpcpp/grpcpp.h"
#include "services/common/server/grpc/grpc_wire.h"

namespace yearworm {
namespace {

constexpr int kMaxStreamsPerConnection = 10'000;
// A stream may have a connection of its own.
constexpr size_t kBytesPerCall = 48 << 10;

absl::StatusOr<std::shared_ptr<grpc::ServerCredentials>> CredentialsIn(const std::string& cert,
                                                                       const std::string& key) {
  if (cert.empty()) return grpc::InsecureServerCredentials();
  grpc::SslServerCredentialsOptions ssl;
  auto& pair = ssl.pem_key_cert_pairs.emplace_back();
  ASSIGN_OR_RETURN(pair.cert_chain, ReadPemFile(cert));
  ASSIGN_OR_RETURN(pair.private_key, ReadPemFile(key));
  return grpc::SslServerCredentials(ssl);
}

void Configure(const GrpcOptions& options, grpc::ServerBuilder& builder) {
  // gRPC would apply its one limit only when all of a message has come. See ArrivalWatch.
  builder.SetMaxReceiveMessageSize(-1);
  // With gRPC's default, a second server would share a taken port unnoticed.
  builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
  builder.AddChannelArgument(GRPC_ARG_MAX_CONCURRENT_STREAMS, kMaxStreamsPerConnection);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_CHANNELZ, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_COMPRESSION, 0);
  builder.AddChannelArgument(GRPC_ARG_ENABLE_PER_MESSAGE_DECOMPRESSION, 0);
  // Probing for a larger window costs pings and timers on every connection, and would let any
  // caller send megabytes on each stream before being asked for them.
  builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 30'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIMEOUT_MS, 20'000);
  builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_PERMIT_WITHOUT_CALLS, 1);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MAX_PINGS_WITHOUT_DATA, 0);
  builder.AddChannelArgument(GRPC_ARG_HTTP2_MIN_RECV_PING_INTERVAL_WITHOUT_DATA_MS, 900);
  if (options.max_connection_age_seconds > 0) {
    constexpr int kMaxSeconds = 24 * 3600;
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_MS,
                               std::min(options.max_connection_age_seconds, kMaxSeconds) * 1000);
    builder.AddChannelArgument(GRPC_ARG_MAX_CONNECTION_AGE_GRACE_MS, 60'000);
  }
}

}  // namespace

struct GrpcPort::State {
  Scheduler& loop;
  Dispatcher& dispatcher;
  const GrpcOptions options;
  const std::string address_header;
  grpc::ServerBuilder builder;
  grpc::ResourceQuota quota;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  GrpcThread thread{loop, *queue};
  std::optional<GrpcService> service;
  std::unique_ptr<grpc::Server> server;
};

GrpcPort::GrpcPort(Scheduler& loop, Dispatcher& dispatcher, GrpcOptions options,
                   std::string address_header)
    : state_(new State{loop, dispatcher, std::move(options), std::move(address_header)}) {}

GrpcPort::~GrpcPort() = default;

grpc::CompletionQueue& GrpcPort::queue() { return *state_->queue; }

absl::StatusOr<int> GrpcPort::Start(const std::string& tls_cert, const std::string& tls_key) {
  State& state = *state_;
  ASSIGN_OR_RETURN(const auto credentials, CredentialsIn(tls_cert, tls_key));
  int port = 0;
  Configure(state.options, state.builder);
  state.builder.SetResourceQuota(state.quota.Resize(state.options.memory_bytes));
  state.builder.AddListeningPort(state.options.listen, credentials, &port);
  state.builder.RegisterService(
      &state.service.emplace(state.dispatcher, state.thread, *state.queue, state.address_header));
  state.server = state.builder.BuildAndStart();
  if (!state.server) {
    return absl::FailedPreconditionError(
        absl::StrCat("Cannot listen on ", state.options.listen,
                     ": the port is taken, or the address is not HOST:PORT",
                     tls_cert.empty() ? "." : ", or the key does not fit the certificate."));
  }
  state.service->Serve();
  state.thread.Start([&state](size_t calls) {
    state.quota.Resize(state.options.memory_bytes + calls * kBytesPerCall);
  });
  return port;
}

void GrpcPort::Drain(absl::Duration patience) {
  if (!state_->server) return;
  state_->server->Shutdown(
      gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                   gpr_time_from_millis(absl::ToInt64Milliseconds(patience), GPR_TIMESPAN)));
}

void GrpcPort::Stop() {
  if (state_->server) state_->thread.Stop();
}

}  // namespace yearworm
