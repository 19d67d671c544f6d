// Turns a State into its stored form, and back.
#ifndef YEARWORM_SERVICES_GAME_RULES_CHECKPOINT_H_
#define YEARWORM_SERVICES_GAME_RULES_CHECKPOINT_H_

#include "services/game/rules/checkpoint.pb.h"
#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// A replica passes over a checkpoint of any other layout, and reads the log. Raise it whenever
// State changes, or the rows get a new format.
inline constexpr int kCheckpointLayout = 1;

// `out` must be empty.
void Save(const State& state, stored::Checkpoint::State& out);
State Restore(const stored::Checkpoint::State& saved);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_CHECKPOINT_H_
