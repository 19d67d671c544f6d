#include "services/common/http/call.h"

#include "api/refusal.h"
#include "services/common/http/json.h"
#include "services/common/http/listener.h"
#include "services/common/server_refusals.h"

namespace yearworm::http {
namespace {

using google::protobuf::MethodDescriptor;

// Translating more than this takes milliseconds.
constexpr size_t kMaxQuickBytes = size_t{32} << 10;
constexpr size_t kJsonGrowth = 2;
constexpr int kNormalClosure = 1000;
// A refusal closes a WebSocket with this plus its gRPC code.
constexpr int kFirstRefusalClosure = 4000;

class PostCall final : public Call {
 public:
  PostCall(Listener& listener, std::shared_ptr<Exchange> exchange, const MethodDescriptor& method,
           WireFormat format, Headers headers)
      : Call(listener, method, format.json),
        exchange_(std::move(exchange)),
        format_(format),
        streams_(method.server_streaming()),
        compressed_(IsCompressed(exchange_->request())),
        headers_(std::move(headers)) {}

 private:
  static bool IsCompressed(const RequestHead& request) {
    const absl::string_view encoding = request.Header("content-encoding");
    return !encoding.empty() && encoding != "identity";
  }

  Conversation& conversation() override { return *exchange_; }

  void Read(size_t max_bytes, absl::Duration time_limit, Receiver receiver) override {
    exchange_->ReadBody(MaxBodyBytes(format_, max_bytes), time_limit, std::move(receiver));
  }

  absl::StatusOr<std::string> Unwrap(std::string read, size_t max_bytes) const override {
    return MessageIn(format_, std::move(read), compressed_, max_bytes);
  }

  void Write(Bytes message, std::function<void()> written) override {
    has_message_ = true;
    if (streams_) {
      return exchange_->WritePart(Complete(HeadOf(format_)), Frame(format_, *message),
                                  std::move(written));
    }
    body_ = Frame(format_, *message);
    written();
  }

  void End(const absl::Status& outcome) override {
    if (!has_message_) {
      Response response = EmptyResponse(format_, outcome);
      return exchange_->Respond(Complete(std::move(response.head)), std::move(response.body));
    }
    body_ += Ending(format_, outcome);
    if (streams_) return exchange_->WriteLastPart(std::move(body_));
    exchange_->Respond(Complete(HeadOf(format_)), std::move(body_));
  }

  ResponseHead Complete(ResponseHead head) {
    for (auto& header : std::exchange(headers_, {})) head.headers.push_back(std::move(header));
    return head;
  }

  const std::shared_ptr<Exchange> exchange_;
  const WireFormat format_;
  const bool streams_;
  const bool compressed_;
  Headers headers_;
  bool has_message_ = false;
  std::string body_;
};

class WebSocketCall final : public Call {
 public:
  WebSocketCall(Listener& listener, std::shared_ptr<WebSocket> socket,
                const MethodDescriptor& method, bool json)
      : Call(listener, method, json), socket_(std::move(socket)) {}

 private:
  Conversation& conversation() override { return *socket_; }

  void Read(size_t max_bytes, absl::Duration /*time_limit*/, Receiver receiver) override {
    socket_->Read(max_bytes, std::move(receiver));
  }

  absl::StatusOr<std::string> Unwrap(std::string read, size_t /*max_bytes*/) const override {
    return read;
  }

  void Write(Bytes message, std::function<void()> written) override {
    socket_->Write(std::move(message), std::move(written));
  }

  void End(const absl::Status& outcome) override {
    if (outcome.ok()) return socket_->Close(kNormalClosure, "");
    socket_->Close(kFirstRefusalClosure + outcome.raw_code(), ReasonOf(outcome));
  }

