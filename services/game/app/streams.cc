#include "services/game/app/streams.h"

namespace yearworm::game {
namespace {

// Streams that fall quiet within this time of each other get their heartbeats together. Moves wait
// meanwhile, and a full replica sends eight heartbeats for each millisecond of it.
constexpr absl::Duration kShortestTick = absl::Milliseconds(5);
constexpr absl::Duration kDrainPatience = absl::Seconds(1);

}  // namespace

Streams::Streams(HandlerContext& app, absl::Duration heartbeat_interval)
    : app_(app),
      heartbeat_interval_(heartbeat_interval),
      move_metrics_(app.shared.metrics.registry.ForMethod("StreamedMove")) {}

absl::Status Streams::Add(const std::shared_ptr<MatchStream>& stream) {
  stream->place_ =
      std::make_shared<FairPool::Lease>(app_.stream_places.Open(stream->call_->caller().network));
  stream->listing_ = open_.insert(open_.end(), stream);
  stream->last_sent_ = app_.shared.scheduler.Uptime();
  app_.shared.metrics.streams.Set(open_.size());
  if (draining_) return Draining();
  return stream->place_->Resize(1) ? absl::OkStatus()
                                   : ReplicaHasTooManyStreams(app_.stream_places.capacity());
}

void Streams::Drain() {
  draining_ = true;
  app_.long_polls.Drain();
  // A copy, since ending a stream can move it in the list.
  for (const auto& stream : std::vector(open_.begin(), open_.end())) stream->OnEnd(Draining());
  app_.shared.scheduler.After(kDrainPatience, [self = shared_from_this()] {
    for (const auto& stream : self->open_) stream->call_->Cancel();
  });
}

void Streams::NoteSent(MatchStream& stream) {
  stream.last_sent_ = app_.shared.scheduler.Uptime();
  open_.splice(open_.end(), open_, stream.listing_);
}

void Streams::Remove(MatchStream& stream) {
  stream.place_.reset();
  open_.erase(stream.listing_);
  app_.shared.metrics.streams.Set(open_.size());
}

void Streams::Tick() {
  Scheduler& scheduler = app_.shared.scheduler;
  const absl::Duration now = scheduler.Uptime();
  const auto wait = [&] {
    return (open_.empty() ? now : open_.front()->last_sent_) + heartbeat_interval_ - now;
  };
  while (wait() <= absl::ZeroDuration()) open_.front()->OnQuiet();
  scheduler.After(std::max(wait(), kShortestTick), [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->Tick();
  });
}

}  // namespace yearworm::game
