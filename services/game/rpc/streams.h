// The WatchMatch and PlayMatch streams of a replica.
#ifndef YEARWORM_SERVICES_GAME_RPC_STREAMS_H_
#define YEARWORM_SERVICES_GAME_RPC_STREAMS_H_

#include <list>

#include "services/game/rpc/edge.h"
#include "services/game/rpc/stream_queues.h"

namespace yearworm::game {

// For the event loop only.
class Streams {
 public:
  Streams(Edge& edge, int max_streams);

  // Begins to accept streams, once the server has started.
  void Serve();

  // Ends every stream, now and later, with DRAINING. Those whose client does not read are cancelled
  // a second later.
  void Drain();

 private:
  class Stream;
  class WatchStream;
  class PlayStream;

  void Tick();

  Edge& edge_;
  const size_t max_streams_;
  StreamQueues queues_;
  MethodMetrics watch_metrics_;
  MethodMetrics play_metrics_;
  // Each move on a PlayMatch stream counts as a call of its own.
  MethodMetrics move_metrics_;
  // The open streams, the one that has been quiet for longest first.
  std::list<Stream*> open_;
  bool draining_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_RPC_STREAMS_H_
