// Reads a match's log from the past onwards, a page at a time and each row once.
#ifndef YEARWORM_SERVICES_GAME_MATCH_REPLAY_H_
#define YEARWORM_SERVICES_GAME_MATCH_REPLAY_H_

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "services/game/match/match_context.h"

namespace yearworm::game {

// Owned by a shared_ptr. It holds at most one page of rows.
class Replay : public std::enable_shared_from_this<Replay> {
 public:
  // Gives the versions in (after, through]. With `with_state`, it rebuilds the match on the way,
  // which means reading the rows before them too: from the checkpoint, if that lies before them.
  Replay(MatchContext& context, std::string match_id, int after, int through, bool with_state);

  // Reads until has_row(). Fails with HISTORY_CHANGED if the log takes another course meanwhile.
  void Fetch(const std::function<void(const absl::Status&)>& done);
  bool has_row() const { return version_ >= after_ && !rows_.empty(); }
  Row TakeRow();

  // All three are as of the last row taken, or of `after`. They are valid after a Fetch().
  int version() const { return version_; }
  uint64_t fingerprint() const { return fingerprint_.value_or(0); }
  const rules::State& state() const { return state_; }

  size_t EstimateBytes() const;

 private:
  void SkipToCheckpoint(const std::function<void(const absl::Status&)>& done);
  absl::Status Accept(absl::StatusOr<Page> page);

  MatchContext& context_;
  const std::string match_id_;
  const int after_;
  const int through_;
  const bool with_state_;
  bool may_skip_;
  int version_;
  std::optional<uint64_t> fingerprint_;
  rules::State state_;
  std::deque<Row> rows_;
  size_t row_bytes_ = 0;
};

// The refusal for a log that has changed course, or gone, in the middle of a call.
absl::Status HistoryChanged();

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_REPLAY_H_
