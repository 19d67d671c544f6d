#include "services/common/server/call.h"

#include <malloc.h>

#include "api/refusal.h"
#include "services/common/server/json.h"
#include "services/common/server_refusals.h"
#include "services/common/worker_pool.h"

namespace yearworm {
namespace {

constexpr size_t kJsonGrowth = 2;
constexpr size_t kLargestWithoutTurn = size_t{2} << 20;
// A call that has waited this long behind one that found the database unavailable is refused alike.
// Otherwise each call in a queue would wait out a time limit of its own, one after the other.
constexpr absl::Duration kMaxWaitInOutage = absl::Seconds(1);

absl::Status CallerHasGone() { return absl::CancelledError("The caller has gone."); }

}  // namespace

ReadLimits ReadLimitsOf(const Method& method, bool json, bool trusted) {
  const RequestLimits& limits = method.limits;
  return {
      .bytes = json ? kJsonGrowth * limits.bytes : limits.bytes,
      .time = trusted ? absl::Minutes(10) : absl::Seconds(limits.seconds + (limits.bytes >> 20)),
      .trusted = trusted};
}

Call::Call(Dispatcher& dispatcher, const Route& route, Caller caller, std::shared_ptr<Wire> wire)
    : dispatcher_(dispatcher),
      route_(route),
      caller_(std::move(caller)),
      arrival_(dispatcher.scheduler_.Uptime()),
      json_(wire->json()),
      wire_(std::move(wire)) {}

bool Call::trusted() const {
  return route_.method.gate != nullptr &&
         (caller_.role == Caller::Role::kOperator || caller_.role == Caller::Role::kService);
}

bool Call::is_upload() const { return route_.method.limits.bytes > kLargestWithoutTurn; }

void Call::Begin() {
  if (const absl::Status admitted = Admit(); !admitted.ok()) return Finish(admitted);
  if (const auto* open = std::get_if<Method::Stream>(&route_.method.function)) {
    stream_ = (*open)(*this);
    return stream_->OnOpen();
  }
  is_upload() ? dispatcher_.AwaitUploadTurn(*this) : ReadMessage(/*may_wait=*/false);
}

absl::Status Call::Admit() {
  const Method& method = route_.method;
  RETURN_IF_ERROR(dispatcher_.Authenticate(*this));
  if (method.gate != nullptr) RETURN_IF_ERROR(method.gate(caller_));
  // The operator is trusted not to dawdle over a request, and is charged once it has come.
  const size_t expected = trusted() || is_upload() ? 0 : method.limits.bytes;
  ASSIGN_OR_RETURN(memory_, route_.lane->budget.Take(caller_, expected));
  return absl::OkStatus();
}

absl::Status Call::Authenticate(const std::string& secret) {
  caller_.secret = secret;
  return dispatcher_.Authenticate(*this);
}

void Call::Read(google::protobuf::Message& message, bool may_wait) {
  next_message_ = &message;
  ReadMessage(may_wait);
}

void Call::ReadMessage(bool may_wait) {
  if (!wire_) return;
  ReadLimits limits = ReadLimitsOf(route_.method, json_, trusted());
  if (may_wait) limits.time = absl::InfiniteDuration();
  reading_ = true;
  wire_->Read(limits);
}

void Call::OnRead(absl::StatusOr<Incoming> message) {
  if (!std::exchange(reading_, false)) return;
  if (is_upload()) dispatcher_.EndUploadTurn(*this);
  absl::Status status = message.status();
  if (absl::IsResourceExhausted(status) && !HasReason(status, REASON_OVERLOADED)) {
    status = TooManyBytes(route_.method.limits);
  }
  if (stream_) {
    if (route_.method.lane == &kLoopLane) memory_.reset();
    if (status.ok()) status = Parse(*std::move(message), *next_message_);
    return stream_->OnMessage(status);
  }
  if (status.ok()) status = Run(*std::move(message));
  if (!status.ok()) Finish(status);
}

absl::Status Call::Parse(Incoming message, google::protobuf::Message& request) const {
  const RequestLimits& limits = route_.method.limits;
  const size_t max_bytes = ReadLimitsOf(route_.method, json_, trusted()).bytes;
  std::string& bytes = message.bytes;
  if (message.unpack) {
    ASSIGN_OR_RETURN(bytes, message.unpack(std::move(bytes), max_bytes));
  }
  if (bytes.size() > max_bytes) return TooManyBytes(limits);
  if (json_) {
    ASSIGN_OR_RETURN(bytes, FromJson(*request.GetDescriptor(), bytes, limits.fields));
  }
  return ParseRequest(bytes, limits, request);
}

absl::Status Call::Run(Incoming message) {
  const Method& method = route_.method;
  if (const auto* function = std::get_if<Method::OnLoop>(&method.function)) {
    const std::unique_ptr<google::protobuf::Message> request(method.request->New());
    RETURN_IF_ERROR(Parse(std::move(message), *request));
    memory_->Release();
    running_ = true;
    (*function)(shared_from_this(), *request);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(memory_->Resize(message.bytes.size()));
  Scheduler& scheduler = dispatcher_.scheduler_;
  RETURN_IF_ERROR(route_.lane->workers->Submit(
      {AccountOf(caller_), caller_.client,
       /*may_use_all_threads=*/trusted() && caller_.on_behalf_of.empty()},
      [&scheduler, self = shared_from_this(), memory = memory_, message = std::move(message),
       queued = scheduler.Uptime()](Connection& database) mutable {
        absl::StatusOr<std::string> response =
            self->RunInLane(std::move(message), queued, *memory, database);
        // The allocator would keep the hundreds of megabytes that a large file needed.
        if (self->is_upload()) malloc_trim(0);
        memory->Force(response.ok() ? response->size() : 0);
        scheduler.Post([self = std::move(self), response = std::move(response)]() mutable {
          self->Send(std::move(response));
        });
      }));
  running_ = true;
  return absl::OkStatus();
}

absl::StatusOr<std::string> Call::RunInLane(Incoming message, absl::Duration queued,
                                            MemoryBudget::Share& memory,
                                            Connection& database) const {
  if (gone_) return CallerHasGone();
  std::atomic<int64_t>& last_outage = route_.lane->last_outage;
  if (last_outage > absl::ToInt64Nanoseconds(queued + kMaxWaitInOutage))
    return DatabaseUnavailable();
  // Fails if responses that the caller is slow to read have taken them past their share. After the
  // work it would be too late to refuse, since a change may have been made.
  RETURN_IF_ERROR(memory.Resize(message.bytes.size() + 1));
  const std::unique_ptr<google::protobuf::Message> request(route_.method.request->New());
  RETURN_IF_ERROR(Parse(std::move(message), *request));
  const auto response = std::get<Method::InLane>(route_.method.function)(*this, *request, database);
  if (HasReason(response.status(), REASON_DATABASE_UNAVAILABLE)) {
    last_outage = absl::ToInt64Nanoseconds(dispatcher_.scheduler_.Uptime());
  }
  RETURN_IF_ERROR(response.status());
  return Encode((*response)->SerializeAsString());
}

absl::StatusOr<std::string> Call::Encode(std::string response) const {
  if (!json_) return response;
  return ToJson(*route_.method.descriptor->output_type(), response);
}

void Call::Answer(std::string response) {
  absl::StatusOr<std::string> encoded = gone_ ? std::string() : Encode(std::move(response));
  if (memory_ && encoded.ok()) memory_->Force(encoded->size());
  Send(std::move(encoded));
}

void Call::Send(absl::StatusOr<std::string> encoded) {
  if (!encoded.ok()) return Finish(encoded.status());
  if (Count(absl::OkStatus()) && wire_) wire_->Answer(*std::move(encoded));
}

void Call::Finish(const absl::Status& outcome) {
  if (Count(outcome) && wire_) wire_->Finish(outcome);
}

bool Call::Count(const absl::Status& outcome) {
  if (std::exchange(ended_, true)) return false;
  when_gone_ = nullptr;
  if (route_.metrics == nullptr) return true;
  // A stream's duration says nothing about speed.
  if (std::holds_alternative<Method::Stream>(route_.method.function)) {
    route_.metrics->Count(outcome.code());
  } else {
    route_.metrics->Record(outcome.code(), dispatcher_.scheduler_.Uptime() - arrival_);
  }
  if (!outcome.ok() && !absl::IsCancelled(outcome) && dispatcher_.count_refusal_) {
    dispatcher_.count_refusal_(outcome);
  }
  return true;
}

bool Call::Write(const SharedBytes& shared, absl::string_view own) {
  if (!wire_) return false;
  if (!json_) return wire_->Write(shared, own);
  const absl::StatusOr<JsonParts> parts =
      ToJson(*route_.method.descriptor->output_type(), shared, own);
  if (parts.ok()) return wire_->Write(parts->shared, parts->own);
  Cancel();
  return false;
}

void Call::Cancel() {
  if (wire_) wire_->Cancel();
}

void Call::OnClosed() {
  gone_ = true;
  if (caller_.key != nullptr) dispatcher_.calls_with_keys_.erase(this);
  wire_.reset();
  memory_.reset();
  if (is_upload()) dispatcher_.EndUploadTurn(*this);
  if (when_gone_) std::exchange(when_gone_, nullptr)();
  if (!running_) Count(CallerHasGone());
  if (stream_) std::exchange(stream_, nullptr)->OnClosed();
}

}  // namespace yearworm
