#include "client/rpc/game_client.h"

#include "absl/time/clock.h"
#include "api/grpc_status.h"
#include "api/refusal.h"
#include "google/protobuf/empty.pb.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/grpcpp.h"
#include "yearworm/game/v1/admin_service.grpc.pb.h"
#include "yearworm/game/v1/game_service.grpc.pb.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;
using AdminStub = v1::AdminService::Stub;
using GameStub = v1::GameService::Stub;

// The server sends a heartbeat every 15 seconds.
constexpr absl::Duration kLongestSilence = absl::Seconds(40);
// Where there is another replica to go to, a quiet one is asked whether it still lives.
constexpr absl::Duration kProbeInterval = absl::Milliseconds(500);
// The server may have to ask a music service.
constexpr absl::Duration kMediaTimeout = absl::Seconds(8);
// The server rewrites every match that the person has played.
constexpr absl::Duration kErasureTimeout = absl::Minutes(10);

template <typename Request>
std::string MatchIdOf(const Request& request) {
  if constexpr (requires { request.match_id(); }) return request.match_id();
  return "";
}

template <typename Stub, typename Request, typename Response>
absl::StatusOr<Response> Unary(Connection& connection, const CallOptions& options,
                               grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                            Response*),
                               const Request& request) {
  CallOptions routed = options;
  routed.match_id = MatchIdOf(request);
  Response response;
  RETURN_IF_ERROR(connection.Call(
      routed, [&](const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context) {
        return (Stub(channel).*method)(&context, request, &response);
      }));
  return response;
}

// For the operator's calls, which a proxy for players does not route.
CallOptions MaybeUnrouted(CallOptions options) {
  options.always_routed = false;
  return options;
}

CallOptions ForErasure(CallOptions options) {
  options.try_timeout = kErasureTimeout;
  return options;
}

template <typename Request>
Request WithRequestId(Request request) {
  if (request.request_id().empty()) request.set_request_id(NewRequestId());
  return request;
}

// A completion queue with at most one operation under way.
class Waiter {
 public:
  ~Waiter() {
    queue_.Shutdown();
    while (queue_.Next(&tag_, &succeeded_)) continue;
  }

  grpc::CompletionQueue* queue() { return &queue_; }
  bool succeeded() const { return succeeded_; }

  void Await() { queue_.Next(&tag_, &succeeded_); }
  bool AwaitFor(absl::Duration timeout) {
    return queue_.AsyncNext(&tag_, &succeeded_, absl::ToChronoTime(absl::Now() + timeout)) ==
           grpc::CompletionQueue::GOT_EVENT;
  }

 private:
  grpc::CompletionQueue queue_;
  void* tag_ = nullptr;
  bool succeeded_ = false;
};

// An empty message is a valid health check, and any answer will do.
bool IsAlive(const std::shared_ptr<grpc::Channel>& channel, const CallOptions& options) {
  using google::protobuf::Empty;
  Waiter waiter;
  grpc::ClientContext context;
  context.set_deadline(absl::ToChronoTime(absl::Now() + options.try_timeout));
  const std::stop_callback cancel(options.stop, [&context] { context.TryCancel(); });
  Empty answer;
  grpc::Status status;
  const auto call = grpc::TemplatedGenericStub<Empty, Empty>(channel).PrepareUnaryCall(
      &context, "/grpc.health.v1.Health/Check", Empty(), waiter.queue());
  call->StartCall();
  call->Finish(&answer, &status, &waiter);
  waiter.Await();
  return status.error_code() != grpc::StatusCode::DEADLINE_EXCEEDED;
}

