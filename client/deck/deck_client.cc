#include "client/deck/deck_client.h"

#include <algorithm>
#include <utility>

#include "api/refusal.h"

namespace yearworm::client {

namespace v1 = deck::v1;

absl::StatusOr<DeckClient> DeckClient::At(const std::string& address, std::string token) {
  ASSIGN_OR_RETURN(auto replicas, Replicas::Open("deck service", {address}, {}, nullptr));
  return DeckClient(std::move(replicas), std::move(token));
}

absl::StatusOr<DeckClient> DeckClient::Open(Environment& environment) {
  ASSIGN_OR_RETURN(std::shared_ptr<Replicas> replicas, environment.Deck(IfStopped::kStart));
  return DeckClient(std::move(replicas), environment.OwnerToken());
}

DeckClient::DeckClient(std::shared_ptr<Replicas> replicas, std::string token)
    : replicas_(std::move(replicas)), token_(std::move(token)) {}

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
