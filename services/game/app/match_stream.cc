#include "services/game/app/match_stream.h"

#include "api/refusal.h"
#include "api/stream_refusal.h"
#include "api/timestamp.h"
#include "services/game/app/requests.h"
#include "services/game/app/streams.h"

namespace yearworm::game {
namespace {

absl::Status NothingToWatch() {
  return Refusal(REASON_BAD_STREAM, "The stream did not say what to watch.");
}

}  // namespace

MatchStream::MatchStream(Streams& streams, Kind kind, Call& call)
    : Subscription(streams.app().matches),
      streams_(streams),
      app_(streams.app()),
      kind_(kind),
      call_(&call) {}

void MatchStream::OnOpen() {
  const absl::Status admitted =
      streams_.Add(std::static_pointer_cast<MatchStream>(shared_from_this()));
  admitted.ok() ? Read() : OnEnd(admitted);
}

void MatchStream::Read() {
  if (ended()) return;
  // The next message may be long in coming.
  request_.Clear();
  kind_ == Kind::kWatch ? call_->Read(*request_.mutable_watch(), opened_)
                        : call_->Read(request_, opened_);
}

void MatchStream::OnMessage(const absl::Status& status) {
  if (ended()) return;
  if (status.ok()) {
    if (const absl::Status handled = Handle(); !handled.ok()) OnEnd(handled);
  } else if (absl::IsCancelled(status) || absl::IsDeadlineExceeded(status)) {
    if (!opened_) OnEnd(NothingToWatch());
  } else {
    OnEnd(HasReason(status, REASON_UNREADABLE_REQUEST)
              ? Refusal(REASON_BAD_STREAM, status.message())
              : status);
  }
}

void MatchStream::OnWritten() {
  writing_ = false;
  OnProgress();
}

void MatchStream::OnClosed() {
  call_ = nullptr;
  Close();
  streams_.Remove(*this);
}

void MatchStream::OnQuiet() {
  streams_.NoteSent(*this);
  if ((writing_ || finishing_) && ended()) return call_->Cancel();
  if (!opened_) return OnEnd(NothingToWatch());
  heartbeat_due_ = true;
  OnProgress();
}

void MatchStream::OnPresence() {
  if (!sees_who_is_away()) return;
  heartbeat_due_ = true;
  OnProgress();
}

absl::Status MatchStream::Handle() {
  if (opened_ ? request_.has_watch() : !request_.has_watch()) {
    return Refusal(REASON_BAD_STREAM,
                   "The first message must say what to watch, and the others must be moves.");
  }
  if (opened_) {
    request_.has_move() ? SubmitMove() : Read();
    return absl::OkStatus();
  }
  opened_ = true;
  if (!request_.access_token().empty())
    RETURN_IF_ERROR(call_->Authenticate(request_.access_token()));
  Open(request_.watch(), AsReader(call_->caller()), place_);
  if (kind_ == Kind::kWatch) return absl::OkStatus();
  match_id_ = request_.watch().match_id();
  Read();
  return absl::OkStatus();
}

void MatchStream::SubmitMove() {
  moving_ = true;
  move_arrival_ = app_.shared.scheduler.Uptime();
  // An operator may watch any match, but not play.
  auto command = MoveCommand(requester().trusted ? AsMember(call_->caller()) : requester(),
                             request_.move().request_id(), request_.move().move());
  if (!command.ok()) return OnAnswer(command.status());
  command->done = [self = std::static_pointer_cast<MatchStream>(shared_from_this())](
                      const absl::StatusOr<Accepted>& result) { self->OnAnswer(result); };
  app_.matches.Submit(match_id_, *std::move(command));
}

void MatchStream::OnAnswer(const absl::StatusOr<Accepted>& result) {
  const absl::Status& status = result.status();
  streams_.move_metrics().Record(status.code(), app_.shared.scheduler.Uptime() - move_arrival_);
  v1::PlayMatchResponse message;
  answer_version_ = result.ok() ? result->version : 0;
  message.mutable_answer()->set_version(answer_version_);
  if (!status.ok()) {
    app_.shared.metrics.CountRefusal(status);
    FillRefusal(status, *message.mutable_answer()->mutable_refusal());
  }
  answer_ = message.SerializeAsString();
  if (result.ok()) ShowOwnMove(*result);
  OnProgress();
}

std::string MatchStream::TakeAnswer(const Item* update) {
  if (answer_.empty()) return {};
  // After a fresh start or the end, the move's own update will never come.
  const bool in_vain =
      (update != nullptr && update->snapshot && !update->scene) || ending().has_value();
  if (answer_version_ > sent_version() && !in_vain) return {};
  moving_ = false;
  Read();
  return std::exchange(answer_, {});
}

void MatchStream::OnProgress() {
  while (!writing_ && !finishing_ && call_ != nullptr && SendNext()) continue;
}

bool MatchStream::SendNext() {
  const std::optional<Item> update = Take();
  const std::string answer = TakeAnswer(update ? &*update : nullptr);
  if (update) return Send(update->bytes, answer);
  if (!answer.empty()) return Send(nullptr, answer);
  if (const std::optional<absl::Status> end = ending()) {
    if (!end->ok() || !moving_) Finish(*end);
    return false;
  }
  if (!heartbeat_due_ || !caught_up()) return false;
  heartbeat_due_ = false;
  v1::WatchMatchResponse message;
  v1::Heartbeat& heartbeat = *message.mutable_heartbeat();
  heartbeat.set_version(sent_version());
  *heartbeat.mutable_server_time() = ToProto(app_.shared.Now());
  heartbeat.set_viewers(connections().viewers());
  if (sees_who_is_away()) {
    for (const int access_id : connections().away_access_ids())
      heartbeat.add_away_access_ids(access_id);
  }
  return Send(nullptr, message.SerializeAsString());
}

bool MatchStream::Send(const SharedBytes& shared, const std::string& own) {
  streams_.NoteSent(*this);
  writing_ = !call_->Write(shared, own);
  return !writing_;
}

void MatchStream::Finish(const absl::Status& end) {
  finishing_ = true;
  if (!call_->has_trailers()) {
    v1::PlayMatchResponse last;
    v1::StreamEnd& said = *last.mutable_end();
    if (!end.ok()) FillRefusal(end, *said.mutable_refusal());
    std::ignore = call_->Write(nullptr, last.SerializeAsString());
  }
  call_->Finish(end);
}

}  // namespace yearworm::game
