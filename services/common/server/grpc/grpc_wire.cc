#include "services/common/server/grpc/grpc_wire.h"

#include <array>
#include <atomic>
#include <optional>

#include "absl/strings/match.h"
#include "absl/strings/str_replace.h"
#include "api/grpc_status.h"
#include "grpcpp/support/async_stream.h"
#include "services/common/server/call.h"
#include "services/common/server/inflate.h"

namespace yearworm {
namespace {

// How many calls of each method can be accepted between two turns of gRPC's thread.
constexpr int kOpenCallSlots = 16;
// HTTP/2 lets a caller send this much unasked, so reading it before the dispatcher has asked is
// free.
constexpr size_t kUnaskedBytes = size_t{16} << 10;
// After a message up to this size, the next is taken without waiting. It has nearly always been
// sent by then, and telling the event loop so would cost more than the sending.
constexpr size_t kSmallMessageBytes = size_t{4} << 10;

// gRPC itself would unpack a message to a thousand times its size, so that is turned off. It does
// not say whether it left one compressed, but the first two bytes do. As Protobuf, gzip's are not
// valid, and deflate's would be a number in field 15, which no request has.
bool IsCompressed(absl::string_view message) {
  if (absl::StartsWith(message, "\x1f\x8b")) return true;
  return message.size() >= 2 && message[0] == 0x78 &&
         (0x7800 + static_cast<unsigned char>(message[1])) % 31 == 0;
}

absl::StatusOr<Incoming> TakeMessage(grpc::ByteBuffer& buffer, size_t max_bytes) {
  grpc::ByteBuffer taken;
  taken.Swap(&buffer);
  if (taken.Length() > max_bytes) return absl::ResourceExhaustedError("");
  std::vector<grpc::Slice> slices;
  std::ignore = taken.Dump(&slices);
  Incoming message;
  message.bytes.reserve(taken.Length());
  for (const grpc::Slice& slice : slices) {
    message.bytes.append(reinterpret_cast<const char*>(slice.begin()), slice.size());
  }
  if (!IsCompressed(message.bytes)) return message;
  // Damaged data stays as it is, and then cannot be parsed.
  message.unpack = [](const std::string& packed, size_t limit) {
    return Inflate(packed, limit).value_or(packed);
  };
  return message;
}

// Lends `bytes` to gRPC without copying them.
grpc::Slice Lend(SharedBytes bytes) {
  auto* owner = new SharedBytes(std::move(bytes));
  return {const_cast<char*>((*owner)->data()), (*owner)->size(),
          [](void* held) { delete static_cast<SharedBytes*>(held); }, owner};
}

}  // namespace

// The functions of Wire are for the event loop, and only pass their work on. All else is for gRPC's
// thread. gRPC's tags are plain pointers, so it holds itself for as long as gRPC has one of its
// own.
class GrpcService::GrpcWire final : public Wire, public std::enable_shared_from_this<GrpcWire> {
 public:
  GrpcWire(GrpcService& service, int index)
      : Wire(/*json=*/false),
        service_(service),
        index_(index),
        queue_(thread().PickQueue(std::holds_alternative<Method::Stream>(route().method.function))),
        read_unasked_(route().method.limits.bytes <= kUnaskedBytes) {}

  void Await() {
    self_ = shared_from_this();
    call_->context.AsyncNotifyWhenDone(&on_done_);
    service_.RequestAsyncBidiStreaming(index_, &call_->context, &call_->stream, queue_.completions,
                                       &service_.arrivals_, &on_arrival_);
  }

  void Read(const ReadLimits& limits) override {
    if (!std::exchange(read_unasked_, false))
      Order([limits](GrpcWire& wire) { wire.StartRead(limits); });
  }

  bool Write(const SharedBytes& shared, absl::string_view own) override {
    const int weight = (shared ? shared->size() : 0) + own.size() <= kSmallMessageBytes ? 1 : 2;
    const bool has_room = (unsent_ += weight) < 2;
    Order([message = Outgoing{shared, std::string{own}, weight}](GrpcWire& wire) mutable {
      wire.unwritten_.push_back(std::move(message));
      wire.Pump();
    });
    return has_room;
  }