// Reads one stream to its end. One that falls silent fails with DEADLINE_EXCEEDED.
absl::Status ReadStream(Connection& connection, const std::shared_ptr<grpc::Channel>& channel,
                        const CallOptions& options, const Retrier& retrier,
                        const v1::WatchMatchRequest& request,
                        const std::function<void(const v1::WatchMatchResponse&)>& deliver) {
  Waiter waiter;
  grpc::ClientContext context;
  RETURN_IF_ERROR(retrier.Authorize(context));
  const std::stop_callback cancel(options.stop, [&context] { context.TryCancel(); });
  const bool has_alternative = connection.addresses().size() > 1;
  bool opened = false;
  bool silent = false;
  const auto await = [&] {
    if (opened) {
      const absl::Time limit = absl::Now() + kLongestSilence;
      while (!silent && !waiter.AwaitFor(kProbeInterval)) {
        silent = absl::Now() > limit || (has_alternative && !IsAlive(channel, options));
      }
    } else {
      silent = !waiter.AwaitFor(retrier.try_timeout());
    }
    if (silent) {
      context.TryCancel();
      waiter.Await();
    }
    return !silent && waiter.succeeded();
  };

  const auto stream = GameStub(channel).AsyncWatchMatch(&context, request, waiter.queue(), &waiter);
  v1::WatchMatchResponse response;
  if (await()) {
    for (stream->Read(&response, &waiter); await(); stream->Read(&response, &waiter)) {
      opened = true;
      deliver(response);
    }
  }
  grpc::Status status;
  stream->Finish(&status, &waiter);
  waiter.Await();
  return silent ? absl::DeadlineExceededError("The server fell silent.") : FromGrpc(status);
}

}  // namespace

GameClient::GameClient(std::shared_ptr<Connection> connection, CallOptions options)
    : connection_(std::move(connection)), options_(std::move(options)) {
  options_.always_routed = true;
}

GameClient GameClient::WithToken(std::string token) const {
  GameClient copy = *this;
  copy.options_.token = std::move(token);
  return copy;
}

GameClient GameClient::WithStop(std::stop_token stop) const {
  GameClient copy = *this;
  copy.options_.stop = std::move(stop);
  return copy;
}

GameClient GameClient::WithPatience(absl::Duration patience) const {
  GameClient copy = *this;
  copy.options_.patience = patience;
  return copy;
}

absl::Status GameClient::Watch(v1::WatchMatchRequest request, const WatchObserver& observer) const {
  CallOptions options = options_;
  options.match_id = request.match_id();
  Retrier retrier(*connection_, options);
  bool in_outage = false;
  const auto deliver = [&](const v1::WatchMatchResponse& response) {
    retrier.Answered();
    if (std::exchange(in_outage, false) && observer.on_reconnected) observer.on_reconnected();
    if (response.has_update()) {
      request.set_after_version(response.update().version());
      request.set_after_fingerprint(response.update().fingerprint());
      if (observer.on_update) observer.on_update(response.update());
    } else if (response.has_heartbeat() && observer.on_heartbeat) {
      observer.on_heartbeat(response.heartbeat());
    }
  };
  while (true) {
    const std::shared_ptr<grpc::Channel> channel = connection_->channel(options.match_id);
    absl::Status status = ReadStream(*connection_, channel, options, retrier, request, deliver);
    if (status.ok()) return status;
    if (retrier.IsTransient(status) && !options_.stop.stop_requested() &&
        !std::exchange(in_outage, true) && observer.on_reconnecting) {
      observer.on_reconnecting(retrier.GiveUp(status));
    }
    RETURN_IF_ERROR(retrier.Failed(channel, status));
  }
}

