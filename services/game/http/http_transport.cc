#include "services/game/http/http_transport.h"

#include <atomic>

#include "services/game/app/stream_refusals.h"
#include "yearworm/game/v1/admin_service.pb.h"

namespace yearworm::game {
namespace {

constexpr absl::Duration kBodyTimeLimit = absl::Seconds(10);

}  // namespace

// For the scheduler's thread, but for the two functions that say otherwise. The call's WhenOver()
// keeps it alive until the stream has been closed.
class HttpTransport::StreamCall final : public StreamTransport,
                                        public std::enable_shared_from_this<StreamCall> {
 public:
  StreamCall(Scheduler& scheduler, std::shared_ptr<http::Call> call, MatchStream::Kind kind)
      : scheduler_(scheduler), call_(std::move(call)), kind_(kind) {}

  // For any thread.
  void Open(Streams& streams, const Caller& caller) {
    scheduler_.Post([self = shared_from_this(), &streams, caller] {
      self->stream_ = streams.Open(self->kind_, caller, *self);
      self->call_->WhenOver([self] {
        self->Tell([self](MatchStream&) { std::exchange(self->stream_, nullptr)->OnClosed(); });
      });
    });
  }

  void Write(UpdateBytes shared, const std::string& own) override {
    if (!own.empty()) shared = std::make_shared<std::string>(shared ? *shared + own : own);
    OnceSent([this, message = std::move(shared)]() mutable {
      sending_ = kSending;
      call_->Send(std::move(message), [self = shared_from_this()] {
        if (self->sending_.exchange(kSent) != kAwaited) return;
        self->Tell([self](MatchStream&) { std::exchange(self->next_step_, nullptr)(); });
      });
      // The stream goes on at once. A message is nearly always sent before the next is ready, and
      // then the server's thread need not report back, which would cost more than the sending.
      scheduler_.WhenIdle([self = shared_from_this()] {
        if (self->stream_) self->stream_->OnWritten(true);
      });
    });
  }

  void Read() override {
    call_->Receive(kMaxRequestBytes, kBodyTimeLimit,
                   [self = shared_from_this()](absl::StatusOr<std::string> message) {
                     // The caller has gone, which the stream hears of by itself.
                     if (absl::IsCancelled(message.status())) return;
                     self->Tell([message = std::move(message)](MatchStream& stream) {
                       if (message.ok()) return stream.OnMessage(*message);
                       stream.OnBadMessage(message.status());
                     });
                   });
  }

  void Finish(const absl::Status& status) override {
    OnceSent([this, status] { End(status); });
  }

  void Cancel() override { call_->Cancel(); }

 private:
  enum Sending { kSent, kSending, kAwaited };

  // Runs `step` now, or when the last message has been sent.
  template <typename Step>
  void OnceSent(Step step) {
    Sending expected = kSending;
    if (!sending_.compare_exchange_strong(expected, kAwaited)) return step();
    next_step_ = std::move(step);
  }

  void End(const absl::Status& status) {
    if (kind_ == MatchStream::Kind::kWatch) return call_->Finish(status);
    // A WebSocket's close frame has too little room for a refusal.
    v1::PlayMatchResponse last;
    v1::StreamEnd& end = *last.mutable_end();
    if (!status.ok()) FillRefusal(status, *end.mutable_refusal());
    call_->Send(std::make_shared<std::string>(last.SerializeAsString()),
                [call = call_, status] { call->Finish(status); });
  }

  // For any thread. Runs `news` on the scheduler's, unless the stream has been closed by then.
  template <typename News>
  void Tell(News news) {
    scheduler_.Post([self = shared_from_this(), news = std::move(news)] {
      if (self->stream_) news(*self->stream_);
    });
  }

  Scheduler& scheduler_;
  const std::shared_ptr<http::Call> call_;
  const MatchStream::Kind kind_;
  std::shared_ptr<MatchStream> stream_;
  // Of the last message. Both threads change it.
  std::atomic<Sending> sending_ = kSent;
  std::function<void()> next_step_;
};

HttpTransport::HttpTransport(http::HttpServer& server, HandlerContext& app, Streams& streams,
                             std::string address_header)
    : scheduler_(app.shared.scheduler),
      streams_(streams),
      methods_(MakeMethods(app)),
      address_header_(std::move(address_header)) {
  for (const auto* file : {v1::SubmitMoveRequest::descriptor()->file(),
                           v1::ListMatchesRequest::descriptor()->file()}) {
    for (int index = 0; index < file->service(0)->method_count(); ++index) {
      const google::protobuf::MethodDescriptor& method = *file->service(0)->method(index);
      server.Add(method, [this, &method](const http::RequestHead& request,
                                         const std::shared_ptr<http::Call>& call) {
        const Caller caller = http::CallerOf(request, address_header_);
        if (!method.server_streaming()) {
          return ServeUnary(methods_.at(std::string{method.name()}), caller, call);
        }
        const auto kind =
            method.client_streaming() ? MatchStream::Kind::kPlay : MatchStream::Kind::kWatch;
        std::make_shared<StreamCall>(scheduler_, call, kind)->Open(streams_, caller);
      });
    }
  }
}

void HttpTransport::ServeUnary(const Method& method, const Caller& caller,
                               const std::shared_ptr<http::Call>& call) {
  const auto run = [&method, caller, call](const absl::StatusOr<std::string>& request) {
    if (!request.ok()) {
      method.CountUnread(request.status());
      return call->Finish(request.status());
    }
    method.Run(caller, *request,
               [call](const absl::Status& status, const google::protobuf::Message& response) {
                 if (!status.ok()) return call->Finish(status);
                 call->Answer(response.SerializeAsString());
               });
  };
  call->Receive(kMaxRequestBytes, kBodyTimeLimit,
                [&scheduler = scheduler_, run](absl::StatusOr<std::string> request) {
                  scheduler.Post([run, request = std::move(request)] { run(request); });
                });
}

}  // namespace yearworm::game
