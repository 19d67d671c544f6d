#include "services/game/match/log_follower.h"

#include <utility>

#include "services/common/log.h"

namespace yearworm::game {
void LogFollower::Apply(const Row& row) {
  connections_.NoteHeld();
  // In the lobby, any row may change what a start needs.
  if (!rules::IsStarted(copy_.state) || row.outcome.secret().dealt_size() > 0) supply_.Forget();
  copy_.Apply(row);
}

// A short read first, which nearly always reaches the end. A match that has more is loaded from
// its checkpoint and in pages, which wait among the reads of history and hold up nobody's moves.
void LogFollower::ReadOn(const std::string& payer, Done done) {
  auto take = [this, payer, done = std::move(done)](const absl::StatusOr<Page>& page) {
    if (stopped_) return;
    const bool was_new = copy_.position.version == 0 && !loading_;
    const absl::StatusOr<Progress> progress = TakePage(page);
    if (was_new && loading_ && !stopped_) return SkipToCheckpoint(payer, done);
    done(progress);
  };
  if (loading_) {
    context_.log.ReadPage(payer, {copy_.id(), copy_.position.version, kAnyVersion},
                          std::move(take));
  } else {
    context_.log.ReadTail(copy_.position, std::move(take));
  }
}

absl::StatusOr<LogFollower::Progress> LogFollower::TakePage(const absl::StatusOr<Page>& page) {
  if (!page.ok()) {
    if (absl::IsDataLoss(page.status())) {
      LogError("the log of a match is damaged", {{"match_id", copy_.id()}});
    }
    loading_ = false;
    connections_.EndWatchers(page.status());
    return page.status();
  }
  if (page->fingerprint_before != copy_.position.fingerprint) {
    StartOver();
    return Progress::kStartedOver;
  }
  loading_ = page->full;
  for (const Row& row : page->rows) {
    Apply(row);
    EncodedUpdate update(copy_.state, row);
    if (!reloading_) connections_.Publish(update);
  }
  if (loading_) return Progress::kMoreToRead;
  if (std::exchange(reloading_, false)) FinishReloading();
  return Progress::kCaughtUp;
}

// Nobody can be watching yet, so nobody misses the rows that are skipped.
void LogFollower::SkipToCheckpoint(const std::string& payer, Done done) {
  context_.log.ReadCheckpoint(
      payer, copy_.id(), kAnyVersion,
      [this, done = std::move(done)](const absl::StatusOr<std::optional<Checkpoint>>& read) {
        if (stopped_) return;
        // After a failure, the pages are read from where the copy is, and fail by themselves if
        // need be.
        if (read.ok() && read->has_value()) copy_.SkipTo(**read);
        done(Progress::kMoreToRead);
      });
}

// The log does not have the copy's last row: the match was deleted, one of its players was erased,
// or the database was restored.
void LogFollower::StartOver() {
  if (!reloading_) erased_before_reload_ = rules::PlayersErased(copy_.state);
  connections_.HoldBack();
  copy_ = {.position = {.match_id = copy_.id()}};
  supply_.Forget();
  loading_ = reloading_ = true;
}

void LogFollower::FinishReloading() {
  if (copy_.position.version == 0) return connections_.EndWatchers(MatchNotFound());
  if (rules::PlayersErased(copy_.state) <= erased_before_reload_) {
    context_.metrics.history_resets.Increment();
    LogWarning("the database has another history of a match", {{"match_id", copy_.id()}});
  }
  connections_.PublishSnapshot();
}

}  // namespace yearworm::game
