// The three ways into a match that `yearworm play` has: creating, joining and resuming it.
#ifndef YEARWORM_CLIENT_PLAY_SEATING_H_
#define YEARWORM_CLIENT_PLAY_SEATING_H_

#include "absl/status/statusor.h"
#include "client/cli/environment.h"
#include "client/play/questions.h"
#include "client/play/session.h"

namespace yearworm::play {

inline constexpr int kMaxBots = 20;

// Each asks for what the arguments leave open.
absl::StatusOr<Seating> Create(const client::Arguments& arguments, v1::Settings settings,
                               Questions& questions, client::Environment& environment);
// Someone whose seat this home has saved gets that seat back.
absl::StatusOr<Seating> Join(const client::Arguments& arguments, Questions& questions,
                             client::Environment& environment);
// Prefers a seat whose terminal was killed, and then one that no terminal plays.
absl::StatusOr<Seating> Resume(const client::Arguments& arguments, Questions& questions,
                               client::Environment& environment);

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_SEATING_H_
