// The game service's table of methods.

#include "services/game/app/calls.h"
#include "services/game/app/streams.h"

namespace yearworm::game {
namespace {

constexpr RequestLimits kGameRequest = {.bytes = 16 << 10,
                                        .fields = 1'000,
                                        .seconds = 10,
                                        .advice = " A guess has at most 200 characters."};

class Table {
 public:
  Table(Dispatcher& dispatcher, Streams& streams) : dispatcher_(dispatcher), streams_(streams) {}

  template <typename Request, typename... More>
  void Add(Method::Gate gate, absl::Status (*function)(const CallPtr<Request>&), More... more) {
    const auto start = [&app = streams_.app(), function](const std::shared_ptr<Call>& call,
                                                         google::protobuf::Message& request) {
      const auto unary = std::make_shared<UnaryCall<Request>>(app, call);
      unary->request = std::move(static_cast<Request&>(request));
      if (absl::Status status = function(unary); !status.ok()) unary->Finish(std::move(status));
    };
    dispatcher_.Add(MethodFor<Request>(
        {.gate = gate, .limits = kGameRequest, .function = Method::OnLoop(start)}));
    (Add(gate, more), ...);
  }

  template <typename Request>
  void AddStream(MatchStream::Kind kind) {
    const auto open = [&streams = streams_, kind](Call& call) {
      return std::make_shared<MatchStream>(streams, kind, call);
    };
    dispatcher_.Add(MethodFor<Request>({.limits = kGameRequest, .function = Method::Stream(open)}));
  }

 private:
  Dispatcher& dispatcher_;
  Streams& streams_;
};

}  // namespace

void AddMethods(Dispatcher& dispatcher, Streams& streams) {
  dispatcher.CountRefusalsWith(
      std::bind_front(&GameMetrics::CountRefusal, &streams.app().shared.metrics));
  Table table(dispatcher, streams);
  // Without a gate, the function or the match decides who may call.
  table.Add(nullptr, CreateMatch, CreateRematch, PreviewMatch, JoinMatch, SubmitMove, UpdateLobby,
            StartMatch, ReassignSeat, ReissueHostToken, LockMatch, ChangeJoinCode, RevokeAccess,
            TransferHost, GetWatchCode, ChangeWatchCode, GetMatch, ListPlayers, ListUpdates,
            GetMedia, FindMatches, ListStandings, ResetGroup, ReportSong);
  table.Add(RequireApp, ErasePerson, ListEvents);
  table.Add(RequireAdmin, ListMatches, EndMatch, DeleteMatch, ErasePlayer);
  table.AddStream<v1::WatchMatchRequest>(MatchStream::Kind::kWatch);
  table.AddStream<v1::PlayMatchRequest>(MatchStream::Kind::kPlay);
}

}  // namespace yearworm::game
