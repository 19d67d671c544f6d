// Turns a State into its stored form, and back.
#ifndef YEARWORM_SERVICES_GAME_RULES_CHECKPOINT_H_
#define YEARWORM_SERVICES_GAME_RULES_CHECKPOINT_H_

#include "services/game/rules/checkpoint.pb.h"
#include "services/game/rules/state.h"

namespace yearworm::game::rules {

// A change to State needs a higher kCheckpointLayout, in postgres/log_statements.h.
// `out` must be empty.
void Save(const State& state, stored::Checkpoint::State& out);
State Restore(const stored::Checkpoint::State& saved);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_CHECKPOINT_H_
