#include "services/game/app/streams.h"

#include "services/game/app/stream_refusals.h"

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
      watch_metrics_(app.shared.metrics.ForMethod("WatchMatch")),
      play_metrics_(app.shared.metrics.ForMethod("PlayMatch")),
      move_metrics_(app.shared.metrics.ForMethod("StreamedMove")) {}

std::shared_ptr<MatchStream> Streams::Open(MatchStream::Kind kind, Caller caller,
                                           StreamTransport& transport) {
  FairPool::Lease place = app_.stream_places.Open(caller.network);
  auto stream = std::make_shared<MatchStream>(*this, kind, std::move(caller), transport);
  stream->place_ = std::move(place);
  stream->listing_ = open_.insert(open_.end(), stream);
  stream->last_sent_ = app_.shared.scheduler.Uptime();
  app_.shared.metrics.streams.Set(open_.size());
  if (draining_) {
    stream->OnEnd(Draining());
  } else if (!stream->place_.Resize(1)) {
    stream->OnEnd(ReplicaHasTooManyStreams(app_.stream_places.capacity()));
  } else {
    transport.Read();
  }
  return stream;
}

void Streams::Drain() {
  draining_ = true;
  app_.long_polls.Drain();
  // A copy, since ending a stream can move it in the list.
  for (const auto& stream : std::vector(open_.begin(), open_.end())) stream->OnEnd(Draining());
  app_.shared.scheduler.After(kDrainPatience, [self = shared_from_this()] {
    for (const auto& stream : self->open_) stream->transport_->Cancel();
  });
}

void Streams::NoteSent(MatchStream& stream) {
  stream.last_sent_ = app_.shared.scheduler.Uptime();
  open_.splice(open_.end(), open_, stream.listing_);
}

void Streams::Remove(MatchStream& stream) {
  (stream.kind_ == MatchStream::Kind::kWatch ? watch_metrics_ : play_metrics_).Count(stream.code_);
  stream.place_ = {};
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
