#include "services/game/live/subscription.h"

#include "api/refusal.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxWaitingUpdates = 256;
constexpr int kUpdatesPerPage = 128;

}  // namespace

void Subscription::Open(const v1::WatchMatchRequest& request, Caller caller) {
  if (request.after_version() < 0) {
    return OnEnd(
        Refusal(absl::StatusCode::kOutOfRange, "NO_SUCH_VERSION", "A version cannot be negative."));
  }
  with_views_ = !request.omit_views();
  await_rematch_ = request.await_rematch();
  if (request.has_after_fingerprint() && request.after_version() > 0) {
    expected_fingerprint_ = request.after_fingerprint();
  }
  std::optional<int> after;
  if (request.has_after_version()) after = request.after_version();
  auto begin = [self = shared_from_this(), after](const absl::StatusOr<Reading>& reading) {
    if (!reading.ok()) return self->OnEnd(reading.status());
    if (!self->end_) self->Begin(*reading->match, after);
  };
  matches_.Submit(request.match_id(), ReadRequest{std::move(caller), std::move(begin)});
}

void Subscription::Begin(LiveMatch& match, std::optional<int> after_version) {
  // The replica may have lost its database since the request came, and ended the other watches.
  if (!matches_.available()) return OnEnd(DatabaseUnavailable());
  if (const absl::Status room = match.Subscribe(*this); !room.ok()) return OnEnd(room);
  match_ = match.shared_from_this();
  begun_ = true;
  const Position& head = match.position();
  if (!after_version || *after_version > head.version ||
      (*after_version == head.version &&
       expected_fingerprint_.value_or(head.fingerprint) != head.fingerprint)) {
    return StartFromSnapshot(match);
  }
  sent_version_ = *after_version;
  joined_ = {head.version, head.fingerprint};
  EndIfOver(match.state());
  OnProgress();
}

void Subscription::StartFromSnapshot(LiveMatch& match) {
  joined_ = {};
  waiting_.clear();
  Publication snapshot = match.Snapshot();
  OnUpdate(snapshot);
}

void Subscription::OnUpdate(Publication& update) {
  if (waiting_.size() >= kMaxWaitingUpdates) {
    matches_.context().metrics.slow_watchers.Increment();
    waiting_ = std::vector<Item>();
    return OnEnd(Refusal(absl::StatusCode::kResourceExhausted, "WATCHER_TOO_SLOW",
                         absl::StrCat("The stream fell more than ", kMaxWaitingUpdates,
                                      " updates behind. Resume after the last one read.")));
  }
  waiting_.push_back(
      {update.Encode(with_views_), rules::Version(update.state()), update.snapshot()});
  EndIfOver(update.state());
  OnProgress();
}

void Subscription::EndIfOver(const rules::State& state) {
  if (rules::IsFinished(state) && (!await_rematch_ || !rules::RematchId(state).empty())) {
    OnEnd(absl::OkStatus());
  }
}

void Subscription::OnEnd(const absl::Status& why) {
  if (match_) match_->Unsubscribe(*this);
  // A watch of a finished match has its OK from the start, and can still fail on the way there.
  if (!end_ || (end_->ok() && behind())) end_ = why;
  if (!end_->ok() && behind()) {
    joined_ = {};
    page_.clear();
    waiting_.clear();
  }
  OnProgress();
}

std::optional<absl::Status> Subscription::ending() const {
  return behind() || !waiting_.empty() ? std::nullopt : end_;
}

std::optional<Subscription::Item> Subscription::Take() {
  if (!page_.empty()) {
    Item item{std::move(page_.back()), ++sent_version_};
    page_.pop_back();
    return item;
  }
  if (behind()) {
    ReadPage();
    return std::nullopt;
  }
  if (waiting_.empty()) return std::nullopt;
  Item item = std::move(waiting_.front());
  waiting_.erase(waiting_.begin());
  joined_ = {};
  sent_version_ = item.version;
  return item;
}

void Subscription::ReadPage() {
  if (std::exchange(reading_page_, true)) return;
  const int through = std::min(joined_.version, sent_version_ + kUpdatesPerPage);
  matches_.context().store.Run(
      [id = match_->position().match_id, after = sent_version_, through,
       with_views = with_views_](Connection& connection) {
        return ReadBacklog(connection, id, after, through, with_views);
      },
      [self = shared_from_this(), through](absl::StatusOr<Backlog> page) {
        self->reading_page_ = false;
        if (self->behind()) self->OnPage(std::move(page), through);
      });
}

void Subscription::OnPage(absl::StatusOr<Backlog> page, int through) {
  if (!page.ok()) return OnEnd(page.status());
  if (through == joined_.version && page->last_fingerprint != joined_.fingerprint) {
    return OnEnd(HistoryChanged());
  }
  if (expected_fingerprint_.value_or(page->fingerprint_before) != page->fingerprint_before) {
    // The client comes from a history that the database no longer has.
    if (match_->position().version == 0) return OnEnd(HistoryChanged());
    return StartFromSnapshot(*match_);
  }
  expected_fingerprint_ = page->last_fingerprint;
  page_.assign(page->updates.rbegin(), page->updates.rend());
  OnProgress();
}

}  // namespace yearworm::game
