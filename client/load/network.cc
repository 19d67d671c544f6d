#include "client/load/network.h"

#include "absl/strings/str_cat.h"
#include "api/grpc_status.h"
#include "api/refusal.h"
#include "client/rpc/connection.h"
#include "google/protobuf/message.h"
#include "grpcpp/support/channel_arguments.h"

namespace yearworm::client {
namespace {

using std::chrono::milliseconds;
using std::chrono::seconds;

constexpr char kService[] = "/yearworm.game.v1.GameService/";
constexpr auto kTryTimeout = seconds(10);
constexpr auto kPatience = seconds(30);
constexpr auto kPatienceAtFirst = seconds(2);

grpc::ByteBuffer Serialise(const google::protobuf::Message& message) {
  const grpc::Slice bytes(message.SerializeAsString());
  return {&bytes, 1};
}

// Valid as long as `storage`.
absl::string_view Flatten(const grpc::ByteBuffer& buffer, grpc::Slice& storage) {
  if (!buffer.TrySingleSlice(&storage).ok() && !buffer.DumpToSingleSlice(&storage).ok()) return {};
  return {reinterpret_cast<const char*>(storage.begin()), storage.size()};
}

}  // namespace

struct Network::PendingCall {
  std::string method;
  size_t connection;
  std::string token;
  grpc::ByteBuffer request;
  Reply reply;
  Instant start = Now();
};

Network::~Network() {
  closing_ = true;
  timers_.clear();
  for (grpc::ClientContext* context : open_) context->TryCancel();
  RunUntil(Instant::max(), [this] { return open_.empty(); });
  queue_.Shutdown();
  void* tag = nullptr;
  for (bool ok = false; queue_.Next(&tag, &ok);) {
  }
}

absl::Status Network::Connect(const LoadPlan& plan) {
  run_id_ = client::NewRequestId();
  const size_t count = std::max<size_t>(plan.connections, plan.addresses.size());
  for (size_t i = 0; i < count; ++i) {
    grpc::ChannelArguments arguments;
    arguments.SetInt(GRPC_ARG_ENABLE_CHANNELZ, 0);
    // A fixed, wide window needs no probing and few updates.
    arguments.SetInt(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    arguments.SetInt(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 4 << 20);
    ASSIGN_OR_RETURN(auto channel,
                     OpenChannel(plan.addresses[i % plan.addresses.size()], plan.tls, arguments));
    stubs_.emplace_back(std::move(channel));
  }
  return absl::OkStatus();
}

void Network::RunUntil(Instant deadline, const std::function<bool()>& done) {
  while (true) {
    const Instant now = Now();
    while (!timers_.empty() && timers_.begin()->first <= now) {
      timers_.extract(timers_.begin()).mapped()();
    }
    if (now >= deadline || (done && done())) return;
    Instant wake = std::min(deadline, now + seconds(1));
    if (!timers_.empty()) wake = std::min(wake, timers_.begin()->first);
    void* tag = nullptr;
    bool ok = false;
    if (queue_.AsyncNext(&tag, &ok, gpr_time_from_nanos((wake - now).count(), GPR_TIMESPAN)) ==
        grpc::CompletionQueue::GOT_EVENT) {
      (*static_cast<Completion*>(tag))(ok);
    }
  }
}

Instant Network::RetryTime() {
  ++result_.retries;
  return Now() + milliseconds(std::uniform_int_distribution(10, 200)(random_));
}

std::string Network::NewRequestId() { return absl::StrCat(run_id_, "-", ++requests_); }

void Network::Open(grpc::ClientContext& context, const std::string& token) {
  if (!token.empty()) context.AddMetadata("authorization", "Bearer " + token);
  open_.insert(&context);
}

void Network::Call(const char* method, size_t connection, const std::string& token,
                   const google::protobuf::Message& request, Reply reply) {
  Try(std::make_shared<PendingCall>(PendingCall{absl::StrCat(kService, method), connection, token,
                                                Serialise(request), std::move(reply)}));
}

void Network::Try(const std::shared_ptr<PendingCall>& call) {
  struct Attempt {
    grpc::ClientContext context;
    std::unique_ptr<grpc::GenericClientAsyncResponseReader> reader;
    grpc::ByteBuffer response;
    grpc::Status status;
    Completion finished;
  };
  auto* attempt = new Attempt;
  attempt->finished = [this, call, attempt](bool) {
    const std::unique_ptr<Attempt> owner(attempt);
    open_.erase(&attempt->context);
    if (closing_) return;
    absl::Status status = FromGrpc(attempt->status);
    if (IsPassingFailure(status)) {
      if (Now() - call->start < (ever_answered_ ? kPatience : kPatienceAtFirst)) {
        ++call->connection;
        return At(RetryTime(), [this, call] { Try(call); });
      }
      if (attempt->status.error_details().empty()) {
        status = Refusal(status.code(), kUnreachable, "The game service cannot be reached.");
      }
    } else {
      ever_answered_ = true;
    }
    grpc::Slice storage;
    call->reply(status, status.ok() ? Flatten(attempt->response, storage) : "");
  };
  Open(attempt->context, call->token);
  attempt->context.set_deadline(std::chrono::system_clock::now() + kTryTimeout);
  attempt->reader = stubs_[call->connection % stubs_.size()].PrepareUnaryCall(
      &attempt->context, call->method, call->request, &queue_);
  attempt->reader->StartCall();
  attempt->reader->Finish(&attempt->response, &attempt->status, &attempt->finished);
}

bool IsPassingFailure(const absl::Status& status) {
  return absl::IsUnavailable(status) || absl::IsDeadlineExceeded(status) ||
         absl::IsCancelled(status);
}

SeatStream::SeatStream(Network& network, bool two_way, Handlers handlers)
    : network_(network),
      two_way_(two_way),
      handlers_(std::move(handlers)),
      on_start_([this](bool ok) { OnStart(ok); }),
      on_read_([this](bool ok) { OnRead(ok); }),
      on_written_([this](bool) {
        writing_ = false;
        Proceed();
      }),
      on_finish_([this](bool) {
        const std::unique_ptr<SeatStream> owner(this);
        network_.open_.erase(&context_);
        if (!network_.closing_) handlers_.on_close(FromGrpc(status_));
      }) {}

SeatStream* SeatStream::Open(Network& network, size_t connection, const std::string& token,
                             bool two_way, const google::protobuf::Message& first,
                             Handlers handlers) {
  auto* stream = new SeatStream(network, two_way, std::move(handlers));
  network.Open(stream->context_, token);
  stream->outgoing_.push_back(Serialise(first));
  stream->call_ = network.stubs_[connection % network.stubs_.size()].PrepareCall(
      &stream->context_, absl::StrCat(kService, two_way ? "PlayMatch" : "WatchMatch"),
      &network.queue_);
  stream->call_->StartCall(&stream->on_start_);
  return stream;
}

void SeatStream::Send(const google::protobuf::Message& message) {
  if (read_all_) return;
  outgoing_.push_back(Serialise(message));
  Proceed();
}

void SeatStream::OnStart(bool ok) {
  writing_ = false;
  read_all_ = !ok;
  if (ok) call_->Read(&incoming_, &on_read_);
  Proceed();
}

void SeatStream::OnRead(bool ok) {
  if (!ok) {
    read_all_ = true;
    return Proceed();
  }
  grpc::Slice storage;
  const absl::string_view message = Flatten(incoming_, storage);
  call_->Read(&incoming_, &on_read_);
  if (!network_.closing_) handlers_.on_message(message);
}

void SeatStream::Proceed() {
  if (writing_) return;
  if (read_all_) return call_->Finish(&status_, &on_finish_);
  if (outgoing_.empty()) return;
  writing_ = true;
  grpc::WriteOptions options;
  if (!two_way_) options.set_last_message();
  call_->Write(outgoing_.front(), options, &on_written_);
  outgoing_.erase(outgoing_.begin());
}

}  // namespace yearworm::client
