#include "services/game/match/replay.h"

#include <algorithm>
#include <utility>

#include "api/refusal.h"
#include "services/common/server_refusals.h"
#include "services/game/match/checkpoints.h"

namespace yearworm::game {
namespace {

// A parsed row takes about this much memory beyond its stored size.
constexpr size_t kParsedRowBytes = 768;

}  // namespace

absl::Status HistoryChanged() {
  return Refusal(REASON_HISTORY_CHANGED, "The stored match changed during the call. Try again.");
}

Replay::Replay(MatchContext& context, VersionRange range, bool with_state)
    : context_(context),
      range_(std::move(range)),
      with_state_(with_state),
      may_skip_(with_state && range_.after >= context.checkpoint_rows) {}

void Replay::Fetch(const std::string& payer, bool for_others,
                   const std::function<void(const absl::Status&)>& done) {
  while (version_ < range_.after && stretch_) Step();
  if (has_row()) return done(absl::OkStatus());
  if (!context_.database_available) return done(DatabaseUnavailable());
  const auto go_on = [=, self = shared_from_this()](const absl::Status& status) {
    status.ok() ? self->Fetch(payer, for_others, done) : done(status);
  };
  if (std::exchange(may_skip_, false)) {
    return context_.log.ReadCheckpoint(
        payer, range_.match_id, range_.after,
        [this, go_on](const absl::StatusOr<std::optional<Checkpoint>>& read) {
          if (read.ok() && read->has_value() &&
              RestoreCheckpoint(**read, state_, /*receipts=*/nullptr)) {
            version_ = (*read)->version;
            fingerprint_ = (*read)->fingerprint;
          }
          go_on(read.status());
        });
  }
  if (!with_state_ && !fingerprint_)
    version_ = std::max(0, range_.after - (for_others ? MatchLog::kPageRows / 2 : 0));
  context_.log.ReadPage(payer,
                        {range_.match_id, version_, for_others ? kAnyVersion : range_.through},
                        [this, for_others, go_on](absl::StatusOr<Page> page) {
                          go_on(Accept(std::move(page), for_others));
                        });
}

absl::Status Replay::Accept(absl::StatusOr<Page> page, bool for_others) {
  RETURN_IF_ERROR(page.status());
  if (page->rows.empty() || (fingerprint_ && fingerprint_ != page->fingerprint_before))
    return HistoryChanged();
  fingerprint_ = page->fingerprint_before;
  Stretch read{.after = version_, .page = *std::move(page)};
  if (with_state_ && for_others) read.bytes = rules::EstimateBytes(read.state.emplace(state_));
  for (const Row& row : read.page.rows) read.bytes += kParsedRowBytes + row.outcome.ByteSizeLong();
  stretch_ = std::make_shared<const Stretch>(std::move(read));
  return absl::OkStatus();
}

void Replay::Borrow(const std::shared_ptr<const Stretch>& stretch) {
  const std::vector<Row>& rows = stretch->page.rows;
  const int index = std::max(version_, range_.after) - stretch->after;
  if (stretch_ || index < 0 || index >= std::ssize(rows)) return;
  if (fingerprint_) {
    if (fingerprint_ !=
        (index > 0 ? rows[index - 1].fingerprint : stretch->page.fingerprint_before))
      return;
  } else {
    if (with_state_ && !stretch->state) return;
    if (with_state_) state_ = *stretch->state;
    version_ = stretch->after;
    fingerprint_ = stretch->page.fingerprint_before;
    may_skip_ = false;
  }
  stretch_ = stretch;
}

void Replay::Step() {
  const Row& row = stretch_->page.rows[version_ - stretch_->after];
  if (with_state_) rules::Apply(row.outcome, state_);
  version_ = row.version;
  fingerprint_ = row.fingerprint;
  if (version_ == range_.through || &row == &stretch_->page.rows.back()) stretch_.reset();
}

Row Replay::TakeRow() {
  Row row = stretch_->page.rows[version_ - stretch_->after];
  Step();
  return row;
}

size_t Replay::EstimateBytes() const {
  return rules::EstimateBytes(state_) + (stretch_ ? stretch_->bytes : 0);
}

}  // namespace yearworm::game
