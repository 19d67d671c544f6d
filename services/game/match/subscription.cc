#include "services/game/match/subscription.h"

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxWaitingUpdates = 256;
// A turn at the match's history ends with the update that takes it past this.
constexpr size_t kBytesPerTurn = 32 << 10;

absl::Status TooSlow(absl::string_view how_far) {
  return Refusal(
      REASON_WATCHER_TOO_SLOW,
      absl::StrCat("The stream fell ", how_far, " behind. Resume after the last update read."));
}

}  // namespace

void Subscription::Open(const v1::WatchMatchRequest& request, Requester requester,
                        const std::shared_ptr<FairPool::Lease>& place) {
  if (request.after_version() < 0) {
    return OnEnd(Refusal(REASON_NO_SUCH_VERSION, "A version cannot be negative."));
  }
  requester_ = std::move(requester);
  with_views_ = !request.omit_views();
  await_rematch_ = request.await_rematch();
  own_guess_ = request.own_guess();
  if (request.has_after_fingerprint() && request.after_version() > 0) {
    resumed_fingerprint_ = request.after_fingerprint();
  }
  std::optional<int> after;
  if (request.has_after_version()) after = request.after_version();
  auto begin = [self = shared_from_this(), after,
                place](const absl::StatusOr<CurrentMatch>& current) {
    if (!current.ok()) return self->OnEnd(current.status());
    if (!self->end_) self->Begin(*current, after);
  };
  Requester opening = requester_;
  opening.has_place = place != nullptr;
  matches_.Submit(request.match_id(),
                  ReadRequest{std::move(opening), std::move(begin), /*admits_removed=*/true,
                              /*admits_viewers=*/true});
}

void Subscription::Close() {
  OnEnd(absl::CancelledError());
  if (match_) match_->connections().NoteStreamClosed(opening_access_id_);
}

void Subscription::Begin(const CurrentMatch& current, std::optional<int> after_version) {
  LiveMatch& match = *current.match;
  MatchContext& context = matches_.context();
  // The replica may have lost its database since the request came, and ended the other watches.
  if (!context.database_available) return OnEnd(DatabaseUnavailable());
  access_id_ = opening_access_id_ = current.access_id;
  // A removed player's token gets no live update, and so takes nobody's place.
  if (!rules::RemovalVersion(match.state(), access_id_)) {
    const absl::Status room = match.connections().Subscribe(shared_from_this(), access_id_);
    if (!room.ok()) return OnEnd(room);
  }
  // Before `match_` is set, so that this stream sends no heartbeat ahead of its first update.
  match.connections().NoteStreamOpened(access_id_);
  match_ = match.shared_from_this();
  lease_ = context.stream_bytes.Open(requester_.account, match.MemberOf(requester_));

  const Position& head = match.position();
  const bool only_latest = access_id_ == rules::kViewerAccess || rules::IsTogether(match.state());
  if (only_latest || !after_version || *after_version > current.last_version ||
      (*after_version == head.version &&
       resumed_fingerprint_.value_or(head.fingerprint) != head.fingerprint)) {
    return StartFromSnapshot();
  }
  sent_version_ = *after_version;
  latest_version_ = last_missed_version_ = current.last_version;
  if (last_missed_version_ == head.version) last_missed_fingerprint_ = head.fingerprint;
  if (sent_version_ < last_missed_version_) {
    replay_ = std::make_shared<Replay>(
        context, VersionRange{head.match_id, sent_version_, last_missed_version_},
        /*with_state=*/with_views_);
  }
  EndIfOver(rules::SceneOf(match.state()),
            rules::RemovalVersion(match.state(), access_id_).has_value());
  OnProgress();
}

void Subscription::StartFromSnapshot() {
  const bool views = access_id_ == rules::kViewerAccess;
  EncodedUpdate snapshot =
      views || rules::IsTogether(match_->state()) ? connections().Latest() : match_->Snapshot();
  views ? OnFrame(Frame(snapshot, onlooker())) : OnUpdate(snapshot);
}

void Subscription::ShowOwnMove(const Accepted& accepted) {
  if (accepted.match != match_.get() || !rules::IsTogether(match_->state())) return;
  EncodedUpdate latest = connections().Latest();
  if (accepted.version > latest_version_) OnUpdate(latest);
}

void Subscription::OnUpdate(EncodedUpdate& update) {
  if (update.snapshot() && access_id_ > 0) {
    // In another history, the token may be unknown, or removed, or have another number.
    const std::optional<int> access = rules::FindAccess(update.state(), requester_.token_hash);
    if (!access) return Abort(BadToken());
    if (rules::RemovalVersion(update.state(), *access)) return Abort(PlayerRemoved());
    access_id_ = *access;
  }
  const rules::State& state = update.state();
  if (update.snapshot() && !update.fresh_start()) {
    if (rules::Version(state) > latest_version_) OnFrame(Frame(update, onlooker()));
    return;
  }
  Enqueue({update.Bytes(with_views_, onlooker()), rules::Version(state), update.snapshot()},
          update.fresh_start(), rules::SceneOf(state),
          rules::RemovalVersion(state, access_id_).has_value());
}

void Subscription::OnFrame(const Frame& frame) {
  if (!frame.fresh_start && (end_ || frame.version <= latest_version_)) return;
  if (!live_.empty() && live_.back().scene && GivesWay(*live_.back().scene, frame.scene)) {
    queued_bytes_ -= live_.back().bytes->size();
    live_.pop_back();
  }
  Enqueue({frame.bytes, frame.version, /*snapshot=*/true, frame.scene}, frame.fresh_start,
          frame.scene, /*removed=*/false);
}

