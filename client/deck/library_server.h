// Installs packs and imports playlists for the web app of `yearworm party`. It listens on loopback,
// where the game service brings it the requests of the party's host. Each is a POST:
//
//   /library/packs    answers {"packs": [{"name", "about", "songs"}], "credit", "licence"}
//   /library/install  takes a pack's name
//   /library/import   takes an ImportDeckRequest, and answers an ImportDeckResponse, both binary
//
// A refusal has the status 400, and {"reason", "message", "parameters"}.
#ifndef YEARWORM_CLIENT_DECK_LIBRARY_SERVER_H_
#define YEARWORM_CLIENT_DECK_LIBRARY_SERVER_H_

#include <memory>
#include <string>

#include "absl/status/statusor.h"

namespace yearworm::client {

class LibraryServer {
 public:
  // Every request must have `key` as its bearer token.
  static absl::StatusOr<std::unique_ptr<LibraryServer>> Listen(std::string key);
  // Waits for the request that is under way.
  ~LibraryServer();

  std::string url() const;

  // Answers from now on, one request at a time, on a thread of its own.
  void Start(const std::string& deck_address, const std::string& admin_token);

 private:
  struct State;
  LibraryServer();

  const std::unique_ptr<State> state_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_LIBRARY_SERVER_H_
