// A client's end of a stream, and the network between it and the replica.
#ifndef YEARWORM_TESTS_SIMULATOR_CLIENT_STREAM_H_
#define YEARWORM_TESTS_SIMULATOR_CLIENT_STREAM_H_

#include <deque>
#include <functional>
#include <memory>
#include <optional>

#include "tests/simulator/cluster.h"

namespace yearworm::game::simulator {

// Owned by a shared_ptr. It has the auditor check each message as the replica sends it.
class ClientStream : public Wire, public std::enable_shared_from_this<ClientStream> {
 public:
  struct Observer {
    std::function<void(const v1::PlayMatchResponse&)> on_message;
    // Runs once, unless the client closes the stream first.
    std::function<void(const absl::Status&)> on_end;
  };

  // A `slow` client now and then reads nothing for seconds.
  ClientStream(Cluster& cluster, MatchStream::Kind kind, bool slow, Observer listener)
      : Wire(/*json=*/false),
        cluster_(cluster),
        replica_(cluster.AnyReplica()),
        kind_(kind),
        slow_(slow),
        listener_(std::move(listener)) {}

  void Open(const std::string& token, const v1::WatchMatchRequest& request);
  // One at a time, on a stream of Kind::kPlay.
  void SendMove(const Sent& sent, const v1::StreamedMove& move);
  void Close();
  MatchStream::Kind kind() const { return kind_; }

  bool Write(const SharedBytes& shared, absl::string_view own) override;
  void Read(const ReadLimits& limits) override;
  void Answer(std::string /*response*/) override {
    throw std::logic_error("a stream has no one response");
  }
  void Finish(const absl::Status& status) override;
  void Cancel() override { Finish(absl::CancelledError()); }

 private:
  void Send(std::string bytes);
  void HandOver();
  void Check(const v1::PlayMatchResponse& message);
  // Runs `task` at the client, after all that was sent before.
  void Deliver(absl::Duration delay, Scheduler::Task task);
  void End(const absl::Status& status);
  void CloseAtReplica();

  Cluster& cluster_;
  Replica& replica_;
  const MatchStream::Kind kind_;
  const bool slow_;
  // Empty once the client is done with the stream.
  Observer listener_;

  // At the replica.
  std::deque<std::string> unread_;
  bool reading_ = false;
  bool writing_ = false;
  bool closed_ = false;
  absl::Duration last_delivery_;
  absl::Duration last_arrival_;

  // For the checks.
  Sent opening_;
  Sent move_;
  std::optional<uint64_t> last_fingerprint_;
  bool fresh_ = true;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_CLIENT_STREAM_H_
