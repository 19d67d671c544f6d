// The deck service's calls, with retries and failover.
#ifndef YEARWORM_CLIENT_DECK_DECK_CLIENT_H_
#define YEARWORM_CLIENT_DECK_DECK_CLIENT_H_

#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/environment.h"
#include "client/rpc/replicas.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::client {

// The deck service, and the app key or the admin token. Thread-safe. Calls block, and one that
// changes a deck is sent only once. A failure is the server's refusal, or UNAVAILABLE with the
// reason kUnreachable.
class DeckClient {
 public:
  // Starts the local servers if none is named and they are not running.
  static absl::StatusOr<DeckClient> Open(Environment& environment);
  // For a service on this computer, without TLS.
  static absl::StatusOr<DeckClient> At(const std::string& address, std::string token);

  template <typename Request>
  absl::StatusOr<ResponseOf<Request>> Call(const Request& request) const {
    return replicas_->Send(
        ForMethod({.token = token_, .try_timeout = absl::Seconds(5)}, MethodOf<Request>(),
                  deck::v1::read_only, deck::v1::idempotent, deck::v1::work_seconds),
        request);
  }

  // Calls `visit` for each page of a request's answer, until one of them fails.
  template <typename Request, typename Visit>
  absl::Status ForEachPage(Request request, const Visit& visit) const {
    do {
      auto page = Call(request);
      if (!page.ok()) return page.status();
      request.set_page_token(page->next_page_token());
      if (absl::Status visited = visit(*page); !visited.ok()) return visited;
    } while (!request.page_token().empty());
    return absl::OkStatus();
  }

  // Every page as one.
  absl::StatusOr<deck::v1::ListSongsResponse> AllSongs(deck::v1::ListSongsRequest request) const;

  // Any number of edits, in as many calls as they need. Refused with DECK_CHANGED if the deck no
  // longer has that revision, so that nobody's own edit is overwritten.
  absl::Status EditAll(const std::string& name, int64_t revision_id,
                       const std::vector<deck::v1::SongEdit>& edits) const;

 private:
  DeckClient(std::shared_ptr<Replicas> replicas, std::string token);

  std::shared_ptr<Replicas> replicas_;
  std::string token_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_DECK_CLIENT_H_