  const std::shared_ptr<WebSocket> socket_;
};

}  // namespace

std::shared_ptr<Call> Call::OverPost(Listener& listener, std::shared_ptr<Exchange> exchange,
                                     const MethodDescriptor& method, WireFormat format,
                                     Headers headers) {
  std::shared_ptr<Call> call =
      std::make_shared<PostCall>(listener, std::move(exchange), method, format, std::move(headers));
  call->Begin();
  return call;
}

std::shared_ptr<Call> Call::OverWebSocket(Listener& listener, std::shared_ptr<WebSocket> socket,
                                          const MethodDescriptor& method, bool json) {
  std::shared_ptr<Call> call =
      std::make_shared<WebSocketCall>(listener, std::move(socket), method, json);
  call->Begin();
  return call;
}

void Call::Begin() {
  conversation().WhenOver([self = shared_from_this()] {
    self->over_ = true;
    for (const auto& over : std::exchange(self->on_over_, {})) over();
  });
}

template <typename Step>
void Call::Post(Step step) {
  listener_.Post([self = shared_from_this(), step = std::move(step)]() mutable {
    if (!self->over_) step(*self);
  });
}

template <typename Work, typename Done>
void Call::Translate(size_t bytes, Work work, Done done) {
  if (bytes <= kMaxQuickBytes) return done(work());
  listener_.PostSlowWork([&listener = listener_, work = std::move(work),
                          done = std::move(done)]() mutable {
    listener.Post([result = work(), done = std::move(done)]() mutable { done(std::move(result)); });
  });
}

void Call::Receive(size_t max_bytes, absl::Duration time_limit, Receiver receiver) {
  listener_.Post(
      [self = shared_from_this(), max_bytes, time_limit, receiver = std::move(receiver)]() mutable {
        if (self->over_) return receiver(absl::CancelledError("The caller has gone."));
        self->Read(self->json_ ? kJsonGrowth * max_bytes : max_bytes, time_limit,
                   [self, max_bytes,
                    receiver = std::move(receiver)](absl::StatusOr<std::string> read) mutable {
                     if (read.ok())
                       return self->Decode(*std::move(read), max_bytes, std::move(receiver));
                     receiver(absl::IsResourceExhausted(read.status()) ? RequestTooLarge(max_bytes)
                                                                       : read.status());
                   });
      });
}

void Call::Decode(std::string read, size_t max_bytes, Receiver receiver) {
  auto work = [self = shared_from_this(), read = std::move(read),
               max_bytes]() mutable -> absl::StatusOr<std::string> {
    const size_t max_sent_bytes = self->json_ ? kJsonGrowth * max_bytes : max_bytes;
    ASSIGN_OR_RETURN(std::string message, self->Unwrap(std::move(read), max_sent_bytes));
    if (self->json_ && message.size() <= max_sent_bytes) {
      ASSIGN_OR_RETURN(message, FromJson(*self->method_.input_type(), message));
    }
    if (message.size() > max_bytes) return RequestTooLarge(max_bytes);
    return message;
  };
  // By the limit and not by the size, since a small body may unpack to a large one.
  Translate(max_bytes, std::move(work), std::move(receiver));
}

void Call::Encode(Bytes message, std::function<void()> written) {
  if (!json_) return Write(std::move(message), std::move(written));
  if (!conversation().Hold(message->size())) return;
  const auto self = shared_from_this();
  Translate(
      message->size(),
      [self, message] {
        return self->over_ ? nullptr : ToJson(*self->method_.output_type(), message);
      },
      [self, written = std::move(written)](Bytes json) {
        if (self->over_) return;
        if (!json) return self->conversation().Abort();
        self->Write(std::move(json), written);
      });
}

void Call::Answer(absl::StatusOr<std::string> response) {
  if (!response.ok()) return Finish(response.status());
  Send(std::make_shared<std::string>(*std::move(response)),
       [self = shared_from_this()] { self->End(absl::OkStatus()); });
}

void Call::Send(Bytes message, std::function<void()> sent) {
  Post([message = std::move(message), sent = std::move(sent)](Call& call) mutable {
    call.Encode(std::move(message), std::move(sent));
  });
}

void Call::Finish(absl::Status outcome) {
  Post([outcome = std::move(outcome)](Call& call) { call.End(outcome); });
}

void Call::Cancel() {
  Post([](Call& call) { call.conversation().Abort(); });
}

void Call::WhenOver(std::function<void()> over) {
  listener_.Post([self = shared_from_this(), over = std::move(over)] {
    if (self->over_) return over();
    self->on_over_.push_back(over);
  });
}

Caller CallerOf(const RequestHead& request, absl::string_view address_header) {
  const absl::string_view forwarded = request.Header(address_header);
  return {.secret = std::string{BearerToken(request.Header("authorization"))},
          .network = forwarded.empty() ? NetworkOf(request.address) : ForwardedNetwork(forwarded),
          .is_local = IsLocalAddress(request.address)};
}

}  // namespace yearworm::http