absl::StatusOr<v1::CreateMatchResponse> GameClient::CreateMatch(
    v1::CreateMatchRequest request) const {
  return Unary(*connection_, options_, &GameStub::CreateMatch, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::JoinMatchResponse> GameClient::JoinMatch(v1::JoinMatchRequest request) const {
  return Unary(*connection_, options_, &GameStub::JoinMatch, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::UpdateLobbyResponse> GameClient::UpdateLobby(
    v1::UpdateLobbyRequest request) const {
  return Unary(*connection_, options_, &GameStub::UpdateLobby, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::StartMatchResponse> GameClient::StartMatch(v1::StartMatchRequest request) const {
  return Unary(*connection_, options_, &GameStub::StartMatch, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::SubmitMoveResponse> GameClient::SubmitMove(v1::SubmitMoveRequest request) const {
  return Unary(*connection_, options_, &GameStub::SubmitMove, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::ReassignSeatResponse> GameClient::ReassignSeat(
    v1::ReassignSeatRequest request) const {
  return Unary(*connection_, options_, &GameStub::ReassignSeat, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::GetMatchResponse> GameClient::GetMatch(const std::string& match_id) const {
  v1::GetMatchRequest request;
  request.set_match_id(match_id);
  return GetMatch(request);
}

absl::StatusOr<v1::GetMediaResponse> GameClient::GetMedia(
    const v1::GetMediaRequest& request) const {
  CallOptions options = options_;
  options.try_timeout = kMediaTimeout;
  return Unary(*connection_, options, &GameStub::GetMedia, request);
}

absl::StatusOr<v1::GetMatchResponse> GameClient::GetMatch(
    const v1::GetMatchRequest& request) const {
  return Unary(*connection_, options_, &GameStub::GetMatch, request);
}

absl::StatusOr<v1::ListUpdatesResponse> GameClient::ListUpdates(
    const v1::ListUpdatesRequest& request) const {
  return Unary(*connection_, options_, &GameStub::ListUpdates, request);
}

absl::StatusOr<v1::CreateRematchResponse> GameClient::CreateRematch(
    const v1::CreateRematchRequest& request) const {
  return Unary(*connection_, options_, &GameStub::CreateRematch, request);
}

absl::StatusOr<v1::LockMatchResponse> GameClient::LockMatch(v1::LockMatchRequest request) const {
  return Unary(*connection_, options_, &GameStub::LockMatch, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::ChangeJoinCodeResponse> GameClient::ChangeJoinCode(
    v1::ChangeJoinCodeRequest request) const {
  return Unary(*connection_, options_, &GameStub::ChangeJoinCode,
               WithRequestId(std::move(request)));
}

absl::StatusOr<v1::RevokeAccessResponse> GameClient::RevokeAccess(
    v1::RevokeAccessRequest request) const {
  return Unary(*connection_, options_, &GameStub::RevokeAccess, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::TransferHostResponse> GameClient::TransferHost(
    v1::TransferHostRequest request) const {
  return Unary(*connection_, options_, &GameStub::TransferHost, WithRequestId(std::move(request)));
}

absl::StatusOr<v1::ReissueHostTokenResponse> GameClient::ReissueHostToken(
    v1::ReissueHostTokenRequest request) const {
  return Unary(*connection_, options_, &GameStub::ReissueHostToken,
               WithRequestId(std::move(request)));
}

absl::StatusOr<v1::PreviewMatchResponse> GameClient::PreviewMatch(
    const v1::PreviewMatchRequest& request) const {
  return Unary(*connection_, options_, &GameStub::PreviewMatch, request);
}

absl::StatusOr<v1::FindMatchesResponse> GameClient::FindMatches(
    const v1::FindMatchesRequest& request) const {
  return Unary(*connection_, options_, &GameStub::FindMatches, request);
}

absl::StatusOr<v1::ListStandingsResponse> GameClient::ListStandings(
    const v1::ListStandingsRequest& request) const {
  return Unary(*connection_, options_, &GameStub::ListStandings, request);
}

absl::StatusOr<v1::ResetGroupResponse> GameClient::ResetGroup(
    const v1::ResetGroupRequest& request) const {
  return Unary(*connection_, options_, &GameStub::ResetGroup, request);
}

absl::StatusOr<v1::ErasePersonResponse> GameClient::ErasePerson(
    const v1::ErasePersonRequest& request) const {
  return Unary(*connection_, ForErasure(options_), &GameStub::ErasePerson, request);
}

absl::StatusOr<v1::ErasePlayerResponse> GameClient::ErasePlayer(
    const v1::ErasePlayerRequest& request) const {
  return Unary(*connection_, MaybeUnrouted(ForErasure(options_)), &AdminStub::ErasePlayer, request);
}

absl::StatusOr<v1::ListAppsResponse> GameClient::ListApps() const {
  return Unary(*connection_, MaybeUnrouted(options_), &AdminStub::ListApps, v1::ListAppsRequest());
}

absl::StatusOr<v1::PurgeAppResponse> GameClient::PurgeApp(
    const v1::PurgeAppRequest& request) const {
  return Unary(*connection_, MaybeUnrouted(ForErasure(options_)), &AdminStub::PurgeApp, request);
}

absl::StatusOr<v1::ListMatchesResponse> GameClient::ListMatches(
    const v1::ListMatchesRequest& request) const {
  return Unary(*connection_, MaybeUnrouted(options_), &AdminStub::ListMatches, request);
}

absl::StatusOr<v1::EndMatchResponse> GameClient::EndMatch(
    const v1::EndMatchRequest& request) const {
  return Unary(*connection_, MaybeUnrouted(options_), &AdminStub::EndMatch, request);
}

absl::StatusOr<v1::DeleteMatchResponse> GameClient::DeleteMatch(
    const v1::DeleteMatchRequest& request) const {
  return Unary(*connection_, MaybeUnrouted(options_), &AdminStub::DeleteMatch, request);
}

}  // namespace yearworm::client
