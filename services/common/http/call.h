// One call of the API that came over HTTP or a WebSocket, as a service sees it: its messages are in
// binary Protobuf, whatever they are on the wire.
#ifndef YEARWORM_SERVICES_COMMON_HTTP_CALL_H_
#define YEARWORM_SERVICES_COMMON_HTTP_CALL_H_

#include <atomic>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "google/protobuf/descriptor.h"
#include "services/common/caller.h"
#include "services/common/http/exchange.h"
#include "services/common/http/wire_format.h"

namespace yearworm::http {

class Listener;

// Owned by a shared_ptr. The public methods are thread-safe and do not block. Callbacks run later,
// on the server's thread.
class Call : public std::enable_shared_from_this<Call> {
 public:
  using Receiver = Conversation::Receiver;

  // The router makes a call in one of these two ways. `headers` are added to the response.
  static std::shared_ptr<Call> OverPost(Listener& listener, std::shared_ptr<Exchange> exchange,
                                        const google::protobuf::MethodDescriptor& method,
                                        WireFormat format, Headers headers);
  static std::shared_ptr<Call> OverWebSocket(Listener& listener, std::shared_ptr<WebSocket> socket,
                                             const google::protobuf::MethodDescriptor& method,
                                             bool json);
  virtual ~Call() = default;

  // Gives `receiver` the next message, exactly once. Refuses with REQUEST_TOO_LARGE past
  // `max_bytes`, or twice that in JSON; with UNREADABLE_REQUEST; and with CANCELLED if none comes.
  // `time_limit` is for a request's body. A WebSocket may be quiet for any time.
  void Receive(size_t max_bytes, absl::Duration time_limit, Receiver receiver);

  // Ends a call that has one response.
  void Answer(absl::StatusOr<std::string> response);

  // These are for a stream. Wait for `sent` before the next Send() or Finish(). It does not run if
  // the connection closes first.
  void Send(Bytes message, std::function<void()> sent);
  void Finish(absl::Status outcome);
  // Closes the connection.
  void Cancel();

  // `over` runs once, when the response has been sent or the caller has gone.
  void WhenOver(std::function<void()> over);
  bool over() const { return over_; }

 protected:
  Call(Listener& listener, const google::protobuf::MethodDescriptor& method, bool json)
      : listener_(listener), method_(method), json_(json) {}

  // What differs between the two ways. All but Unwrap() run on the server's thread, and not after
  // the call is over.
  virtual Conversation& conversation() = 0;
  virtual void Read(size_t max_bytes, absl::Duration time_limit, Receiver receiver) = 0;
  // The message in what Read() gave.
  virtual absl::StatusOr<std::string> Unwrap(std::string read, size_t max_bytes) const = 0;
  virtual void Write(Bytes message, std::function<void()> written) = 0;
  virtual void End(const absl::Status& outcome) = 0;

 private:
  void Begin();
  // Runs `step` on the server's thread, unless the call is over by then.
  template <typename Step>
  void Post(Step step);
  // Runs `work` and then, on the server's thread, `done`. Work on many `bytes` goes to the second
  // thread, so that it holds up no other connection.
  template <typename Work, typename Done>
  void Translate(size_t bytes, Work work, Done done);
  void Decode(std::string read, size_t max_bytes, Receiver receiver);
  void Encode(Bytes message, std::function<void()> written);

  Listener& listener_;
  const google::protobuf::MethodDescriptor& method_;
  const bool json_;
  std::atomic<bool> over_ = false;
  std::vector<std::function<void()>> on_over_;
};

// If `address_header` is not empty and the request has it, its last entry is the caller's address.
Caller CallerOf(const RequestHead& request, absl::string_view address_header = {});

}  // namespace yearworm::http

#endif  // YEARWORM_SERVICES_COMMON_HTTP_CALL_H_
