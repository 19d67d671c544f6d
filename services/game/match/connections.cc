#include "services/game/match/connections.h"

#include <utility>

#include "api/refusal.h"

namespace yearworm::game {
absl::Status Connections::Subscribe(const std::shared_ptr<Watcher>& watcher, int access_id) {
  if (interest_ == Interest::kHeld) SetInterest(Interest::kWatched);
  if (access_id != rules::kViewerAccess) return watchers_.Add(watcher, access_id, copy_.state);
  watch_seed_ = rules::WatchSeed(copy_.state);
  audience().Add(watcher);
  return absl::OkStatus();
}

void Connections::Unsubscribe(const Watcher& watcher) {
  watcher.viewer_number != 0 ? audience_->Remove(watcher) : watchers_.Remove(watcher);
  last_departure_ = context_.scheduler.Uptime();
}

Audience& Connections::audience() {
  if (!audience_) audience_ = std::make_shared<Audience>(context_, copy_.id());
  return *audience_;
}

void Connections::Pace(std::unique_ptr<Pacer>& pacer, size_t watchers, std::function<void()> send) {
  if (!pacer)
    pacer = std::make_unique<Pacer>(context_.scheduler, owner_.weak_from_this(), std::move(send));
  pacer->NoteChange(rules::SceneOf(copy_.state), watchers);
}

void Connections::Publish(EncodedUpdate& update) {
  if (audience_ && audience_->size() > 0) {
    CheckWatchCode();
    Pace(viewers_pacer_, audience_->size(), [this] {
      EncodedUpdate latest = Latest();
      ShowAudience(latest);
    });
  }
  if (rules::IsTogether(copy_.state)) return PublishTogether(update.row());
  if (watchers_pacer_) {
    // The lobby has changed back to turns, and the watchers may have skipped versions.
    std::exchange(watchers_pacer_, nullptr)->Cancel();
    EncodedUpdate latest = Latest();
    return watchers_.Publish(latest);
  }
  if (watchers_.empty()) return;
  watchers_.Publish(update);
  context_.metrics.delivery_lag.Observe(absl::ToDoubleSeconds(
      context_.Now() - absl::FromUnixMicros(update.row().outcome.time_micros())));
}

void Connections::PublishTogether(const Row& row) {
  if (watchers_.empty()) return;
  Pace(watchers_pacer_, watchers_.size(), [this] {
    EncodedUpdate latest = Latest();
    watchers_.Publish(latest);
  });
  // A seat sees its own answer at once (G5).
  EncodedUpdate latest = Latest();
  for (const int access_id : rules::WhoMayKnow(copy_.state, row.outcome))
    watchers_.PublishTo(access_id, latest);
}

void Connections::ShowAudience(EncodedUpdate& snapshot) {
  audience_->Show(Frame(snapshot, {rules::kViewerAccess}));
}

void Connections::CheckWatchCode() {
  if (watch_seed_ == rules::WatchSeed(copy_.state)) return;
  watch_seed_ = rules::WatchSeed(copy_.state);
  audience_->EndAll(
      Refusal(REASON_BAD_TOKEN, "The host has changed the watch code. Ask for the new one."));
}

void Connections::HoldBack() {
  if (watchers_pacer_) watchers_pacer_->Cancel();
  if (viewers_pacer_) viewers_pacer_->Cancel();
}

void Connections::PublishSnapshot() {
  EncodedUpdate snapshot(copy_.state, copy_.position.fingerprint, context_.Now());
  watchers_.Publish(snapshot);
  if (!audience_ || audience_->size() == 0) return;
  CheckWatchCode();
  ShowAudience(snapshot);
}

void Connections::EndWatchers(const absl::Status& why) {
  HoldBack();
  watchers_.EndAll(why);
  if (audience_) audience_->EndAll(why);
}

void Connections::NoteStreamOpened(int access_id) {
  if (access_id == rules::kViewerAccess) return;
  presence_.OpenStream(access_id);
  SettlePresence();
}

void Connections::NoteStreamClosed(int access_id) {
  if (access_id == rules::kViewerAccess) return;
  presence_.CloseStream(access_id, context_.scheduler.Uptime());
  SettlePresence();
}

void Connections::NotePresence(const PresenceSignal& signal) {
  if (signal.kind == PresenceSignal::kViewers) return audience().Hear(signal);
  presence_.Hear(signal, context_.scheduler.Uptime());
  SettlePresence();
}

void Connections::SettlePresence() {
  if (closed_) return;
  Scheduler& scheduler = context_.scheduler;
  const absl::Duration now = scheduler.Uptime();
  const Presence::Effects effects = presence_.Settle(now, [&](int access_id) {
    return access_id > 0 && !rules::IsFinished(copy_.state) &&
           rules::TakesPart(copy_.state, access_id);
  });
  for (const PresenceSignal& signal : effects.signals) context_.news.Announce(copy_.id(), signal);
  if (presence_timer_) scheduler.Cancel(*std::exchange(presence_timer_, std::nullopt));
  if (effects.next) {
    presence_timer_ = scheduler.After(*effects.next - now, [this, weak = owner_.weak_from_this()] {
      if (const auto alive = weak.lock()) SettlePresence();
    });
  }
  if (effects.away_changed) watchers_.PublishPresence();
}

void Connections::NoteHeld() {
  if (interest_ == Interest::kNone && !closed_) SetInterest(Interest::kHeld);
}

void Connections::RepeatInterest() {
  if (interest_ == Interest::kWatched) SetInterest(Interest::kWatched);
}

void Connections::LoseInterestIfUnwatched() {
  if (interest_ == Interest::kWatched && !watched()) SetInterest(Interest::kHeld);
}

void Connections::SetInterest(Interest interest) {
  interest_ = interest;
  context_.news.SetInterest(copy_.id(), interest);
}

void Connections::Close(const absl::Status& why) {
  closed_ = true;
  SetInterest(Interest::kNone);
  EndWatchers(why);
}

}  // namespace yearworm::game
