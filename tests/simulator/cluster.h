// Three replicas of the real core, on a memory database and a marked deck.
#ifndef YEARWORM_TESTS_SIMULATOR_CLUSTER_H_
#define YEARWORM_TESTS_SIMULATOR_CLUSTER_H_

#include <array>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <unordered_map>

#include "services/game/app/calls.h"
#include "services/game/app/streams.h"
#include "tests/simulator/auditor.h"
#include "tests/simulator/marked_deck.h"
#include "tests/simulator/memory_log.h"

namespace yearworm::game::simulator {

inline constexpr char kAdminToken[] = "the simulator's admin token";
inline constexpr char kAppKey[] = "the simulator's app key";

// How often each thing of note happened, so that a test can tell that it tests something.
using Coverage = std::map<std::string, int64_t>;

// One run of a replica, from its start to its crash. It is kept after that, since tasks refer to
// it.
struct Replica {
  Replica(World& world, MemoryDatabase& database, const MarkedDeck& deck,
          const MatchLimits& limits);

  void Serve(const std::string& method, const std::string& token,
             const std::shared_ptr<Wire>& wire);

  Process process;
  MemoryLog log;
  MarkedCards cards;
  std::shared_ptr<MatchCache> matches;
  HandlerContext app;
  std::shared_ptr<Streams> streams;
  Dispatcher dispatcher;
  // Each tells a client that its stream has broken.
  std::vector<std::function<void()>> on_crash;
  // A wire and its call hold each other until it closes, which after a crash it never would.
  std::vector<std::function<void()>> close_wires;
  int unanswered_calls = 0;
};

class Cluster {
 public:
  static constexpr int kReplicas = 3;

  Cluster(World& world, Coverage& coverage);
  ~Cluster();

  Replica& replica(int index) { return *running_[index]; }
  Replica& AnyReplica() { return replica(world.Between(0, kReplicas - 1)); }
  // The replica is back a little later.
  void Crash(int index);

  // Sends a call to a random replica. `check` runs as the replica answers, and `done` when the
  // answer reaches the client, or with DEADLINE_EXCEEDED if none does in time.
  using Answered = std::function<void(const absl::Status&, const google::protobuf::Message&)>;
  void Call(const std::string& method, const std::string& token, std::string request,
            Answered check, Answered done);

  // Whether every call has been answered, and nothing is held for anyone.
  bool IsAtRest() const;

  World& world;
  Coverage& coverage;
  MemoryDatabase database;
  MarkedDeck deck;
  Auditor auditor;
  // Calls and answers get lost on the way one time in so many, or never for 0.
  int lost_message_odds = 0;
  // The messages of streams, by their bytes. Most go to several clients, and parsing is slow.
  std::unordered_map<std::string, v1::PlayMatchResponse> parsed;
  // Players guess again and again, so that an erasure takes several commits.
  const bool chatty = world.OneIn(6);
  // The simulation is over, and clients begin nothing new.
  bool closing = false;

 private:
  void Start(int index);

  MatchLimits limits_;
  bool tiny_caches_;
  size_t stream_bytes_;
  int page_rows_;
  std::list<Replica> replicas_;
  std::array<Replica*, kReplicas> running_;
};

}  // namespace yearworm::game::simulator

#endif  // YEARWORM_TESTS_SIMULATOR_CLUSTER_H_
