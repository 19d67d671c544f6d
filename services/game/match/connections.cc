#include "services/game/match/connections.h"

#include <utility>

namespace yearworm::game {
absl::Status Connections::Subscribe(const std::shared_ptr<Watcher>& watcher, int access_id) {
  if (interest_ == Interest::kHeld) SetInterest(Interest::kWatched);
  return watchers_.Add(watcher, access_id, copy_.state);
}

void Connections::Unsubscribe(const Watcher& watcher) {
  watchers_.Remove(watcher);
  last_departure_ = context_.scheduler.Uptime();
}

void Connections::Publish(EncodedUpdate& update) {
  if (watchers_.empty()) return;
  watchers_.Publish(update);
  context_.metrics.delivery_lag.Observe(absl::ToDoubleSeconds(
      context_.Now() - absl::FromUnixMicros(update.row().outcome.time_micros())));
}

void Connections::NoteStreamOpened(int access_id) {
  presence_.OpenStream(access_id);
  SettlePresence();
}

void Connections::NoteStreamClosed(int access_id) {
  presence_.CloseStream(access_id, context_.scheduler.Uptime());
  SettlePresence();
}

void Connections::NotePresence(const PresenceSignal& signal) {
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
