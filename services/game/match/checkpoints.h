// A checkpoint holds all that a replica has made of a match's rows up to one version. A long match
// is loaded from its latest, and from the few rows after that.
#ifndef YEARWORM_SERVICES_GAME_MATCH_CHECKPOINTS_H_
#define YEARWORM_SERVICES_GAME_MATCH_CHECKPOINTS_H_

#include <cstdint>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "services/game/match/match_log.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// The command that first had some request id.
struct FirstOutcome {
  uint64_t digest;
  int version;
};
// By Receipt::key.
using Receipts = absl::flat_hash_map<uint64_t, FirstOutcome>;

// Whether to store one with `append`. They come every `rows` rows, and less often where each is
// large: in a very long match, for its receipts, and in one of many `seats`.
bool IsCheckpointDue(const Append& append, int rows, int seats);

std::string SaveCheckpoint(const rules::State& state, const Receipts& receipts);
// False, and no change, if the checkpoint is damaged. `receipts` may be null.
[[nodiscard]] bool RestoreCheckpoint(const Checkpoint& checkpoint, rules::State& state,
                                     Receipts* receipts);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_CHECKPOINTS_H_
