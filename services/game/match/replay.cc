#include "services/game/match/replay.h"

#include "api/refusal.h"
#include "services/common/server_refusals.h"
#include "services/game/match/checkpoints.h"

namespace yearworm::game {
namespace {

// A parsed row takes about this much memory beyond its stored size.
size_t BytesOf(const Row& row) { return 768 + row.outcome.ByteSizeLong(); }

}  // namespace

absl::Status HistoryChanged() {
  return Refusal(REASON_HISTORY_CHANGED, "The stored match changed during the call. Try again.");
}

Replay::Replay(MatchContext& context, std::string match_id, int after, int through, bool with_state)
    : context_(context),
      match_id_(std::move(match_id)),
      after_(after),
      through_(through),
      with_state_(with_state),
      may_skip_(with_state && after >= context.checkpoint_rows),
      version_(with_state ? 0 : after) {}

void Replay::Fetch(const std::function<void(const absl::Status&)>& done) {
  while (version_ < after_ && !rows_.empty()) TakeRow();
  if (has_row()) return done(absl::OkStatus());
  if (!context_.database_available) return done(DatabaseUnavailable());
  if (std::exchange(may_skip_, false)) return SkipToCheckpoint(done);
  context_.log.ReadPage(match_id_, version_, through_,
                        [self = shared_from_this(), done](absl::StatusOr<Page> page) {
                          const absl::Status accepted = self->Accept(std::move(page));
                          accepted.ok() ? self->Fetch(done) : done(accepted);
                        });
}

void Replay::SkipToCheckpoint(const std::function<void(const absl::Status&)>& done) {
  context_.log.ReadCheckpoint(
      match_id_, after_,
      [self = shared_from_this(), done](const absl::StatusOr<std::optional<Checkpoint>>& read) {
        if (!read.ok()) return done(read.status());
        if (const std::optional<Checkpoint>& checkpoint = *read;
            checkpoint && RestoreCheckpoint(*checkpoint, self->state_, /*receipts=*/nullptr)) {
          self->version_ = checkpoint->version;
          self->fingerprint_ = checkpoint->fingerprint;
        }
        self->Fetch(done);
      });
}

absl::Status Replay::Accept(absl::StatusOr<Page> page) {
  RETURN_IF_ERROR(page.status());
  if (page->rows.empty() || (fingerprint_ && fingerprint_ != page->fingerprint_before)) {
    return HistoryChanged();
  }
  fingerprint_ = page->fingerprint_before;
  for (Row& row : page->rows) {
    row_bytes_ += BytesOf(row);
    rows_.push_back(std::move(row));
  }
  return absl::OkStatus();
}

Row Replay::TakeRow() {
  Row row = std::move(rows_.front());
  rows_.pop_front();
  row_bytes_ -= BytesOf(row);
  if (with_state_) rules::Apply(row.outcome, state_);
  version_ = row.version;
  fingerprint_ = row.fingerprint;
  return row;
}

size_t Replay::EstimateBytes() const { return rules::EstimateBytes(state_) + row_bytes_; }

}  // namespace yearworm::game
