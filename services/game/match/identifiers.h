// Match ids, join codes, access tokens and the hashes that stand for them.
//
// A match's id and a new token are derived from the request id of the call that makes them. So a
// retry on any replica arrives at the same ones, though the database holds only hashes.
#ifndef YEARWORM_SERVICES_GAME_MATCH_IDENTIFIERS_H_
#define YEARWORM_SERVICES_GAME_MATCH_IDENTIFIERS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"
#include "services/common/hash.h"
#include "services/common/server/scheduler.h"

namespace yearworm::game {

// What a create derives its match's id and its token from. Everyone in the match sees the id, and
// without the server's key they could test guesses of the request id against it.
std::string MixWithKey(absl::string_view id_key, absl::string_view request_id);

std::string DeriveMatchId(absl::string_view app, absl::string_view request_id);
std::string DeriveRematchId(absl::string_view match_id);
std::string DeriveAccessToken(absl::string_view match_id, absl::string_view request_id);
std::string HashAccessToken(absl::string_view token);

// The id of an app's group. The empty name is that of its people's matches outside any group.
std::string DeriveGroupId(absl::string_view app, absl::string_view name);
// The id of a group that goes by a secret, and belongs to whoever knows that. Each app has its own.
std::string DeriveSecretGroupId(absl::string_view app, absl::string_view secret);

// Tells most accounts apart, and is too short to name any. It is never 0.
int DeriveCreator(absl::string_view id_key, absl::string_view account);

// The lower-case form, if `text` is a UUID.
std::optional<std::string> ParseMatchId(absl::string_view text);

// 40 random bits, as in 7K3M-9QXD.
std::string RandomJoinCode(Scheduler& random);
// The code with the server's signature, which shows that it is no guess.
std::string LinkCode(absl::string_view id_key, absl::string_view join_code);

struct TypedCode {
  std::string code;
  // Whether it came with the right signature.
  bool from_link = false;
};
// The code that someone meant by `text`, whatever its case and hyphens, and with O for 0 and I or L
// for 1. Nothing if it cannot be one.
std::optional<TypedCode> ParseJoinCode(absl::string_view text, absl::string_view id_key);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_IDENTIFIERS_H_
