// The load driver's connections, calls and timers, all on the calling thread. The driver shares its
// machine with what it measures, so it cannot afford a thread for each player.
#ifndef YEARWORM_CLIENT_LOAD_NETWORK_H_
#define YEARWORM_CLIENT_LOAD_NETWORK_H_

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/container/flat_hash_set.h"
#include "absl/status/statusor.h"
#include "client/load/plan.h"
#include "grpcpp/generic/generic_stub.h"

namespace yearworm::client {

using Instant = std::chrono::steady_clock::time_point;
inline Instant Now() { return std::chrono::steady_clock::now(); }

// Whether a replica or the way to it failed. An overloaded server's refusal is an error instead.
bool IsPassingFailure(const absl::Status& status);

// Not thread-safe. Callbacks run inside RunUntil().
class Network {
 public:
  using Completion = std::function<void(bool)>;
  using Reply = std::function<void(const absl::Status&, absl::string_view response)>;

  explicit Network(LoadResult& result) : result_(result) {}
  // Cancels what is in flight, without callbacks.
  ~Network();

  // Spreads the plan's connections over its addresses: neighbours lead to different servers.
  absl::Status Connect(const LoadPlan& plan);

  // Runs callbacks until `done` gives true, or `deadline` has come.
  void RunUntil(Instant deadline, const std::function<bool()>& done = {});
  void At(Instant time, std::function<void()> task) { timers_.emplace(time, std::move(task)); }
  // A random moment soon, for another try. Counts a retry.
  Instant RetryTime();

  // Calls a method of GameService. While it fails in passing, tries again on the next connection.
  void Call(const char* method, size_t connection, const std::string& token,
            const google::protobuf::Message& request, Reply reply);

  // Unguessable for anyone who has seen none of this run's.
  std::string NewRequestId();
  std::mt19937_64& random() { return random_; }

 private:
  friend class SeatStream;
  struct PendingCall;
  void Try(const std::shared_ptr<PendingCall>& call);
  void Open(grpc::ClientContext& context, const std::string& token);

  LoadResult& result_;
  grpc::CompletionQueue queue_;
  std::vector<grpc::GenericStub> stubs_;
  std::multimap<Instant, std::function<void()>> timers_;
  absl::flat_hash_set<grpc::ClientContext*> open_;
  std::mt19937_64 random_{std::random_device()()};
  std::string run_id_;
  uint64_t requests_ = 0;
  bool ever_answered_ = false;
  bool closing_ = false;
};

// One WatchMatch or PlayMatch stream. It owns itself, and is gone after `on_close`.
class SeatStream {
 public:
  struct Handlers {
    std::function<void(absl::string_view message)> on_message;
    std::function<void(const absl::Status&)> on_close;
  };

  // If the stream is not `two_way`, `first` is all that can be sent.
  static SeatStream* Open(Network& network, size_t connection, const std::string& token,
                          bool two_way, const google::protobuf::Message& first, Handlers handlers);

  void Send(const google::protobuf::Message& message);
  void Cancel() { context_.TryCancel(); }

 private:
  SeatStream(Network& network, bool two_way, Handlers handlers);
  void OnStart(bool ok);
  void OnRead(bool ok);
  void Proceed();

  Network& network_;
  const bool two_way_;
  const Handlers handlers_;
  grpc::ClientContext context_;
  std::unique_ptr<grpc::GenericClientAsyncReaderWriter> call_;
  grpc::ByteBuffer incoming_;
  std::vector<grpc::ByteBuffer> outgoing_;
  grpc::Status status_;
  bool writing_ = true;
  bool read_all_ = false;
  Network::Completion on_start_, on_read_, on_written_, on_finish_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_LOAD_NETWORK_H_