void Subscription::Enqueue(Item item, bool fresh_start, const rules::Scene& scene, bool removed) {
  const bool was_over = end_ && end_->ok();
  if (fresh_start) {
    // What waits is from before an erasure, or from a history that is gone.
    DropQueue();
    if (was_over) end_.reset();
  } else if (end_) {
    return;
  }
  if (live_.size() >= kMaxWaitingUpdates) {
    matches_.context().metrics.slow_watchers.Increment();
    return Abort(TooSlow(absl::StrCat("more than ", kMaxWaitingUpdates, " updates")));
  }
  latest_version_ = item.version;
  live_.push_back(std::move(item));
  queued_bytes_ += live_.back().bytes->size();
  if (!Charge()) return;
  EndIfOver(scene, removed);
  // A stream that was over has stopped taking moves. If a restore undoes that, it has to resume.
  was_over && !end_ ? Abort(HistoryChanged()) : OnProgress();
}

void Subscription::EndIfOver(const rules::Scene& scene, bool removed) {
  const bool over = scene.finished && (!await_rematch_ || scene.has_rematch);
  if (!removed && !over) return;
  // It stays subscribed while it has a backlog, to hear of an erasure.
  if (!behind() && live_.size() <= 1) match_->connections().Unsubscribe(*this);
  if (!end_) end_ = removed ? PlayerRemoved() : absl::OkStatus();
}

void Subscription::OnEnd(const absl::Status& why) {
  // The live updates cannot go out without the missed ones, which may be out of reach now.
  if (behind()) return Abort(why);
  if (match_) match_->connections().Unsubscribe(*this);
  if (!end_) end_ = why;
  OnProgress();
}

void Subscription::Abort(const absl::Status& why) {
  Drop(why);
  OnProgress();
}

void Subscription::Drop(const absl::Status& why) {
  match_->connections().Unsubscribe(*this);
  // This replaces the OK of a match that is over, since the client has not had all of it.
  end_ = why;
  DropQueue();
}

void Subscription::DropQueue() {
  replay_.reset();
  missed_.clear();
  live_.clear();
  queued_bytes_ = replay_bytes_ = 0;
  lease_.Force(bytes_being_written_);
}

std::optional<absl::Status> Subscription::ending() const {
  return behind() || !live_.empty() ? std::nullopt : end_;
}

std::optional<Subscription::Item> Subscription::Take() {
  if (!match_) return std::nullopt;
  std::optional<Item> item;
  if (std::list<Item>& queue = behind() ? missed_ : live_; !queue.empty()) {
    item = std::move(queue.front());
    queue.pop_front();
    sent_version_ = item->version;
  }
  bytes_being_written_ = item ? item->bytes->size() : 0;
  queued_bytes_ -= bytes_being_written_;
  lease_.Force(queued_bytes_ + replay_bytes_ + bytes_being_written_);
  if (!item && replay_) RebuildMissed();
  return item;
}

void Subscription::RebuildMissed() {
  if (std::exchange(rebuilding_, true)) return;
  match_->history().Fetch(requester_.account, match_->MemberOf(requester_), replay_,
                          [self = shared_from_this()](const absl::Status& status) {
                            self->rebuilding_ = false;
                            if (self->replay_) self->OnFetched(status);
                          });
}

void Subscription::OnFetched(const absl::Status& status) {
  if (!status.ok()) return Abort(status);
  const std::optional<uint64_t> resumed = std::exchange(resumed_fingerprint_, std::nullopt);
  if (resumed && resumed != replay_->fingerprint()) {
    // The client comes from a history that the database no longer has.
    return match_->settled() ? StartFromSnapshot() : Abort(HistoryChanged());
  }
  for (size_t bytes = 0; replay_->has_row() && bytes < kBytesPerTurn;) {
    const Row row = replay_->TakeRow();
    missed_.push_back(
        {EncodedUpdate(replay_->state(), row).Bytes(with_views_, onlooker()), row.version});
    bytes += missed_.back().bytes->size();
    queued_bytes_ += missed_.back().bytes->size();
  }
  if (replay_->version() == last_missed_version_) {
    if (last_missed_fingerprint_ && last_missed_fingerprint_ != replay_->fingerprint()) {
      return Abort(HistoryChanged());
    }
    replay_.reset();
  }
  replay_bytes_ = replay_ ? replay_->EstimateBytes() : 0;
  if (Charge()) OnProgress();
}

bool Subscription::Charge() {
  // The slow streams of an owner are cut off before those that keep up.
  const bool keeps_up = !behind() && live_.size() <= 1;
  if (lease_.Resize(queued_bytes_ + replay_bytes_ + bytes_being_written_, keeps_up)) return true;
  // As much of the missed updates as fits still goes out, so that a resume always gets further.
  std::list<Item> kept = std::move(missed_);
  matches_.context().metrics.slow_watchers.Increment();
  Drop(TooSlow("too many bytes"));
  for (Item& item : kept) {
    if (!lease_.Resize(lease_.amount() + item.bytes->size())) break;
    queued_bytes_ += item.bytes->size();
    missed_.push_back(std::move(item));
  }
  OnProgress();
  return false;
}

}  // namespace yearworm::game
