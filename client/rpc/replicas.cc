#include "client/rpc/replicas.h"

#include <sodium.h>

#include <algorithm>
#include <condition_variable>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/time/clock.h"
#include "api/grpc_status.h"
#include "api/library_versions.h"
#include "api/refusal.h"
#include "api/routing.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "grpcpp/impl/codegen/proto_utils.h"

namespace yearworm::client {
namespace {

// Long enough for a replica that was just killed to be started again.
constexpr absl::Duration kPatienceWithClosedPorts = absl::Milliseconds(1500);
constexpr absl::Duration kFirstPause = absl::Milliseconds(40);
constexpr absl::Duration kLongestPause = absl::Milliseconds(400);
constexpr absl::Duration kLongestTry = absl::Seconds(30);
constexpr absl::Duration kAvoidFailed = absl::Minutes(1);
constexpr size_t kMaxTokenBytes = 1024;

// A service gives every refusal a reason. Any other failure arose on the way.
bool IsRefusal(const absl::Status& failure) {
  return ReasonOf(failure) != absl::StatusCodeToString(failure.code());
}

void PrepareLibraries() {
  static const bool prepared = [] {
    // gRPC's complaints would land in the middle of a screen, and failures say the same.
    if (std::getenv("GRPC_VERBOSITY") == nullptr) {
      RedirectLibraryLogs([](absl::string_view, bool, absl::string_view) {});
    }
    return sodium_init() >= 0;
  }();
  if (!prepared) std::abort();
}

absl::Status Stopped() { return absl::CancelledError("The call was cancelled."); }

// Fails without having sent anything.
absl::Status AwaitConnection(grpc::Channel& channel) {
  const auto deadline = absl::ToChronoTime(absl::Now() + absl::Seconds(2));
  while (true) {
    const grpc_connectivity_state state = channel.GetState(/*try_to_connect=*/true);
    if (state == GRPC_CHANNEL_READY) return absl::OkStatus();
    if (state == GRPC_CHANNEL_TRANSIENT_FAILURE || !channel.WaitForStateChange(state, deadline)) {
      return absl::UnavailableError("No connection.");
    }
  }
}

}  // namespace

std::string NewRequestId() {
  PrepareLibraries();
  std::string bytes(16, '\0');
  randombytes_buf(bytes.data(), bytes.size());
  return absl::BytesToHexString(bytes);
}

absl::Status CallOnce(const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context,
                      const std::string& path, const google::protobuf::MessageLite& request,
                      google::protobuf::MessageLite& response) {
  using Message = google::protobuf::MessageLite;
  grpc::CompletionQueue queue;
  grpc::Status status;
  const auto call = grpc::TemplatedGenericStub<Message, Message>(channel).PrepareUnaryCall(
      &context, path, request, &queue);
  call->StartCall();
  call->Finish(&response, &status, &queue);
  void* tag = nullptr;
  bool ok = false;
  std::ignore = queue.Next(&tag, &ok);
  return FromGrpc(status);
}

absl::StatusOr<std::shared_ptr<Replicas>> Replicas::Open(std::string service,
                                                         std::vector<std::string> addresses,
                                                         const TlsOptions& tls, Relocate relocate) {
  PrepareLibraries();
  auto replicas = std::make_shared<Replicas>(std::move(service), tls, std::move(relocate));
  RETURN_IF_ERROR(replicas->SetAddresses(std::move(addresses)));
  return replicas;
}

Replicas::Replicas(std::string service, TlsOptions tls, Relocate relocate)
    : service_(std::move(service)), tls_(std::move(tls)), relocate_(std::move(relocate)) {}

absl::Status Replicas::SetAddresses(std::vector<std::string> addresses) {
  if (addresses.empty()) {
    return absl::InvalidArgumentError(absl::StrCat("The ", service_, " has no address."));
  }
  const std::lock_guard lock(mutex_);
  if (addresses == addresses_) return absl::OkStatus();
  std::vector<std::unique_ptr<RenewingChannel>> channels;
  for (const std::string& address : addresses) {
    ASSIGN_OR_RETURN(channels.emplace_back(), RenewingChannel::Open(address, tls_));
  }
  addresses_ = std::move(addresses);
  channels_ = std::move(channels);
  failure_times_.assign(channels_.size(), absl::InfinitePast());
  return absl::OkStatus();
}

std::vector<std::string> Replicas::addresses() const {
  const std::lock_guard lock(mutex_);
  return addresses_;
}

std::shared_ptr<grpc::Channel> Replicas::channel(absl::string_view match_id) const {
  const std::lock_guard lock(mutex_);
  if (IsRoutable(match_id)) {
    for (const size_t index : RankReplicas(match_id, channels_.size())) {
      if (absl::Now() - failure_times_[index] > kAvoidFailed) return channels_[index]->Get();
    }
  }
  return channels_[std::ranges::min_element(failure_times_) - failure_times_.begin()]->Get();
}

void Replicas::Abandon(const std::shared_ptr<grpc::Channel>& failed) {
  const std::lock_guard lock(mutex_);
  for (size_t index = 0; index < channels_.size(); ++index) {
    if (channels_[index]->Is(failed)) failure_times_[index] = absl::Now();
  }
}

absl::Status Replicas::Call(const CallOptions& options, const Try& attempt) {
  Retrier retrier(*this, options);
  while (true) {
    const std::shared_ptr<grpc::Channel> replica = channel(options.match_id);
    absl::Status status = options.repeatable ? absl::OkStatus() : AwaitConnection(*replica);
    if (status.ok()) {
      grpc::ClientContext context;
      RETURN_IF_ERROR(retrier.Authorize(context));
      context.set_deadline(absl::ToChronoTime(absl::Now() + retrier.try_timeout()));
      const std::stop_callback cancel(options.stop, [&context] { context.TryCancel(); });
      status = attempt(replica, context);
      if (status.ok()) {
        retrier.Answered();
        return status;
      }
      if (!options.repeatable && !absl::IsResourceExhausted(status)) return retrier.GiveUp(status);
    }
    RETURN_IF_ERROR(retrier.Failed(replica, status));
  }
}

Retrier::Retrier(Replicas& replicas, const CallOptions& options)
    : replicas_(replicas), options_(options), try_timeout_(options.try_timeout) {}

absl::Status Retrier::Authorize(grpc::ClientContext& context) const {
  const std::string& token = options_.token;
  if (token.size() > kMaxTokenBytes ||
      !std::all_of(token.begin(), token.end(), absl::ascii_isprint)) {
    return Refusal(absl::StatusCode::kUnauthenticated, "BAD_TOKEN",
                   "That is not a token: it is too long, or has characters that no token has.");
  }
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
  if (IsRoutable(options_.match_id)) context.AddMetadata(kMatchHeader, options_.match_id);
  return absl::OkStatus();
}

void Retrier::Answered() {
  replicas_.ever_answered_ = true;
  try_timeout_ = options_.try_timeout;
  failures_ = 0;
  rounds_ = 0;
  timed_out_ = false;
}

bool Retrier::IsTransient(const absl::Status& failure) const {
  switch (failure.code()) {
    case absl::StatusCode::kUnavailable:
    case absl::StatusCode::kDeadlineExceeded:
      return true;
    case absl::StatusCode::kCancelled:
    case absl::StatusCode::kInternal:
    case absl::StatusCode::kUnknown:
      return !IsRefusal(failure);  // The ways in which gRPC reports a stream that was cut.
    case absl::StatusCode::kUnimplemented:
      return options_.always_routed && replicas_.ever_answered_ && !IsRefusal(failure);
    case absl::StatusCode::kResourceExhausted:
      return IsRefusal(failure);
    default:
      return false;
  }
}

absl::Status Retrier::Failed(const std::shared_ptr<grpc::Channel>& channel,
                             const absl::Status& failure) {
  if (IsRefusal(failure)) replicas_.ever_answered_ = true;
  if (options_.stop.stop_requested() || !IsTransient(failure)) return GiveUp(failure);
  const bool stays = StaysOnReplica(failure);
  if (!stays) replicas_.Abandon(channel);
  timed_out_ |= absl::IsDeadlineExceeded(failure);
  if (failures_++ == 0) outage_start_ = absl::Now();
  if (!stays && failures_ % replicas_.addresses().size() != 0) return absl::OkStatus();

  // Every replica has had its turn, or no other would do better.
  const bool signs_of_life = replicas_.ever_answered_ || timed_out_;
  const absl::Duration patience =
      signs_of_life ? options_.patience : std::min(options_.patience, kPatienceWithClosedPorts);
  const absl::Duration left = patience - (absl::Now() - outage_start_);
  const absl::Duration advised = RetryDelayOf(failure).value_or(absl::ZeroDuration());
  if (advised >= left) return GiveUp(failure);
  if (timed_out_) {
    try_timeout_ = std::max(options_.try_timeout, std::min({try_timeout_ * 2, left, kLongestTry}));
  }
  if (replicas_.relocate_ && !IsRefusal(failure)) {
    replicas_.SetAddresses(replicas_.relocate_()).IgnoreError();
  }
  Pause(advised);
  return options_.stop.stop_requested() ? Stopped() : absl::OkStatus();
}

void Retrier::Pause(absl::Duration at_least) {
  // The jitter keeps the clients of a dead replica from all coming back at once.
  const absl::Duration base = std::min(kFirstPause * (1 << std::min(rounds_++, 8)), kLongestPause);
  const absl::Duration pause = base * (50 + randombytes_uniform(51)) / 100;
  const std::shared_ptr<grpc::Channel> next = replicas_.channel(options_.match_id);
  const absl::Time start = absl::Now();
  if (next->GetState(/*try_to_connect=*/true) != GRPC_CHANNEL_READY) {
    // gRPC completes a connection only while some thread waits inside it.
    next->WaitForConnected(absl::ToChronoTime(start + pause));
  } else {
    at_least += pause;
  }
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_until(
      lock, options_.stop, absl::ToChronoTime(start + at_least), [] { return false; });
}

absl::Status Retrier::GiveUp(const absl::Status& failure) const {
  if (options_.stop.stop_requested()) return Stopped();
  if (IsRefusal(failure)) return failure;
  const std::string where = absl::StrCat("the ", replicas_.service_, " at ",
                                         absl::StrJoin(replicas_.addresses(), " or "));
  if (absl::IsUnimplemented(failure) && !IsTransient(failure)) {
    return absl::UnimplementedError(
        absl::StrCat("This call is not known to ", where, "; check the address and the version."));
  }
  if (!IsTransient(failure)) return failure;
  absl::string_view cause = "check that it is running";
  if (absl::IsDeadlineExceeded(failure)) {
    cause = "it did not answer in time";
  } else if (absl::IsUnimplemented(failure)) {
    cause = "a proxy answers, but has no route to it";
  } else if (absl::StrContains(absl::AsciiStrToLower(failure.message()), "handshake") ||
             absl::StrContains(failure.message(), "peer certificate")) {
    cause = "the TLS handshake failed, so check --tls and --tls-ca";
  } else if (absl::StrContains(failure.message(), "DNS resolution failed")) {
    cause = "that name cannot be resolved";
  }
  return Refusal(absl::StatusCode::kUnavailable, kUnreachable,
                 absl::StrCat("Cannot reach ", where, ": ", cause, "."));
}

}  // namespace yearworm::client
