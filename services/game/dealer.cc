#include "services/game/dealer.h"

#include "absl/container/flat_hash_set.h"
#include "api/grpc_status.h"
#include "api/refusal.h"
#include "grpcpp/channel.h"
#include "services/common/log.h"
#include "services/game/identifiers.h"
#include "yearworm/deck/v1/deck_service.grpc.pb.h"

namespace yearworm::game {
namespace {

using deck::v1::DealRequest;
using deck::v1::DealResponse;
using Stub = deck::v1::DeckService::Stub;

constexpr absl::Duration kDealTimeout = absl::Seconds(5);
constexpr absl::Duration kCheckTimeout = absl::Milliseconds(500);
constexpr absl::Duration kPreviewTimeout = absl::Seconds(4);
constexpr size_t kMaxCallsInFlight = 4096;

absl::Status DeckUnavailable() {
  return WithRetryDelay(Refusal(absl::StatusCode::kUnavailable, rules::kOutOfCards,
                                "No cards can be dealt right now. Try again in a moment."),
                        absl::Milliseconds(500));
}

DealRequest NewShuffle(const v1::Settings& settings) {
  DealRequest request;
  *request.mutable_decks() = settings.decks();
  if (settings.decks().empty()) request.add_decks("builtin");
  request.set_shuffle_key(settings.has_seed() ? absl::StrCat("seed ", settings.seed())
                                              : RandomBytes(32));
  return request;
}

DealRequest RequestFor(const v1::Settings& settings, const rules::DealWanted& wanted) {
  DealRequest request;
  if (const stored::Shuffle* shuffle = wanted.shuffle) {
    *request.mutable_revision_ids() = shuffle->revision_ids();
    request.set_shuffle_key(shuffle->key());
    request.set_shuffle_version(shuffle->version());
    request.set_offset((shuffle->start() + wanted.dealt_before) % std::max(shuffle->size(), 1));
  } else {
    request = NewShuffle(settings);
  }
  request.set_count(wanted.count);
  deck::v1::SongFilter& filter = *request.mutable_filter();
  if (settings.has_min_year()) filter.set_min_year(settings.min_year());
  if (settings.has_max_year()) filter.set_max_year(settings.max_year());
  *filter.mutable_tags() = settings.tags();
  return request;
}

void AddSongs(const DealResponse& response, rules::Supply& supply) {
  for (const deck::v1::Song& song : response.songs()) {
    stored::Song& card = supply.songs.emplace_back();
    card.set_title(song.title());
    card.set_artist(song.artist());
    card.set_main_artist(song.main_artist());
    card.set_year(song.year());
    *card.mutable_other_titles() = song.other_titles();
    *card.mutable_other_artists() = song.other_artists();
    card.set_qr_payload(song.qr_payload());
    card.set_qr_payload_is_search(song.qr_payload_is_search());
    card.set_preview_source(song.preview_source());
  }
}

}  // namespace

class Dealer::Client {
 public:
  Client(EventLoop& loop, const std::shared_ptr<grpc::Channel>& channel,
         const std::string& service_token)
      : loop_(loop), stub_(channel), authorization_("Bearer " + service_token) {}

  template <typename Request, typename Response, typename Done>
  void Call(std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> (Stub::*method)(
                grpc::ClientContext*, const Request&, grpc::CompletionQueue*),
            const Request& request, absl::Duration timeout, Done done) {
    if (in_flight_.size() >= kMaxCallsInFlight) {
      return loop_.Post([done] { done(DeckUnavailable(), Response()); });
    }
    struct State {
      grpc::ClientContext context;
      Response response;
      grpc::Status status;
      std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
      EventLoop::Completion finished;
    };
    auto* call = new State;
    call->context.AddMetadata("authorization", authorization_);
    call->context.set_deadline(
        gpr_time_from_millis(absl::ToInt64Milliseconds(timeout), GPR_TIMESPAN));
    call->finished = [this, call, done = std::move(done)](bool) {
      const std::unique_ptr<State> owner(call);
      in_flight_.erase(&call->context);
      if (!loop_.stopped()) done(Translate(FromGrpc(call->status)), call->response);
    };
    in_flight_.insert(&call->context);
    call->reader = (stub_.*method)(&call->context, request, &loop_.queue());
    call->reader->Finish(&call->response, &call->status, &call->finished);
  }

