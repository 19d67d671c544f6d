#include "services/game/app/methods.h"

#include "services/game/app/calls.h"

namespace yearworm::game {
namespace {

constexpr RequestLimits kGameRequest = {.bytes = 16 << 10,
                                        .fields = 1'000,
                                        .seconds = 10,
                                        .advice = " A guess has at most 200 characters."};

class Table {
 public:
  Table(Dispatcher& dispatcher, Streams& streams) : dispatcher_(dispatcher), streams_(streams) {}

  // Without a gate, the function or the match decides who may call.
  template <typename Request, typename Response>
  void Add(absl::Status (*function)(const CallPtr<Request, Response>&),
           Method::Gate gate = nullptr) {
    const auto start = [&app = streams_.app(), function](const std::shared_ptr<Call>& call,
                                                         google::protobuf::Message& request) {
      const auto unary = std::make_shared<UnaryCall<Request, Response>>(app, call);
      unary->request = std::move(static_cast<Request&>(request));
      if (absl::Status status = function(unary); !status.ok()) unary->Finish(std::move(status));
    };
    const auto& file =
        gate == RequireAdmin ? *v1::ListMatchesRequest::descriptor()->file() : GameFile();
    dispatcher_.Add(MethodFor<Request>(
        file, {.gate = gate, .limits = kGameRequest, .function = Method::OnLoop(start)}));
  }

  template <typename Request>
  void AddStream(MatchStream::Kind kind) {
    const auto open = [&streams = streams_, kind](Call& call) {
      return std::make_shared<MatchStream>(streams, kind, call);
    };
    dispatcher_.Add(
        MethodFor<Request>(GameFile(), {.limits = kGameRequest, .function = Method::Stream(open)}));
  }

 private:
  static const google::protobuf::FileDescriptor& GameFile() {
    return *v1::SubmitMoveRequest::descriptor()->file();
  }

  Dispatcher& dispatcher_;
  Streams& streams_;
};

}  // namespace

void AddMethods(Dispatcher& dispatcher, Streams& streams) {
  dispatcher.CountRefusalsWith(
      std::bind_front(&GameMetrics::CountRefusal, &streams.app().shared.metrics));
  Table table(dispatcher, streams);
  table.Add(CreateMatch);
  table.Add(CreateRematch);
  table.Add(PreviewMatch);
  table.Add(JoinMatch);
  table.Add(SubmitMove);
  table.Add(UpdateLobby);
  table.Add(StartMatch);
  table.Add(ReassignSeat);
  table.Add(ReissueHostToken);
  table.Add(LockMatch);
  table.Add(ChangeJoinCode);
  table.Add(RevokeAccess);
  table.Add(TransferHost);
  table.Add(GetMatch);
  table.Add(ListUpdates);
  table.Add(GetMedia);
  table.Add(FindMatches);
  table.Add(ListStandings);
  table.Add(ResetGroup);
  table.Add(ErasePerson, RequireApp);
  table.AddStream<v1::WatchMatchRequest>(MatchStream::Kind::kWatch);
  table.AddStream<v1::PlayMatchRequest>(MatchStream::Kind::kPlay);

  table.Add(ListMatches, RequireAdmin);
  table.Add(EndMatch, RequireAdmin);
  table.Add(DeleteMatch, RequireAdmin);
  table.Add(ErasePlayer, RequireAdmin);
  table.Add(ListApps, RequireAdmin);
  table.Add(PurgeApp, RequireAdmin);
}

}  // namespace yearworm::game