  void Answer(std::string response) override {
    Order([response =
               SharedBytes(std::make_shared<std::string>(std::move(response)))](GrpcWire& wire) {
      const grpc::Slice bytes = Lend(response);
      wire.writing_ = true;
      wire.call_->stream.WriteAndFinish(grpc::ByteBuffer(&bytes, 1), {}, grpc::Status::OK,
                                        &wire.on_written_);
    });
  }

  void Finish(const absl::Status& outcome) override {
    Order([outcome](GrpcWire& wire) {
      wire.outcome_ = outcome;
      wire.Pump();
    });
  }

  void Cancel() override {
    Order([](GrpcWire& wire) { wire.call_->context.TryCancel(); });
  }

 private:
  struct GrpcCall {
    grpc::ServerContext context;
    grpc::ServerAsyncReaderWriter<grpc::ByteBuffer, grpc::ByteBuffer> stream{&context};
    grpc::ByteBuffer incoming;
  };
  struct Outgoing {
    SharedBytes shared;
    std::string own;
    int weight;
  };

  GrpcThread& thread() const { return service_.thread_; }
  const Route& route() const { return *service_.entries_[index_].route; }

  // Runs `step` on gRPC's thread, unless the call is over by then.
  template <typename Step>
  void Order(Step step) {
    thread().FromLoop([self = shared_from_this(), step = std::move(step)]() mutable {
      if (!self->done_ && !self->thread().stopping()) step(*self);
    });
  }

  void OnArrival(bool ok) {
    // gRPC completes nothing else for a call that never came.
    if (!ok) return Release();
    ++queue_.calls;
    arrived_ = true;
    if (thread().stopping()) return ReleaseIfIdle();
    service_.AwaitCall(index_);
    // A call that is cancelled at once can be reported done before it is reported at all.
    if (done_) return ReleaseIfIdle();
    const auto header = [&headers = call_->context.client_metadata()](absl::string_view name) {
      const auto [first, last] = headers.equal_range({name.data(), name.size()});
      if (first == last) return absl::string_view();
      return absl::string_view(std::prev(last)->second.data(), std::prev(last)->second.size());
    };
    thread().ToLoop([self = self_, caller = CallerOf(call_->context.peer(), header,
                                                     service_.address_header_)]() mutable {
      self->service_.dispatcher_.Serve(self->route(), std::move(caller), self);
    });
    if (route().method.limits.bytes <= kUnaskedBytes)
      StartRead(ReadLimitsOf(route().method, /*json=*/false, /*trusted=*/false));
  }

  void StartRead(const ReadLimits& limits) {
    reading_ = owes_message_ = true;
    max_bytes_ = limits.bytes;
    if (limits.time != absl::InfiniteDuration()) {
      watched_ = thread().arrivals().Begin(
          {call_->context.peer(), limits, [this](const absl::Status& why) {
             watched_.reset();
             Report(why);
           }});
    }
    call_->stream.Read(&call_->incoming, &on_read_);
  }

  void OnRead(bool ok) {
    reading_ = false;
    if (watched_) thread().arrivals().End(*std::exchange(watched_, std::nullopt));
    Report(ok ? TakeMessage(call_->incoming, max_bytes_)
              : absl::CancelledError("No request came."));
    ReleaseIfIdle();
  }

  void Report(absl::StatusOr<Incoming> message) {
    if (!std::exchange(owes_message_, false)) return;
    thread().ToLoop([self = self_, message = std::move(message)]() mutable {
      self->TellRead(std::move(message));
    });
  }

