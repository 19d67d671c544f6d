#include "services/game/app/long_polls.h"

#include <algorithm>

namespace yearworm::game {

class LongPolls::Poll final : public Watcher {
 public:
  explicit Poll(LongPolls& polls) : polls_(polls) {}

  void OnUpdate(EncodedUpdate& /*update*/) override { OnEnd(absl::OkStatus()); }

  void OnFrame(const Frame& /*frame*/) override { OnEnd(absl::OkStatus()); }

  void OnEnd(const absl::Status& why) override {
    if (!match) return;
    std::exchange(match, nullptr)->connections().Unsubscribe(*this);
    Scheduler& scheduler = polls_.context_.scheduler;
    scheduler.Cancel(timer);
    // Posted, since the match is in the middle of publishing.
    scheduler.Post([done = std::move(done), why] { done(why); });
    polls_.context_.metrics.waiting_reads.Decrement();
    polls_.waiting_.erase(listing);
  }

  // Null once the wait has ended.
  std::shared_ptr<LiveMatch> match;
  Scheduler::Timer timer;
  std::function<void(const absl::Status&)> done;
  std::list<std::shared_ptr<Poll>>::iterator listing;

 private:
  LongPolls& polls_;
};

absl::Status LongPolls::Await(const CurrentMatch& current, Call& call, FairPool::Lease& place,
                              int seconds, std::function<void(const absl::Status&)> done) {
  if (rules::RemovalVersion(current.match->state(), current.access_id)) return PlayerRemoved();
  if (draining_) return Draining();
  if (call.gone()) return absl::CancelledError();
  if (!context_.database_available) return DatabaseUnavailable();
  const auto poll = std::make_shared<Poll>(*this);
  place = places_.Open(call.caller().network);
  if (!place.Resize(1)) return ReplicaHasTooManyStreams(places_.capacity());
  RETURN_IF_ERROR(current.match->connections().Subscribe(poll, current.access_id));
  poll->match = current.match->shared_from_this();
  poll->done = std::move(done);
  poll->listing = waiting_.insert(waiting_.end(), poll);
  context_.metrics.waiting_reads.Increment();
  const auto end = [weak = std::weak_ptr(poll)](const absl::Status& why) {
    if (const auto self = weak.lock()) self->OnEnd(why);
  };
  poll->timer = context_.scheduler.After(absl::Seconds(std::min(seconds, kMaxWaitSeconds)),
                                         std::bind_front(end, absl::OkStatus()));
  call.WhenGone(std::bind_front(end, absl::CancelledError()));
  return absl::OkStatus();
}

void LongPolls::Drain() {
  draining_ = true;
  for (const auto& poll : std::vector(waiting_.begin(), waiting_.end())) poll->OnEnd(Draining());
}

}  // namespace yearworm::game
