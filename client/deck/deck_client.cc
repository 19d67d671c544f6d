#include "client/deck/deck_client.h"

#include <algorithm>
#include <utility>

#include "api/grpc_status.h"
#include "api/refusal.h"
#include "grpcpp/channel.h"
#include "yearworm/deck/v1/deck_service.grpc.pb.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;
using Stub = v1::DeckService::Stub;

template <typename Request, typename Response>
absl::StatusOr<Response> Send(Replicas& replicas, const std::string& token,
                              grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&,
                                                           Response*),
                              const Request& request) {
  const CallOptions options = ForMethod({.token = token, .try_timeout = absl::Seconds(5)},
                                        *MethodOf<v1::DeckService, Request>(), v1::read_only,
                                        v1::idempotent, v1::work_seconds);
  Response response;
  RETURN_IF_ERROR(replicas.Call(
      options, [&](const std::shared_ptr<grpc::Channel>& channel, grpc::ClientContext& context) {
        return FromGrpc((Stub(channel).*method)(&context, request, &response));
      }));
  return response;
}

}  // namespace

absl::StatusOr<DeckClient> DeckClient::Open(Environment& environment) {
  ASSIGN_OR_RETURN(std::shared_ptr<Replicas> replicas, environment.Deck(IfStopped::kStart));
  return DeckClient(std::move(replicas), environment.OwnerToken());
}

DeckClient::DeckClient(std::shared_ptr<Replicas> replicas, std::string token)
    : replicas_(std::move(replicas)), token_(std::move(token)) {}

absl::StatusOr<v1::ListDecksResponse> DeckClient::Call(const v1::ListDecksRequest& request) const {
  return Send(*replicas_, token_, &Stub::ListDecks, request);
}

absl::StatusOr<v1::GetDeckResponse> DeckClient::Call(const v1::GetDeckRequest& request) const {
  return Send(*replicas_, token_, &Stub::GetDeck, request);
}

absl::StatusOr<v1::CreateDeckResponse> DeckClient::Call(
    const v1::CreateDeckRequest& request) const {
  return Send(*replicas_, token_, &Stub::CreateDeck, request);
}

absl::StatusOr<v1::ImportDeckResponse> DeckClient::Call(
    const v1::ImportDeckRequest& request) const {
  return Send(*replicas_, token_, &Stub::ImportDeck, request);
}

absl::StatusOr<v1::ExportDeckResponse> DeckClient::Call(
    const v1::ExportDeckRequest& request) const {
  return Send(*replicas_, token_, &Stub::ExportDeck, request);
}

absl::StatusOr<v1::DeleteDeckResponse> DeckClient::Call(
    const v1::DeleteDeckRequest& request) const {
  return Send(*replicas_, token_, &Stub::DeleteDeck, request);
}

absl::StatusOr<v1::ListSongsResponse> DeckClient::Call(const v1::ListSongsRequest& request) const {
  return Send(*replicas_, token_, &Stub::ListSongs, request);
}

absl::StatusOr<v1::AddSongResponse> DeckClient::Call(const v1::AddSongRequest& request) const {
  return Send(*replicas_, token_, &Stub::AddSong, request);
}

absl::StatusOr<v1::UpdateSongResponse> DeckClient::Call(
    const v1::UpdateSongRequest& request) const {
  return Send(*replicas_, token_, &Stub::UpdateSong, request);
}

absl::StatusOr<v1::EditSongsResponse> DeckClient::Call(const v1::EditSongsRequest& request) const {
  return Send(*replicas_, token_, &Stub::EditSongs, request);
}

absl::StatusOr<v1::CheckAudioFilesResponse> DeckClient::Call(
    const v1::CheckAudioFilesRequest& request) const {
  return Send(*replicas_, token_, &Stub::CheckAudioFiles, request);
}

absl::StatusOr<v1::LookUpSongsResponse> DeckClient::Call(
    const v1::LookUpSongsRequest& request) const {
  return Send(*replicas_, token_, &Stub::LookUpSongs, request);
}

absl::StatusOr<v1::RenderQrResponse> DeckClient::Call(const v1::RenderQrRequest& request) const {
  return Send(*replicas_, token_, &Stub::RenderQr, request);
}

absl::StatusOr<v1::ListSongsResponse> DeckClient::AllSongs(v1::ListSongsRequest request) const {
  request.set_page_size(1000);
  v1::ListSongsResponse all;
  RETURN_IF_ERROR(ForEachPage(std::move(request), [&](const v1::ListSongsResponse& page) {
    all.MergeFrom(page);
    return absl::OkStatus();
  }));
  all.clear_next_page_token();
  return all;
}

absl::Status DeckClient::EditAll(const std::string& name, int64_t revision_id,
                                 const std::vector<v1::SongEdit>& edits) const {
  // The limit of EditSongsRequest.edits.
  constexpr size_t kEditsPerCall = 5000;
  for (size_t first = 0; first < edits.size(); first += kEditsPerCall) {
    v1::EditSongsRequest request;
    request.set_deck(name);
    request.set_expected_revision_id(revision_id);
    request.mutable_edits()->Add(edits.begin() + first,
                                 edits.begin() + std::min(first + kEditsPerCall, edits.size()));
    ASSIGN_OR_RETURN(const v1::EditSongsResponse response, Call(request));
    revision_id = response.deck().revision_id();
  }
  return absl::OkStatus();
}

}  // namespace yearworm::client
