// What can be asked of a live match, and what it answers.
#ifndef YEARWORM_SERVICES_GAME_MATCH_MATCH_REQUEST_H_
#define YEARWORM_SERVICES_GAME_MATCH_MATCH_REQUEST_H_

#include <functional>
#include <optional>
#include <string>
#include <variant>

#include "absl/status/statusor.h"
#include "services/game/match/match_log.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

class EncodedUpdate;
class LiveMatch;

// Who asks.
struct Requester {
  // Needs no access token: an operator, someone with the join code, or the server itself.
  bool trusted = false;
  std::string token_hash;
  // Who pays for what the request uses: see AccountOf(). Empty for the server itself.
  std::string account;
  // Set for an app's secret key. Matches of other apps then do not exist. `token_hash` only names
  // the app, for its receipts.
  std::string app;
  // Such a caller has no budget of bytes.
  bool has_secret_key = false;
  // The call holds a place among the streams, as one that has waited for a change does. It needs no
  // other, or a move that wakes many at once would have most of them refused.
  bool has_place = false;
  // The credential, if it looks like a watch code.
  std::string watch_code;
};

// A command that is in the log. The pointers are valid during the callback.
struct Accepted {
  LiveMatch* match;
  int version = 0;
  // Null for a retry of a command that was committed earlier.
  EncodedUpdate* update = nullptr;
};

struct CommandRequest {
  Requester requester;
  rules::Command command;
  Receipt receipt;
  // See Append::basis.
  std::optional<Position> basis;
  // See Listing::creator.
  int creator = 0;
  // Unless OK, the command is sent only to find out whether it is a retry. If not, it gets the
  // rules' refusal, or else this one.
  absl::Status refusal_unless_retry;
  // Runs exactly once. What `command` borrows must live until then.
  std::function<void(const absl::StatusOr<Accepted>&)> done;
};

// A match that has every row that was committed before the request came.
struct CurrentMatch {
  // Valid during the callback.
  LiveMatch* match;
  // 0 for a trusted requester, and rules::kAppAccess for the app.
  int access_id;
  // The last version that the requester may hear of.
  int last_version;
};

struct ReadRequest {
  Requester requester;
  // Runs exactly once.
  std::function<void(const absl::StatusOr<CurrentMatch>&)> done;
  // Lets a removed player's token in. `done` must then show nothing past `last_version`.
  bool admits_removed = false;
  // Lets the watch code in, as rules::kViewerAccess.
  bool admits_viewers = false;
};

using MatchRequest = std::variant<CommandRequest, ReadRequest>;

inline const Requester& RequesterOf(const MatchRequest& request) {
  return std::visit([](const auto& kind) -> const Requester& { return kind.requester; }, request);
}

// Answers `request` with `refusal`.
void Refuse(MatchRequest& request, const absl::Status& refusal);

absl::Status MatchNotFound();
absl::Status BadToken();
absl::Status PlayerRemoved();

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_MATCH_REQUEST_H_