  // Adds the songs of `request` to `supply`, going on from the top of a shuffle that has ended.
  void Deal(const DealRequest& request, const rules::Supply& supply,
            const std::function<void(absl::StatusOr<rules::Supply>)>& done) {
    Call(&Stub::AsyncDeal, request, kDealTimeout,
         [this, request, supply, done](const absl::Status& status, const DealResponse& response) {
           if (!status.ok()) return done(status);
           rules::Supply grown = supply;
           *grown.shuffle.mutable_revision_ids() = response.revision_ids();
           grown.shuffle.set_key(request.shuffle_key());
           grown.shuffle.set_version(response.shuffle_version());
           grown.shuffle.set_size(response.total());
           AddSongs(response, grown);
           const int missing =
               std::min<int>(request.count() - response.songs_size(),
                             response.total() - grown.dealt_before - grown.songs.size());
           if (missing <= 0 || request.offset() == 0) return done(std::move(grown));
           DealRequest rest = request;
           rest.set_offset(0);
           rest.set_count(missing);
           Deal(rest, grown, done);
         });
  }

  void CancelCalls() {
    for (grpc::ClientContext* context : in_flight_) context->TryCancel();
  }

 private:
  absl::Status Translate(const absl::Status& status) {
    if (status.ok() || absl::IsNotFound(status) || absl::IsInvalidArgument(status)) return status;
    if (EventLoop::Since(last_warning_) > absl::Seconds(1)) {
      last_warning_ = EventLoop::Now();
      LogWarning("a call to the deck service failed", {{"reason", ReasonOf(status)}});
    }
    return DeckUnavailable();
  }

  EventLoop& loop_;
  Stub stub_;
  const std::string authorization_;
  absl::flat_hash_set<grpc::ClientContext*> in_flight_;
  EventLoop::Instant last_warning_;
};

Dealer::Dealer(EventLoop& loop, const std::shared_ptr<grpc::Channel>& channel,
               const std::string& service_token)
    : client_(std::make_unique<Client>(loop, channel, service_token)) {}

Dealer::~Dealer() = default;

void Dealer::Deal(const v1::Settings& settings, const rules::DealWanted& wanted,
                  const std::function<void(absl::StatusOr<rules::Supply>)>& done) {
  rules::Supply supply{.dealt_before = wanted.dealt_before};
  if (wanted.shuffle != nullptr) supply.shuffle = *wanted.shuffle;
  client_->Deal(RequestFor(settings, wanted), supply, done);
}

void Dealer::CheckDecks(const v1::Settings& settings, std::function<void(absl::Status)> done) {
  client_->Call(&Stub::AsyncDeal, NewShuffle(settings), kCheckTimeout,
                [done = std::move(done)](const absl::Status& status, const DealResponse&) {
                  done(absl::IsUnavailable(status) ? absl::OkStatus() : status);
                });
}

void Dealer::FindPreview(const stored::Song& song, std::function<void(std::string)> done) {
  deck::v1::ResolvePreviewRequest request;
  deck::v1::Song& wanted = *request.mutable_song();
  wanted.set_title(song.title());
  wanted.set_artist(song.artist());
  wanted.set_main_artist(song.main_artist());
  wanted.set_year(song.year());
  wanted.set_preview_source(song.preview_source());
  client_->Call(&Stub::AsyncResolvePreview, request, kPreviewTimeout,
                [done = std::move(done)](const absl::Status&,
                                         const deck::v1::ResolvePreviewResponse& response) {
                  done(response.preview_url());
                });
}

void Dealer::CancelCalls() { client_->CancelCalls(); }

}  // namespace yearworm::game
