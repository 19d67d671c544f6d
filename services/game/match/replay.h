// Reads a match's log from the past onwards, a page at a time and each row once.
#ifndef YEARWORM_SERVICES_GAME_MATCH_REPLAY_H_
#define YEARWORM_SERVICES_GAME_MATCH_REPLAY_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "services/game/match/match_context.h"
#include "services/game/rules/rules.h"

namespace yearworm::game {

// A page of the log, with all that another Replay needs to begin anywhere in it.
struct Stretch {
  // The version before its first row.
  int after = 0;
  Page page;
  // As of `after`. Only a Replay that reads for others too keeps one.
  std::optional<rules::State> state;
  // Roughly its memory.
  size_t bytes = 0;
};

// Owned by a shared_ptr. It holds at most one page of rows.
class Replay : public std::enable_shared_from_this<Replay> {
 public:
  // With `with_state`, it rebuilds the match on the way, which means reading the rows before the
  // range too: from the checkpoint, if that lies before it.
  Replay(MatchContext& context, VersionRange range, bool with_state);

  // Reads until has_row(). Fails with HISTORY_CHANGED if the log takes another course meanwhile. If
  // `for_others`, it reads some rows around those that it needs, and stretch() is fit to lend.
  void Fetch(const std::string& payer, bool for_others,
             const std::function<void(const absl::Status&)>& done);
  // Takes its next rows from what another has read, if they are there.
  void Borrow(const std::shared_ptr<const Stretch>& stretch);
  // Null once it has no more rows for this replay.
  const std::shared_ptr<const Stretch>& stretch() const { return stretch_; }

  bool has_row() const { return stretch_ && version_ >= range_.after; }
  Row TakeRow();

  // All three are as of the last row taken, or of the range's start. They are valid after a
  // Fetch().
  int version() const { return version_; }
  uint64_t fingerprint() const { return fingerprint_.value_or(0); }
  const rules::State& state() const { return state_; }

  size_t EstimateBytes() const;

 private:
  absl::Status Accept(absl::StatusOr<Page> page, bool for_others);
  // Goes past the next row.
  void Step();

  MatchContext& context_;
  const VersionRange range_;
  const bool with_state_;
  bool may_skip_;
  int version_ = 0;
  // Unset until it has begun.
  std::optional<uint64_t> fingerprint_;
  rules::State state_;
  std::shared_ptr<const Stretch> stretch_;
};

// The refusal for a log that has changed course, or gone, in the middle of a call.
absl::Status HistoryChanged();

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_REPLAY_H_
