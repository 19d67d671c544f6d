#include "services/game/app/match_stream.h"

#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/game/app/requests.h"
#include "services/game/app/stream_refusals.h"
#include "services/game/app/streams.h"

namespace yearworm::game {
namespace {

absl::Status NothingToWatch() {
  return Refusal(REASON_BAD_STREAM, "The stream did not say what to watch.");
}

}  // namespace

MatchStream::MatchStream(Streams& streams, Kind kind, Caller caller, StreamTransport& transport)
    : Subscription(streams.app().matches),
      streams_(streams),
      app_(streams.app()),
      kind_(kind),
      caller_(std::move(caller)),
      transport_(&transport) {}

void MatchStream::OnMessage(absl::string_view bytes) {
  if (ended()) return;
  if (const absl::Status status = Handle(bytes); !status.ok()) OnEnd(status);
}

void MatchStream::OnBadMessage(const absl::Status& why) {
  if (ended()) return;
  const bool unreadable = HasReason(why, REASON_UNREADABLE_REQUEST);
  OnEnd(unreadable ? Refusal(REASON_BAD_STREAM, why.message()) : why);
}

void MatchStream::OnNoMoreMessages() {
  if (!opened_) OnEnd(NothingToWatch());
}

void MatchStream::OnWritten(bool ok) {
  writing_ = false;
  if (!ok) finishing_ = true;
  OnProgress();
}

void MatchStream::OnClosed() {
  transport_ = nullptr;
  Close();
  streams_.Remove(*this);
}

void MatchStream::OnQuiet() {
  streams_.NoteSent(*this);
  if (writing_ && ended()) return transport_->Cancel();
  if (!opened_) return OnEnd(NothingToWatch());
  heartbeat_due_ = true;
  OnProgress();
}

void MatchStream::OnPresence() {
  heartbeat_due_ = true;
  OnProgress();
}

absl::Status MatchStream::Handle(absl::string_view bytes) {
  if (kind_ == Kind::kWatch) {
    v1::WatchMatchRequest request;
    RETURN_IF_ERROR(ParseRequest(bytes, request, REASON_BAD_STREAM));
    Watch(request);
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(ParseRequest(bytes, request_, REASON_BAD_STREAM));
  if (opened_ && bytes.empty()) {
    transport_->Read();
    return absl::OkStatus();
  }
  if (opened_ ? !request_.has_move() : !request_.has_watch()) {
    return Refusal(REASON_BAD_STREAM,
                   "The first message must say what to watch, and the others must be moves.");
  }
  if (opened_) {
    SubmitMove();
    return absl::OkStatus();
  }
  match_id_ = request_.watch().match_id();
  if (!request_.access_token().empty()) caller_.secret = request_.access_token();
  player_ = app_.admission.AsMember(caller_);
  Watch(request_.watch());
  if (!ended()) transport_->Read();
  return absl::OkStatus();
}

void MatchStream::Watch(const v1::WatchMatchRequest& request) {
  opened_ = true;
  Open(request, app_.admission.AsReader(caller_));
}

void MatchStream::SubmitMove() {
  moving_ = true;
  move_arrival_ = app_.shared.scheduler.Uptime();
  auto command = MoveCommand(player_, request_.move().request_id(), request_.move().move());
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
  OnProgress();
}

std::string MatchStream::TakeAnswer(const Item* update) {
  if (answer_.empty()) return {};
  // After a snapshot or the end, the move's own update will never come.
  const bool in_vain = (update != nullptr && update->snapshot) || ending().has_value();
  if (answer_version_ > sent_version() && !in_vain) return {};
  moving_ = false;
  if (!ended()) transport_->Read();
  return std::exchange(answer_, {});
}

void MatchStream::OnProgress() {
  if (writing_ || finishing_ || transport_ == nullptr) return;
  std::optional<Item> update = Take();
  const std::string answer = TakeAnswer(update ? &*update : nullptr);
  if (update || !answer.empty()) return Send(update ? std::move(update->bytes) : nullptr, answer);
  if (const std::optional<absl::Status> end = ending()) {
    if (end->ok() && moving_) return;
    finishing_ = writing_ = true;
    code_ = end->code();
    if (!end->ok()) app_.shared.metrics.CountRefusal(*end);
    return transport_->Finish(*end);
  }
  if (heartbeat_due_ && caught_up()) {
    heartbeat_due_ = false;
    v1::WatchMatchResponse message;
    v1::Heartbeat& heartbeat = *message.mutable_heartbeat();
    heartbeat.set_version(sent_version());
    *heartbeat.mutable_server_time() = ToProto(app_.shared.Now());
    for (const int access_id : away_access_ids()) heartbeat.add_away_access_ids(access_id);
    Send(nullptr, message.SerializeAsString());
  }
}

void MatchStream::Send(UpdateBytes shared, const std::string& own) {
  writing_ = true;
  streams_.NoteSent(*this);
  transport_->Write(std::move(shared), own);
}

}  // namespace yearworm::game
