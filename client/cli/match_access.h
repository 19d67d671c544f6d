// Picks, among the credentials that a user has for a match, the one that a command needs.
#ifndef YEARWORM_CLIENT_CLI_MATCH_ACCESS_H_
#define YEARWORM_CLIENT_CLI_MATCH_ACCESS_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "client/cli/environment.h"
#include "client/rpc/game_client.h"
#include "client/text/people.h"

namespace yearworm::client {

// Stands for the app key where an access id is wanted.
inline constexpr int kAppAccessId = -1;

// Not thread-safe. Both ways to open one take the argument MATCH, and put --token before any other
// credential. A rematch takes the saved tokens of the match before it.
class MatchAccess {
 public:
  // With the admin token under --admin; else as the app, if it owns the match; else with the saved
  // tokens.
  static absl::StatusOr<MatchAccess> ToRead(const Arguments& arguments, Environment& environment,
                                            IfStopped if_stopped);
  // With the saved tokens or, if the match accepts none of them, with the app key.
  static absl::StatusOr<MatchAccess> ToChange(const Arguments& arguments, Environment& environment);

  const std::string& match_id() const { return match_id_; }
  // The credentials to choose from. Never empty.
  const std::vector<SavedToken>& tokens() const { return tokens_; }
  bool is_app() const { return tokens_.front().access_id == kAppAccessId; }

  // The view, fetched on first use.
  absl::StatusOr<const game::v1::Match*> View();

  // The same with every remaining seat of a crowd added, without their timelines. The order of its
  // players is then not that of the seats, so name them to the server by their ids.
  absl::StatusOr<const game::v1::Match*> ViewWithEveryone();

  // The player, team or member with this name, in any case.
  absl::StatusOr<Named> Find(const std::string& name);

  // A client with the credential that has this access id, or failing that with any.
  GameClient As(int access_id) const;
  // The access id to use for what only the host may do.
  absl::StatusOr<int> HostAccessId();
  // A client with a credential that the match accepts.
  absl::StatusOr<GameClient> AsAnyone();

 private:
  // Has --admin's token, --token or the saved tokens, which may be none.
  static absl::StatusOr<MatchAccess> Open(const Arguments& arguments, Environment& environment,
                                          IfStopped if_stopped);
  MatchAccess(GameClient client, std::string match_id)
      : client_(std::move(client)), match_id_(std::move(match_id)) {}

  void Use(std::vector<SavedToken> tokens);
  // Changes to the app key if there is no token, or if the match accepts the key.
  void TryAppKey();
  absl::Status RequireCredential() const;

  GameClient client_;
  std::string match_id_;
  std::vector<SavedToken> tokens_;
  // The saved tokens, also while the app key is in use.
  std::vector<SavedToken> saved_;
  // Empty if a flag has chosen the credential.
  std::string app_key_;
  std::optional<game::v1::Match> view_;
};

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_CLI_MATCH_ACCESS_H_
