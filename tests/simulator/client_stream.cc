#include "tests/simulator/client_stream.h"

#include "services/game/match/identifiers.h"

namespace yearworm::game::simulator {

void ClientStream::Open(const std::string& token, const v1::WatchMatchRequest& request) {
  opening_ = cluster_.auditor.NoteCall(request.match_id(), HashAccessToken(token), 0, nullptr);
  if (request.has_after_version()) last_fingerprint_ = request.after_fingerprint();
  const auto broken = [weak = weak_from_this()] {
    if (const auto self = weak.lock()) self->End(absl::UnavailableError("The connection broke."));
  };
  if (replica_.process.crashed()) {
    cluster_.world.After(cluster_.world.Latency(), broken);
    return;
  }
  replica_.on_crash.emplace_back(broken);
  replica_.process.Post([self = shared_from_this(), token] {
    self->replica_.close_wires.emplace_back([weak = std::weak_ptr(self)] {
      if (const auto open = weak.lock()) open->CloseAtReplica();
    });
    self->replica_.Serve(self->kind_ == MatchStream::Kind::kPlay ? "PlayMatch" : "WatchMatch",
                         token, self);
  });
  v1::PlayMatchRequest first;
  *first.mutable_watch() = request;
  Send(kind_ == MatchStream::Kind::kPlay ? first.SerializeAsString() : request.SerializeAsString());
}

void ClientStream::SendMove(const Sent& sent, const v1::StreamedMove& move) {
  move_ = sent;
  v1::PlayMatchRequest message;
  *message.mutable_move() = move;
  Send(message.SerializeAsString());
}

void ClientStream::Send(std::string bytes) {
  World& world = cluster_.world;
  last_arrival_ = std::max(last_arrival_, world.now() + world.Latency());
  replica_.process.After(last_arrival_ - world.now(),
                         [self = shared_from_this(), bytes = std::move(bytes)] {
                           self->unread_.push_back(bytes);
                           self->HandOver();
                         });
}

void ClientStream::Close() {
  listener_ = {};
  replica_.process.After(cluster_.world.Latency(),
                         [self = shared_from_this()] { self->CloseAtReplica(); });
}

void ClientStream::Read(const ReadLimits& /*limits*/) {
  reading_ = true;
  replica_.process.Post([self = shared_from_this()] { self->HandOver(); });
}

void ClientStream::HandOver() {
  if (closed_ || !reading_ || unread_.empty()) return;
  reading_ = false;
  const std::string bytes = std::move(unread_.front());
  unread_.pop_front();
  TellRead(Incoming{bytes});
}

bool ClientStream::Write(const SharedBytes& shared, absl::string_view own) {
  Require(!closed_ && !std::exchange(writing_, true), "a stream has one write in flight");
  const auto [entry, is_new] =
      cluster_.parsed.try_emplace(absl::StrCat(shared ? *shared : "", own));
  const v1::PlayMatchResponse* message = &entry->second;
  if (is_new) {
    Require(entry->second.ParseFromString(entry->first), "a message can be parsed");
    if (message->has_update()) cluster_.auditor.CheckContent(message->update(), entry->first);
  }
  Check(*message);
  World& world = cluster_.world;
  const absl::Duration stall =
      slow_ && !world.calm && world.OneIn(3) ? world.Millis(200, 2500) : absl::ZeroDuration();
  Deliver(stall, [self = shared_from_this(), message] {
    // A copy, since the listener may close the stream.
    if (const auto on_message = self->listener_.on_message) on_message(*message);
  });
  // As on a socket with room.
  if (stall == absl::ZeroDuration() && world.OneIn(2)) {
    writing_ = false;
    return true;
  }
  replica_.process.After(stall, [self = shared_from_this()] {
    self->writing_ = false;
    if (!self->closed_) self->TellWritten();
  });
  return false;
}

void ClientStream::Check(const v1::PlayMatchResponse& message) {
  Auditor& auditor = cluster_.auditor;
  if (message.has_update()) {
    const v1::Update& update = message.update();
    cluster_.world.Trace("update ", opening_.match_id, " version ", update.version(), " ",
                         update.fingerprint(), update.snapshot() ? " snapshot" : "");
    auditor.CheckDelivery(opening_, update, last_fingerprint_);
    if (update.snapshot() && fresh_) auditor.CheckView(opening_, update.match(), /*current=*/true);
    if (update.match().has_crowd() && !fresh_)
      auditor.CheckSkipped(opening_, update, *last_fingerprint_);
    if (update.match().crowd().result().won() > 1) ++cluster_.coverage["several seats won a card"];
    if (update.snapshot() && last_fingerprint_ && !update.match().has_crowd())
      ++cluster_.coverage["a snapshot replaced a history"];
    last_fingerprint_ = update.fingerprint();
    fresh_ = false;
  }
  if (message.answer().has_refusal()) {
    const v1::Refusal& refusal = message.answer().refusal();
    auditor.CheckRefusal(move_, Refusal(static_cast<absl::StatusCode>(refusal.code()),
                                        refusal.reason(), refusal.message()));
  } else if (message.has_answer()) {
    auditor.CheckAcknowledgement(move_, message.answer().version(), nullptr);
  }
}

void ClientStream::Finish(const absl::Status& status) {
  cluster_.world.Trace("stream of ", opening_.match_id, " ends: ", ReasonOf(status));
  ++cluster_.coverage[ReasonOf(status)];
  Deliver({}, [self = shared_from_this(), status] { self->End(status); });
  replica_.process.Post([self = shared_from_this()] { self->CloseAtReplica(); });
}

void ClientStream::Deliver(absl::Duration delay, Scheduler::Task task) {
  World& world = cluster_.world;
  last_delivery_ = std::max(last_delivery_, world.now() + delay + world.Latency());
  world.After(last_delivery_ - world.now(), std::move(task));
}

void ClientStream::End(const absl::Status& status) {
  if (const auto on_end = std::exchange(listener_, {}).on_end) on_end(status);
}

void ClientStream::CloseAtReplica() {
  if (!std::exchange(closed_, true)) TellClosed();
}

}  // namespace yearworm::game::simulator
