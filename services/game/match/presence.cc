#include "services/game/match/presence.h"

#include <algorithm>
#include <utility>

namespace yearworm::game {

void Presence::OpenStream(int access_id) {
  ++streams_[access_id];
  if (absences_.erase(access_id) > 0) unsent_.push_back({PresenceSignal::kHere, access_id});
  if (!std::exchange(has_asked_, true)) unsent_.push_back({PresenceSignal::kWhoHasGone});
}

void Presence::CloseStream(int access_id, absl::Duration now) {
  if (--streams_[access_id] > 0) return;
  streams_.erase(access_id);
  absences_[access_id] = {.since = now, .tell_at = now};
}

void Presence::Hear(const PresenceSignal& signal, absl::Duration now) {
  switch (signal.kind) {
    case PresenceSignal::kHere:
      absences_.erase(signal.access_id);
      break;
    case PresenceSignal::kGone:
      if (streams_.contains(signal.access_id)) {
        unsent_.push_back({PresenceSignal::kHere, signal.access_id});
      } else {
        // Every replica has just heard it, so this one need not repeat it soon.
        Absence& absence = absences_.try_emplace(signal.access_id, Absence{now}).first->second;
        absence.tell_at = now + kRepeatInterval;
      }
      break;
    case PresenceSignal::kWhoHasGone:
      for (auto& [access_id, absence] : absences_) absence.tell_at = now;
      break;
    case PresenceSignal::kViewers:
      break;
  }
}

Presence::Effects Presence::Settle(absl::Duration now, absl::FunctionRef<bool(int)> plays) {
  std::erase_if(absences_, [&](const auto& entry) { return !plays(entry.first); });
  Effects effects{.signals = std::exchange(unsent_, {})};
  std::vector<int> away;
  for (auto& [access_id, absence] : absences_) {
    if (absence.tell_at <= now) {
      effects.signals.push_back({PresenceSignal::kGone, access_id});
      absence.tell_at = now + kRepeatInterval;
    }
    const absl::Duration grace_end = absence.since + kGrace;
    if (grace_end <= now) away.push_back(access_id);
    const absl::Duration due = grace_end <= now ? absence.tell_at : grace_end;
    effects.next = std::min(effects.next.value_or(due), due);
  }
  effects.away_changed = away != away_;
  away_ = std::move(away);
  return effects;
}

}  // namespace yearworm::game
