// Match ids, join codes, access tokens and the hashes that stand for them. Thread-safe.
//
// A match's id and a new token are derived from the request id of the call that makes them. So a
// retry on any replica arrives at the same ones, though the database holds only hashes.
#ifndef YEARWORM_SERVICES_GAME_IDENTIFIERS_H_
#define YEARWORM_SERVICES_GAME_IDENTIFIERS_H_

#include <cstdint>
#include <optional>
#include <string>

#include "absl/strings/string_view.h"

namespace yearworm::game {

std::string DeriveMatchId(absl::string_view app, absl::string_view request_id);
std::string DeriveRematchId(absl::string_view match_id);
std::string DeriveAccessToken(absl::string_view match_id, absl::string_view request_id);
std::string HashAccessToken(absl::string_view token);

// 64 bits of a cryptographic hash of both, and never 0.
uint64_t ShortHash(absl::string_view scope, absl::string_view text);

// The lower-case form, if `text` is a UUID.
std::optional<std::string> ParseMatchId(absl::string_view text);

// 40 random bits, as in 7K3M-9QXD.
std::string RandomJoinCode();
// The code that someone meant by `text`, whatever its case and hyphens, and with O for 0 and I or L
// for 1. Nothing if it cannot be one.
std::optional<std::string> ParseJoinCode(absl::string_view text);

std::string RandomBytes(size_t count);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_IDENTIFIERS_H_
