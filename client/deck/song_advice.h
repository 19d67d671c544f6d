// Says what to try when a match is refused for its decks, its tags or its years.
#ifndef YEARWORM_CLIENT_DECK_SONG_ADVICE_H_
#define YEARWORM_CLIENT_DECK_SONG_ADVICE_H_

#include "absl/status/status.h"
#include "client/cli/environment.h"
#include "yearworm/game/v1/settings.pb.h"

namespace yearworm::client {

// `outcome`, with the names that the deck service does know added to such a refusal.
absl::Status WithSongAdvice(const absl::Status& outcome, const game::v1::Settings& settings,
                            Environment& environment);

}  // namespace yearworm::client

#endif  // YEARWORM_CLIENT_DECK_SONG_ADVICE_H_
