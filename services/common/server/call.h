// One call, from its headers until its last byte has gone. A method's function works with it.
#ifndef YEARWORM_SERVICES_COMMON_SERVER_CALL_H_
#define YEARWORM_SERVICES_COMMON_SERVER_CALL_H_

#include <atomic>
#include <memory>
#include <string>

#include "services/common/server/dispatcher.h"
#include "services/common/server/memory_budget.h"

namespace yearworm {

// How long, and within how many bytes, a caller may send a message of `method`.
ReadLimits ReadLimitsOf(const Method& method, bool json, bool trusted);

// For the event loop, but for the first three functions. Once the caller has gone, the others do
// nothing.
class Call final : public Wire::Listener, public std::enable_shared_from_this<Call> {
 public:
  Call(Dispatcher& dispatcher, const Route& route, Caller caller, std::shared_ptr<Wire> wire);

  const Caller& caller() const { return caller_; }
  // An uptime.
  absl::Duration arrival() const { return arrival_; }
  bool gone() const { return gone_; }

  // End a call with one of these two, once. `response` is in binary Protobuf.
  void Answer(std::string response);
  void Finish(const absl::Status& outcome);

  // `task` runs if the caller goes before the call has ended. It replaces any earlier one.
  void WhenGone(Scheduler::Task task) { when_gone_ = std::move(task); }

  // The rest is for streams. This parses the next message into `message`, and then calls the
  // handler's OnMessage(). One that `may_wait` has no time limit.
  void Read(google::protobuf::Message& message, bool may_wait);
  // As Wire::Write(), but both parts are in binary Protobuf, which reads them as one message. They
  // must have no field in common.
  [[nodiscard]] bool Write(const SharedBytes& shared, absl::string_view own);
  void Cancel();
  bool has_trailers() const { return wire_ && wire_->has_trailers(); }
  // For a credential that came in a message, since a browser cannot give a WebSocket headers.
  absl::Status Authenticate(const std::string& secret);

 private:
  friend class Dispatcher;

  void Begin();
  absl::Status Admit();
  void ReadMessage(bool may_wait);
  void OnRead(absl::StatusOr<Incoming> message) override;
  void OnWritten() override { stream_->OnWritten(); }
  void OnClosed() override;

  absl::Status Run(Incoming message);
  // These three are thread-safe.
  absl::Status Parse(Incoming message, google::protobuf::Message& request) const;
  absl::StatusOr<std::string> Encode(std::string response) const;
  absl::StatusOr<std::string> RunInLane(Incoming message, absl::Duration queued,
                                        MemoryBudget::Share& memory, Connection& database) const;

  void Send(absl::StatusOr<std::string> encoded);
  // Gives false if the call has ended already.
  bool Count(const absl::Status& outcome);

  bool trusted() const;
  bool is_upload() const;

  Dispatcher& dispatcher_;
  const Route& route_;
  Caller caller_;
  const absl::Duration arrival_;
  const bool json_;
  // Both are null once the wire has closed.
  std::shared_ptr<Wire> wire_;
  std::shared_ptr<MemoryBudget::Share> memory_;
  std::shared_ptr<StreamHandler> stream_;
  google::protobuf::Message* next_message_ = nullptr;
  Scheduler::Task when_gone_;
  bool reading_ = false;
  // A function has the call, and will end it.
  bool running_ = false;
  bool ended_ = false;
  std::atomic<bool> gone_ = false;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_SERVER_CALL_H_
