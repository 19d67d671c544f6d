#include "services/game/match/audience.h"

#include <utility>
#include <vector>

namespace yearworm::game {
namespace {

// gRPC writes on a thread of its own, in order. This leaves it half of its time for other matches.
constexpr size_t kViewersPerTurn = 100;
constexpr absl::Duration kPauseBetweenTurns = absl::Milliseconds(3);
constexpr absl::Duration kReportInterval = absl::Seconds(2);
constexpr absl::Duration kReportLifetime = absl::Seconds(6);

}  // namespace

void Audience::Add(const std::shared_ptr<Watcher>& viewer) {
  viewer->viewer_number = ++arrivals_;
  viewers_.emplace_hint(viewers_.end(), arrivals_, viewer);
  if (!std::exchange(reporting_, true)) ReportLater();
}

void Audience::Show(Frame frame) {
  // One that has begun goes on unless there is a new scene, or the last viewers would never get
  // any.
  const auto needless = [&](const Delivery& earlier) {
    return earlier.end.ok() &&
           (frame.fresh_start ||
            (!earlier.frame.fresh_start && GivesWay(earlier.frame.scene, frame.scene) &&
             (earlier.next == 0 || earlier.frame.scene != frame.scene)));
  };
  std::erase_if(deliveries_, needless);
  Queue({.frame = std::move(frame), .last = arrivals_});
}

void Audience::EndAll(const absl::Status& why) { Queue({.end = why, .last = arrivals_}); }

void Audience::Queue(Delivery delivery) {
  if (viewers_.empty()) return;
  deliveries_.push_back(std::move(delivery));
  if (!std::exchange(delivering_, true))
    context_.scheduler.Post([self = shared_from_this()] { self->DeliverSome(); });
}

void Audience::DeliverSome() {
  if (deliveries_.empty()) {
    delivering_ = false;
    return;
  }
  const Delivery delivery = deliveries_.front();
  // A copy, since a viewer may leave on the way.
  std::vector<std::shared_ptr<Watcher>> turn;
  auto viewer = viewers_.lower_bound(delivery.next);
  const auto end = viewers_.upper_bound(delivery.last);
  while (viewer != end && turn.size() < kViewersPerTurn) {
    turn.push_back(viewer->second.lock());
    viewer = delivery.end.ok() ? std::next(viewer) : viewers_.erase(viewer);
  }
  viewer == end ? deliveries_.pop_front() : void(deliveries_.front().next = viewer->first);
  for (const std::shared_ptr<Watcher>& watcher : turn) {
    if (watcher)
      delivery.end.ok() ? watcher->OnFrame(delivery.frame) : watcher->OnEnd(delivery.end);
  }
  context_.scheduler.After(kPauseBetweenTurns,
                           [self = shared_from_this()] { self->DeliverSome(); });
}

void Audience::ReportLater() {
  context_.scheduler.After(kReportInterval, [weak = weak_from_this()] {
    const std::shared_ptr<Audience> self = weak.lock();
    if (!self) return;
    self->context_.news.Announce(
        self->match_id_, {PresenceSignal::kViewers, self->name_, static_cast<int>(self->size())});
    self->reporting_ = self->size() > 0;
    if (self->reporting_) self->ReportLater();
  });
}

void Audience::Hear(const PresenceSignal& signal) {
  const absl::Duration now = context_.scheduler.Uptime();
  std::erase_if(reports_,
                [&](const auto& report) { return now - report.second.heard_at > kReportLifetime; });
  reports_.insert_or_assign(signal.access_id, Report{signal.viewers, now});
}

int Audience::CountAll() const {
  int viewers = static_cast<int>(size());
  for (const auto& [replica, report] : reports_) {
    if (context_.scheduler.Uptime() - report.heard_at <= kReportLifetime) viewers += report.viewers;
  }
  return viewers;
}

}  // namespace yearworm::game
