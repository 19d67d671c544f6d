// A transport's end of one call: gRPC, an HTTP POST, a WebSocket, or a request for a page.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_WIRE_H_
#define YEARWORM_SERVICES_COMMON_SERVER_WIRE_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"
#include "absl/time/time.h"

namespace yearworm {

// A message that many streams send.
using SharedBytes = std::shared_ptr<const std::string>;

// A message as it came.
struct Incoming {
  std::string bytes;
  // Takes any framing and compression off, on any thread. It stops soon after `max_bytes`, so a
  // longer result has to be refused. Null if there is none.
  std::function<absl::StatusOr<std::string>(std::string bytes, size_t max_bytes)> unpack;
};

struct ReadLimits {
  size_t bytes = 0;
  // Infinite for a stream that may be quiet.
  absl::Duration time;
  // The operator or the other service, who need not be stopped in the middle of a message.
  bool trusted = false;
};

// For the event loop only. A transport makes one as soon as a call's headers have come. Messages
// are in JSON or in binary Protobuf, as json() says.
class Wire {
 public:
  class Listener {
   public:
    virtual ~Listener() = default;
    // Once for each Read(). Fails with RESOURCE_EXHAUSTED past the limit in bytes, with CANCELLED
    // if the caller sends no more, and otherwise with a refusal.
    virtual void OnRead(absl::StatusOr<Incoming> message) = 0;
    virtual void OnWritten() = 0;
    // The last byte has been sent, or the caller has gone. Nothing comes after this.
    virtual void OnClosed() = 0;
  };

  explicit Wire(bool json) : json_(json) {}
  virtual ~Wire() = default;

  bool json() const { return json_; }
  // False for a WebSocket, whose end has no room for a refusal.
  virtual bool has_trailers() const { return true; }

  // Call it first. The wire keeps `listener` until it closes, and must not be used after that.
  void Listen(std::shared_ptr<Listener> listener) { listener_ = std::move(listener); }

  // A call's first message may be given to the listener before this returns. Nothing else ever is.
  virtual void Read(const ReadLimits& limits) = 0;
  // Sends `shared`, which may be null, and `own` as one message of a stream. Gives true if the next
  // may follow at once. Otherwise OnWritten() says when, unless the wire closes first.
  [[nodiscard]] virtual bool Write(const SharedBytes& shared, absl::string_view own) = 0;
  // Sends a call's one response, and ends it.
  virtual void Answer(std::string response) = 0;
  // Ends the call. Only on a wire without trailers may a Write() still be waiting.
  virtual void Finish(const absl::Status& outcome) = 0;
  // Breaks the call off.
  virtual void Cancel() = 0;

 protected:
  void TellRead(absl::StatusOr<Incoming> message) {
    if (listener_) listener_->OnRead(std::move(message));
  }
  void TellWritten() {
    if (listener_) listener_->OnWritten();
  }
  void TellClosed() {
    if (listener_) std::exchange(listener_, nullptr)->OnClosed();
  }

 private:
  const bool json_;
  std::shared_ptr<Listener> listener_;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_WIRE_H_
