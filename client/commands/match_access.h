// Picks, among the tokens that a user has for a match, the one that a command needs.
#ifndef YEARWORM_CLIENT_COMMANDS_MATCH_ACCESS_H_
#define YEARWORM_CLIENT_COMMANDS_MATCH_ACCESS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/environment.h"
#include "client/rpc/game_client.h"

namespace yearworm::client {

// Not thread-safe.
class MatchAccess {
 public:
  // For the argument MATCH, with the admin token under --admin, or --token, or the saved tokens.
  // A rematch takes those of the match before it. Having none is left for the server to refuse,
  // since only it can tell whether the match exists.
  static absl::StatusOr<MatchAccess> Open(const Arguments& arguments, Environment& environment);

  const std::string& match_id() const { return match_id_; }
  // Never empty.
  const std::vector<SavedToken>& tokens() const { return tokens_; }

  // The view, fetched on first use.
  absl::StatusOr<const game::v1::Match*> View();

  // The seat of the player with this name, in any case.
  absl::StatusOr<int> SeatOf(const std::string& name);

  // A client with the token that has this access id, or failing that with any.
  GameClient As(int access_id) const;
  absl::StatusOr<GameClient> AsHost();
  // A client with a token that the match accepts.
  absl::StatusOr<GameClient> AsAnyone();

 private:
  MatchAccess(GameClient client, std::string match_id, std::vector<SavedToken> tokens)
      : client_(std::move(client)), match_id_(std::move(match_id)), tokens_(std::move(tokens)) {}

  GameClient client_;
  std::string match_id_;
  std::vector<SavedToken> tokens_;
  std::optional<game::v1::Match> view_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_COMMANDS_MATCH_ACCESS_H_
