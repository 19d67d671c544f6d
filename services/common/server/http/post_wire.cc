#include "services/common/server/http/post_wire.h"

#include "absl/strings/str_cat.h"
#include "services/common/text/is_one_of.h"

namespace yearworm::http {
namespace {

class PostWire final : public Wire, public std::enable_shared_from_this<PostWire> {
 public:
  PostWire(std::shared_ptr<Exchange> exchange, WireFormat format, Headers headers)
      : Wire(format.json),
        exchange_(std::move(exchange)),
        format_(format),
        headers_(std::move(headers)) {}

  void Begin() {
    exchange_->WhenOver([self = shared_from_this()] { self->TellClosed(); });
  }

  void Read(const ReadLimits& limits) override {
    const absl::string_view encoding = exchange_->request().Header("content-encoding");
    auto unpack = [format = format_, compressed = !IsOneOf(encoding, {"", "identity"})](
                      std::string body, size_t max_bytes) {
      return MessageIn(format, std::move(body), compressed, max_bytes);
    };
    exchange_->ReadBody(MaxBodyBytes(format_, limits.bytes), limits.time,
                        [self = shared_from_this(), unpack](absl::StatusOr<std::string> body) {
                          if (!body.ok()) return self->TellRead(body.status());
                          self->TellRead(Incoming{*std::move(body), unpack});
                        });
  }

  bool Write(const SharedBytes& shared, absl::string_view own) override {
    has_message_ = true;
    exchange_->WritePart(
        Complete(HeadOf(format_)),
        Frame(format_, absl::StrCat(shared ? absl::string_view(*shared) : "", own)),
        [self = shared_from_this()] { self->TellWritten(); });
    return false;
  }

  void Answer(std::string response) override {
    exchange_->Respond(Complete(HeadOf(format_)),
                       Frame(format_, std::move(response)) + Ending(format_, absl::OkStatus()));
  }

  void Finish(const absl::Status& outcome) override {
    if (has_message_) return exchange_->WriteLastPart(Ending(format_, outcome));
    Response response = EmptyResponse(format_, outcome);
    exchange_->Respond(Complete(std::move(response.head)), std::move(response.body));
  }

  void Cancel() override { exchange_->Abort(); }

 private:
  ResponseHead Complete(ResponseHead head) {
    for (auto& header : std::exchange(headers_, {})) head.headers.push_back(std::move(header));
    return head;
  }

  const std::shared_ptr<Exchange> exchange_;
  const WireFormat format_;
  Headers headers_;
  bool has_message_ = false;
};

}  // namespace

std::shared_ptr<Wire> WireOverPost(std::shared_ptr<Exchange> exchange, WireFormat format,
                                   Headers headers) {
  const auto wire = std::make_shared<PostWire>(std::move(exchange), format, std::move(headers));
  wire->Begin();
  return wire;
}

}  // namespace yearworm::http
