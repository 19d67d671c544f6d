// What play says about the songs, for the owner of their deck.
#ifndef YEARWORM_SERVICES_GAME_RULES_FEEDBACK_H_
#define YEARWORM_SERVICES_GAME_RULES_FEEDBACK_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/game/rules/state.h"
#include "yearworm/game/v1/app_event.pb.h"

namespace yearworm::game::rules {

// What a row adds to one song's figures. An override, a correction or a take-back takes some away.
struct SongTally {
  int64_t song_id = 0;
  int placed = 0;
  int placed_right = 0;
  int named = 0;
  int named_right = 0;
};

// Its `song_id` is 0 if the row adds nothing. No row judges two songs.
SongTally TallyOf(const State& before, const stored::Outcome& outcome);

struct SongReport {
  // The deck service's key, also of a card that `shown` leaves out.
  std::string song_key;
  v1::ReportedSong shown;
};

// A host's correction reports a wrong year, and a replacement a song that won't play.
std::optional<SongReport> ReportOf(const State& before, const stored::Outcome& outcome);

// What the holder of `access_id` reports by `request`, or a refusal.
absl::StatusOr<SongReport> ReportOf(const State& state, int access_id,
                                    const v1::ReportSongRequest& request);

}  // namespace yearworm::game::rules

#endif  // YEARWORM_SERVICES_GAME_RULES_FEEDBACK_H_
