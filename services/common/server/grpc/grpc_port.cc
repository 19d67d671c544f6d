#include "services/common/server/grpc/grpc_port.h"

#include <atomic>
#include <future>
#include <optional>

#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/channel.h"
#include "api/refusal.h"
#include "grpcpp/grpcpp.h"
#include "services/common/log.h"
#include "services/common/server/acceptor.h"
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

// We accept the connections, and hand them to gRPC, which can neither limit nor tell them.
struct GrpcPort::State {
  void HandOver(int socket, const std::string& peer, int listener) {
    thread.FromLoop([this, socket, peer, listener] {
      if (thread.stopping() || !sockets.Admit(socket, peer)) return void(close(socket));
      grpc::experimental::ExternalConnectionAcceptor::NewConnectionParameters connection;
      connection.listener_fd = listener;
      connection.fd = socket;
      inlet->HandleNewConnection(&connection);
    });
  }

  absl::StatusOr<int> Listen() {
    // As with any gRPC server, either wildcard stands for every address of both families.
    absl::string_view port = options.listen;
    if (!absl::ConsumePrefix(&port, "0.0.0.0:") && !absl::ConsumePrefix(&port, "[::]:")) {
      return acceptor.Listen(options.listen, "--listen");
    }
    const absl::StatusOr<int> both = acceptor.Listen(absl::StrCat("[::]:", port), "--listen");
    return both.ok() ? both : acceptor.Listen(absl::StrCat("0.0.0.0:", port), "--listen");
  }

  EventLoop& loop;
  Dispatcher& dispatcher;
  const GrpcOptions options;
  const std::string address_header;
  grpc::ServerBuilder builder;
  grpc::ResourceQuota quota;
  const std::unique_ptr<grpc::ServerCompletionQueue> queue = builder.AddCompletionQueue();
  // For gRPC's thread.
  OpenSockets sockets{options.max_connections};
  GrpcThread thread{loop, *queue, sockets};
  Acceptor acceptor{loop, std::bind_front(&State::HandOver, this)};
  std::optional<GrpcService> service;
  std::unique_ptr<grpc::experimental::ExternalConnectionAcceptor> inlet;
  std::unique_ptr<grpc::Server> server;
  // At most a second old.
  std::atomic<size_t> open_calls = 0;
};

GrpcPort::GrpcPort(EventLoop& loop, Dispatcher& dispatcher, GrpcOptions options,
                   std::string address_header)
    : state_(new State{loop, dispatcher, std::move(options), std::move(address_header)}) {}

GrpcPort::~GrpcPort() = default;

grpc::CompletionQueue& GrpcPort::queue() { return *state_->queue; }

absl::StatusOr<int> GrpcPort::Start(const std::string& tls_cert, const std::string& tls_key) {
  State& state = *state_;
  ASSIGN_OR_RETURN(const auto credentials, CredentialsIn(tls_cert, tls_key));
  ASSIGN_OR_RETURN(const int port, state.Listen());
  Configure(state.options, state.builder);
  state.builder.SetResourceQuota(state.quota.Resize(state.options.memory_bytes));
  state.inlet = state.builder.experimental().AddExternalConnectionAcceptor(
      grpc::ServerBuilder::experimental_type::ExternalConnectionType::FROM_FD, credentials);
  state.builder.RegisterService(
      &state.service.emplace(state.dispatcher, state.thread, *state.queue, state.address_header));
  state.server = state.builder.BuildAndStart();
  if (!state.server)
    return absl::FailedPreconditionError("The key in --tls-key does not fit the certificate.");
  state.service->Serve();
  state.thread.Start([&state](size_t calls) {
    state.quota.Resize(state.options.memory_bytes + calls * kBytesPerCall);
    state.sockets.Sweep();
    state.open_calls = calls;
  });
  state.loop.Post([&state] { state.acceptor.Start(); });
  return port;
}

void GrpcPort::Drain(absl::Duration patience) {
  if (!state_->server) return;
  state_->loop.Await([this] { state_->acceptor.Close(); });
  const std::future<void> shutdown = std::async(std::launch::async, [&] {
    state_->server->Shutdown(
        gpr_time_add(gpr_now(GPR_CLOCK_MONOTONIC),
                     gpr_time_from_millis(absl::ToInt64Milliseconds(patience), GPR_TIMESPAN)));
  });
  while (shutdown.wait_for(std::chrono::seconds(1)) == std::future_status::timeout) {
    if (const size_t calls = state_->open_calls; calls > 0) {
      LogInfo("waiting for gRPC calls to end", {{"calls", absl::StrCat(calls)}});
    } else {
      // gRPC waits for every client to confirm that it has heard, which one that is gone never
      // does.
      LogInfo("closing gRPC connections whose clients do not answer");
      grpc_server_cancel_all_calls(state_->server->c_server());
    }
  }
}

void GrpcPort::Stop() {
  if (state_->server) state_->thread.Stop();
}

}  // namespace yearworm
