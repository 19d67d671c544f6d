// The load driver's connections, calls and timers, all on the calling thread. The driver may share
// its machine with what it measures, so it cannot afford a thread for each player.
#ifndef YEARWORM_TOOLS_LOAD_NETWORK_H_
#define YEARWORM_TOOLS_LOAD_NETWORK_H_

#include <chrono>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <random>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "tools/load/link.h"
#include "tools/load/plan.h"

namespace boost::asio {
class io_context;
namespace ssl {
class context;
}  // namespace ssl
}  // namespace boost::asio

namespace yearworm::client {

class GrpcLink;

using TlsContext = std::shared_ptr<boost::asio::ssl::context>;

// Null if `options` do not ask for TLS.
absl::StatusOr<TlsContext> MakeTlsContext(const TlsOptions& options);

using Instant = std::chrono::steady_clock::time_point;
inline Instant Now() { return std::chrono::steady_clock::now(); }

struct Route {
  // Any number. The next one leads to the next address.
  size_t connection = 0;
  // Empty: a proxy is not told of the match.
  std::string match_id;
};

// An open call. Using one that has closed does nothing.
struct CallHandle {
  std::weak_ptr<Link> link;
  int id = 0;
};

// Not thread-safe. Callbacks run inside RunUntil(). It spreads the plan's connections over its
// addresses, so that neighbours lead to different servers, and opens each when it is needed. Where
// one has as many calls as its server allows, it opens another beside it.
class Network {
 public:
  using Reply = std::function<void(const absl::Status&, absl::string_view response)>;

  Network(const LoadPlan& plan, TlsContext tls, LoadResult& result);
  // Drops what is in flight, without callbacks.
  ~Network();

  // Runs callbacks until `done` gives true, or `deadline` has come.
  void RunUntil(Instant deadline, const std::function<bool()>& done = {});
  void At(Instant time, std::function<void()> task) { timers_.emplace(time, std::move(task)); }
  // When to try again after so many `failures` in a row. Like the terminal, it waits
  // longer each time, and at least as long as `failure` advises. Counts a retry.
  Instant RetryTime(const absl::Status& failure, int failures);

  // Calls a method of GameService. While it is UNAVAILABLE, tries again on the next connection.
  void Call(const char* method, const Route& route, const std::string& token,
            const google::protobuf::Message& request, Reply reply);

  // The way to a match for a player who would otherwise use `connection`.
  Route RouteTo(const std::string& match_id, size_t connection) const;

  // Opens a stream, as GrpcLink::Open() does, or as a WebSocket if the plan says so.
  CallHandle Open(const char* method, const Route& route, const std::string& token,
                  absl::string_view request, bool two_way, CallHandlers handlers);
  void Send(const CallHandle& call, absl::string_view message);
  void Cancel(const CallHandle& call);

  // Unguessable for anyone who has seen none of this run's.
  std::string NewRequestId();
  std::mt19937_64& random() { return random_; }

 private:
  struct PendingCall;
  void Try(const std::shared_ptr<PendingCall>& call);
  const std::shared_ptr<GrpcLink>& LinkWithRoom(size_t connection);
  std::shared_ptr<GrpcLink> Connect(size_t connection, size_t choice);
  void Poll(Instant deadline);

  const LoadPlan& plan_;
  const TlsContext tls_;
  LoadResult& result_;
  const std::unique_ptr<boost::asio::io_context> io_;
  // The lowest limit of calls on one connection that any server has announced.
  size_t stream_limit_ = SIZE_MAX;
  // For each of the plan's connections, its link and those that take its overflow.
  std::vector<std::vector<std::shared_ptr<GrpcLink>>> links_;
  std::multimap<Instant, std::function<void()>> timers_;
  std::mt19937_64 random_{std::random_device()()};
  const std::string run_id_;
  uint64_t requests_ = 0;
  bool ever_answered_ = false;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_NETWORK_H_
