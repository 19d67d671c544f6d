// When this terminal's bots move: slowly enough for people to follow, and to challenge them.
#ifndef YEARWORM_CLIENT_PLAY_BOT_PACING_H_
#define YEARWORM_CLIENT_PLAY_BOT_PACING_H_

#include <cstdint>
#include <optional>
#include <random>
#include <tuple>

#include "client/play/table.h"

namespace yearworm::play {

struct Pace {
  // The unit of the delays that are only for show.
  absl::Duration beat;
  // The unit of the pauses that give people time.
  absl::Duration pause;
};

// Has no clock but `Table::now`. Not thread-safe.
class BotPacing {
 public:
  BotPacing(Pace pace, uint64_t seed) : pace_(pace), random_(seed) {}

  // Each bot gets to know its share of these.
  void Learn(SongBook songs) { songs_ = std::move(songs); }

  // The move to send now, if any. While `people_occupied`, the bots wait.
  std::optional<v1::Move> TakeDueMove(const Table& table, bool people_occupied);

  // Whether a bot has a move in mind, as of the last TakeDueMove.
  bool has_plan() const { return planned_.has_value(); }
  std::optional<BotPause> pause() const;
  void EndPause() { pause_ended_ = true; }
  // Makes the bots think again at `time`, as after a refusal.
  void RetryAt(absl::Time time);

 private:
  void Plan(const Table& table);
  std::optional<v1::Move> MoveOfSeat(const Table& table, const v1::Match& view, int seat);
  absl::Duration PauseBefore(const Table& table, const v1::Move& move) const;
  absl::Duration BeatBefore(const Table& table, const v1::Move& move) const;

  Pace pace_;
  SongBook songs_;
  std::mt19937_64 random_;
  int version_ = 0;
  // The match, the draw and the phase, and since when they have been so.
  std::tuple<std::string, int, int> scene_;
  absl::Time scene_start_;
  absl::Time not_before_ = absl::InfinitePast();
  std::optional<v1::Move> planned_;
  absl::Duration beat_;
  absl::Duration pause_;
  bool pause_ended_ = false;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_BOT_PACING_H_