  // gRPC takes one write at a time.
  void Pump() {
    if (writing_ || done_ || thread().stopping()) return;
    if (!unwritten_.empty()) {
      Outgoing next = std::move(unwritten_.front());
      unwritten_.erase(unwritten_.begin());
      std::array<grpc::Slice, 2> parts;
      size_t count = 0;
      if (next.shared) parts[count++] = Lend(std::move(next.shared));
      if (!next.own.empty()) parts[count++] = grpc::Slice(next.own);
      weight_being_written_ = next.weight;
      writing_ = true;
      call_->stream.Write(grpc::ByteBuffer(parts.data(), count), &on_written_);
    } else if (outcome_) {
      writing_ = true;
      call_->stream.Finish(ToGrpc(*std::exchange(outcome_, std::nullopt), call_->context),
                           &on_written_);
    }
  }

  void OnWritten(bool ok) {
    writing_ = false;
    const int weight = std::exchange(weight_being_written_, 0);
    if (const int before = unsent_.fetch_sub(weight); ok && before >= 2 && before - weight < 2) {
      thread().ToLoop([self = self_] { self->TellWritten(); });
    }
    Pump();
    ReleaseIfIdle();
  }

  void OnDone() {
    done_ = true;
    if (arrived_) thread().ToLoop([self = self_] { self->TellClosed(); });
    ReleaseIfIdle();
  }

  // Call these last in a completion: this object may be gone afterwards.
  void ReleaseIfIdle() {
    if (!arrived_ || !done_ || writing_ || reading_) return;
    --queue_.calls;
    Release();
  }
  void Release() {
    call_.reset();
    self_.reset();
  }

  // Every open stream has one of these, and all of it just fits a block of 3 KiB.
  GrpcService& service_;
  const int index_;
  int weight_being_written_ = 0;
  GrpcThread::Queue& queue_;
  // For the event loop. The first message is being read already.
  bool read_unasked_;
  // The weight of the messages that the loop has written and gRPC has not. At 2, the loop waits.
  std::atomic<int> unsent_ = 0;

  std::shared_ptr<GrpcWire> self_;
  std::optional<GrpcCall> call_{std::in_place};
  std::optional<ArrivalWatch::Handle> watched_;
  size_t max_bytes_ = 0;
  std::vector<Outgoing> unwritten_;
  std::optional<absl::Status> outcome_;
  bool arrived_ = false;
  bool reading_ = false;
  bool owes_message_ = false;
  bool writing_ = false;
  bool done_ = false;
  Completion on_arrival_ = [this](bool ok) { OnArrival(ok); };
  Completion on_read_ = [this](bool ok) { OnRead(ok); };
  Completion on_written_ = [this](bool ok) { OnWritten(ok); };
  Completion on_done_ = [this](bool) { OnDone(); };
};

GrpcService::GrpcService(Dispatcher& dispatcher, GrpcThread& thread,
                         grpc::ServerCompletionQueue& arrivals, std::string address_header)
    : dispatcher_(dispatcher),
      thread_(thread),
      arrivals_(arrivals),
      address_header_(std::move(address_header)) {
  for (const Route& route : dispatcher.routes()) {
    if (route.method.descriptor == nullptr) continue;
    const std::string path = PathOf(*route.method.descriptor);
    AddPath(path, route);
    // Many tools know reflection only by its first name.
    if (absl::StartsWith(path, "/grpc.reflection."))
      AddPath(absl::StrReplaceAll(path, {{".v1.", ".v1alpha."}}), route);
  }
}

void GrpcService::AddPath(std::string path, const Route& route) {
  entries_.push_back({std::move(path), &route});
  AddMethod(new grpc::internal::RpcServiceMethod(
      entries_.back().path.c_str(), grpc::internal::RpcMethod::BIDI_STREAMING, nullptr));
  MarkMethodRaw(static_cast<int>(entries_.size()) - 1);
}

void GrpcService::Serve() {
  for (size_t index = 0; index < entries_.size(); ++index) {
    for (int slot = 0; slot < kOpenCallSlots; ++slot) AwaitCall(static_cast<int>(index));
  }
}

void GrpcService::AwaitCall(int index) { std::make_shared<GrpcWire>(*this, index)->Await(); }

}  // namespace yearworm
