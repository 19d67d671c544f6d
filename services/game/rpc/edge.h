// The gRPC edge: the services as gRPC sees them, and what their handlers work with.
#ifndef YEARWORM_SERVICES_GAME_RPC_EDGE_H_
#define YEARWORM_SERVICES_GAME_RPC_EDGE_H_

#include "services/game/live/match_cache.h"
#include "services/game/rpc/gate.h"
#include "yearworm/game/v1/admin_service.grpc.pb.h"
#include "yearworm/game/v1/game_service.grpc.pb.h"

namespace yearworm::game {

template <typename Base, template <typename> class... Layers>
struct Layered {
  using Type = Base;
};
template <typename Base, template <typename> class First, template <typename> class... Rest>
struct Layered<Base, First, Rest...> : Layered<First<Base>, Rest...> {};

// The two streams are raw, so that all watchers can be sent the same bytes.
using AsyncGameService = Layered<
    v1::GameService::Service, v1::GameService::WithAsyncMethod_CreateMatch,
    v1::GameService::WithAsyncMethod_JoinMatch, v1::GameService::WithAsyncMethod_UpdateLobby,
    v1::GameService::WithAsyncMethod_StartMatch, v1::GameService::WithAsyncMethod_GetMatch,
    v1::GameService::WithAsyncMethod_SubmitMove, v1::GameService::WithRawMethod_WatchMatch,
    v1::GameService::WithRawMethod_PlayMatch, v1::GameService::WithAsyncMethod_ListUpdates,
    v1::GameService::WithAsyncMethod_GetMedia, v1::GameService::WithAsyncMethod_ReassignSeat,
    v1::GameService::WithAsyncMethod_CreateRematch>::Type;

// How many calls of each method can be accepted between two turns of the event loop.
inline constexpr int kOpenCallSlots = 16;

struct Edge {
  grpc::ServerCompletionQueue& queue;
  MatchCache& matches;
  GameMetrics& metrics;
  Gate gate;
  AsyncGameService game;
  v1::AdminService::AsyncService admin;
};

// Each begins to accept its calls. Run them on the event loop, once the server has started.
void ServeCommands(Edge& edge);
void ServeReads(Edge& edge);
void ServeAdmin(Edge& edge);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_RPC_EDGE_H_
