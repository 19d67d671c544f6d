#include "services/game/cards/deck_client.h"

#include <deque>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/numbers.h"
#include "api/calls.h"
#include "api/grpc_status.h"
#include "api/refusal.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "services/common/log.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::game {
namespace {

using deck::v1::DealRequest;
using deck::v1::DealResponse;

constexpr absl::Duration kDealTimeout = absl::Seconds(5);
constexpr absl::Duration kCheckTimeout = absl::Milliseconds(500);
constexpr absl::Duration kPreviewTimeout = absl::Seconds(4);
constexpr size_t kMaxWaitingCorrections = 4096;
constexpr size_t kMaxCallsInFlight = 4096;
// Checks and previews stop at this many calls in flight, which leaves the rest for dealing.
constexpr size_t kMaxOptionalCalls = kMaxCallsInFlight / 2;

absl::Status DeckUnavailable() {
  return WithRetryDelay(
      Refusal(REASON_DECK_UNAVAILABLE, "No cards can be dealt right now. Try again in a moment."),
      absl::Milliseconds(500));
}

absl::Status SongsGone() {
  return Refusal(
      REASON_REVISION_NOT_FOUND,
      "This match's deck has been purged, so there are no more cards. Finish the match.");
}

DealRequest NewShuffle(const std::string& app, const v1::Settings& settings, Scheduler& random) {
  DealRequest request;
  request.set_app(app);
  *request.mutable_decks() = settings.decks();
  if (settings.decks().empty()) request.add_decks("builtin");
  request.set_shuffle_key(settings.has_seed() ? absl::StrCat("seed ", settings.seed())
                                              : random.RandomBytes(32));
  return request;
}

DealRequest SameShuffle(const std::string& app, const stored::Shuffle& shuffle) {
  DealRequest request;
  request.set_app(app);
  *request.mutable_revision_ids() = shuffle.revision_ids();
  request.set_shuffle_key(shuffle.key());
  request.set_shuffle_version(shuffle.version());
  return request;
}

DealRequest RequestFor(const std::string& app, const v1::Settings& settings,
                       const rules::DealWanted& wanted, const stored::HeardSongs* heard,
                       Scheduler& random) {
  const stored::Shuffle* shuffle = wanted.shuffle;
  DealRequest request =
      shuffle != nullptr ? SameShuffle(app, *shuffle) : NewShuffle(app, settings, random);
  // A match stays with the kind of shuffle that it began with.
  const bool unheard_first =
      shuffle != nullptr ? rules::DealsUnheardFirst(shuffle->version()) : !settings.has_seed();
  if (unheard_first && (heard != nullptr || !wanted.heard_before.empty())) {
    deck::v1::ListeningHistory& history = *request.mutable_history();
    if (heard != nullptr) {
      *history.mutable_heard_keys() = heard->keys();
      *history.mutable_heard_song_ids() = heard->song_ids();
    } else {
      history.mutable_heard_keys()->Add(wanted.heard_before.begin(), wanted.heard_before.end());
    }
    history.mutable_dealt_keys()->Add(wanted.dealt_keys->begin(), wanted.dealt_keys->end());
  } else if (shuffle != nullptr) {
    request.set_offset((shuffle->start() + wanted.dealt_before) % std::max(shuffle->size(), 1));
  }
  request.set_count(wanted.count);
  deck::v1::SongFilter& filter = *request.mutable_filter();
  if (settings.has_min_year()) filter.set_min_year(settings.min_year());
  if (settings.has_max_year()) filter.set_max_year(settings.max_year());
  *filter.mutable_tags() = settings.tags();
  filter.set_exclude_explicit(settings.exclude_explicit());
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
    card.set_song_id(song.song_id());
    if (uint64_t key = 0; absl::SimpleHexAtoi(song.song_key(), &key)) card.set_key(key);
  }
}

}  // namespace

class DeckClient::Calls : public std::enable_shared_from_this<Calls> {
 public:
  Calls(Scheduler& scheduler, grpc::CompletionQueue& queue,
        std::unique_ptr<RenewingChannel> channel, const std::string& token)
      : scheduler_(scheduler),
        queue_(queue),
        channel_(std::move(channel)),
        authorization_("Bearer " + token) {}

  template <typename Request, typename Done>
  void Call(const Request& request, absl::Duration timeout, size_t limit, Done done) {
    using Response = ResponseOf<Request>;
    if (stopped_) return;
    if (in_flight_.size() >= limit) {
      return scheduler_.Post([done] { done(DeckUnavailable(), Response()); });
    }
    struct State {
      grpc::ClientContext context;
      Response response;
      grpc::Status status;
      std::unique_ptr<grpc::ClientAsyncResponseReader<Response>> reader;
      std::function<void(bool)> finished;
    };
    auto call = std::make_shared<State>();
    call->context.AddMetadata("authorization", authorization_);
    call->context.set_deadline(
        gpr_time_from_millis(absl::ToInt64Milliseconds(timeout), GPR_TIMESPAN));
    // It holds the call until gRPC's thread hands that to the scheduler.
    call->finished = [self = shared_from_this(), call, done = std::move(done)](bool) mutable {
      Scheduler& scheduler = self->scheduler_;
      scheduler.Post([self = std::move(self), call = std::move(call), done = std::move(done)] {
        self->in_flight_.erase(&call->context);
        if (!self->stopped_) done(self->Translate(FromGrpc(call->status)), call->response);
      });
    };
    in_flight_.insert(&call->context);
    call->reader =
        grpc::TemplatedGenericStub<Request, Response>(channel_->Get())
            .PrepareUnaryCall(&call->context, PathOf(MethodOf<Request>()), request, &queue_);
    call->reader->StartCall();
    call->reader->Finish(&call->response, &call->status, &call->finished);
  }

  // Adds the songs of `request` to `supply`, going on from the top of a shuffle that has ended.
  void Deal(DealRequest request, const rules::Supply& supply,
            const std::function<void(absl::StatusOr<rules::Supply>)>& done) {
    const auto sent = std::make_shared<const DealRequest>(std::move(request));
    Call(*sent, kDealTimeout, kMaxCallsInFlight,
         [self = shared_from_this(), sent, supply, done](const absl::Status& status,
                                                         const DealResponse& response) {
           if (HasReason(status, REASON_REVISION_NOT_FOUND)) return done(SongsGone());
           if (!status.ok()) return done(status);
           rules::Supply grown = supply;
           *grown.shuffle.mutable_revision_ids() = response.revision_ids();
           grown.shuffle.set_key(sent->shuffle_key());
           grown.shuffle.set_version(response.shuffle_version());
           grown.shuffle.set_size(response.total());
           grown.held_back = response.held_back_songs();
           grown.unmarked = response.unmarked_songs();
           AddSongs(response, grown);
           const int missing =
               std::min<int>(sent->count() - response.songs_size(),
                             response.total() - grown.dealt_before - grown.songs.size());
           if (missing <= 0 || sent->offset() == 0) return done(std::move(grown));
           DealRequest rest = *sent;
           rest.set_offset(0);
           rest.set_count(missing);
           self->Deal(std::move(rest), grown, done);
         });
  }

  // One at a time, so that the last of two corrections stands.
  void Correct(deck::v1::UpdateSongRequest request) {
    if (corrections_.size() >= kMaxWaitingCorrections) return;
    corrections_.push_back(std::move(request));
    if (corrections_.size() == 1) SendCorrection();
  }

  void Stop() {
    stopped_ = true;
    for (grpc::ClientContext* context : in_flight_) context->TryCancel();
  }

 private:
  void SendCorrection() {
    Call(corrections_.front(), kDealTimeout, kMaxOptionalCalls,
         [self = shared_from_this()](const absl::Status& status,
                                     const deck::v1::UpdateSongResponse&) {
           if (absl::IsUnavailable(status)) {
             self->scheduler_.After(absl::Seconds(1), [self] { self->SendCorrection(); });
             return;
           }
           self->corrections_.pop_front();
           if (!self->corrections_.empty()) self->SendCorrection();
         });
  }

  absl::Status Translate(const absl::Status& status) {
    if (status.ok() || absl::IsNotFound(status) || absl::IsInvalidArgument(status)) return status;
    if (scheduler_.Uptime() - last_warning_ > absl::Seconds(1)) {
      last_warning_ = scheduler_.Uptime();
      LogWarning("a call to the deck service failed",
                 {{"reason", ReasonOf(status)}, {"cause", status.message()}});
    }
    return DeckUnavailable();
  }

  Scheduler& scheduler_;
  grpc::CompletionQueue& queue_;
  const std::unique_ptr<RenewingChannel> channel_;
  const std::string authorization_;
  absl::flat_hash_set<grpc::ClientContext*> in_flight_;
  std::deque<deck::v1::UpdateSongRequest> corrections_;
  absl::Duration last_warning_ = -absl::InfiniteDuration();
  bool stopped_ = false;
};

DeckClient::DeckClient(Scheduler& scheduler, grpc::CompletionQueue& queue,
                       std::unique_ptr<RenewingChannel> channel, const std::string& token,
                       bool saves_corrections)
    : scheduler_(scheduler),
      calls_(std::make_shared<Calls>(scheduler, queue, std::move(channel), token)),
      saves_corrections_(saves_corrections) {}

DeckClient::~DeckClient() = default;

void DeckClient::Deal(const std::string& app, const v1::Settings& settings,
                      const rules::DealWanted& wanted, const stored::HeardSongs* heard,
                      std::function<void(absl::StatusOr<rules::Supply>)> done) {
  rules::Supply supply{.dealt_before = wanted.dealt_before};
  if (wanted.shuffle != nullptr) supply.shuffle = *wanted.shuffle;
  // A rematch may start long after the songs that it inherited were collected. It then deals anew.
  if (wanted.shuffle != nullptr && wanted.dealt_before == 0) {
    done = [calls = calls_, done,
            anew = RequestFor(app, settings, {.count = wanted.count}, nullptr, scheduler_)](
               absl::StatusOr<rules::Supply> dealt) {
      if (dealt.status() != SongsGone()) return done(std::move(dealt));
      calls->Deal(anew, {.replaces_shuffle = true}, done);
    };
  }
  calls_->Deal(RequestFor(app, settings, wanted, heard, scheduler_), supply, done);
}

void DeckClient::KeepSongs(const std::string& app, const stored::Shuffle& shuffle) {
  DealRequest request = SameShuffle(app, shuffle);
  // Any deal renews the hold, and the plain shuffle needs no history.
  request.clear_shuffle_version();
  calls_->Call(request, kDealTimeout, kMaxOptionalCalls,
               [](const absl::Status&, const DealResponse&) {});
}

void DeckClient::CheckDecks(const std::string& app, const v1::Settings& settings,
                            std::function<void(absl::Status)> done) {
  calls_->Call(NewShuffle(app, settings, scheduler_), kCheckTimeout, kMaxOptionalCalls,
               [done = std::move(done)](const absl::Status& status, const DealResponse&) {
                 done(absl::IsUnavailable(status) ? absl::OkStatus() : status);
               });
}

void DeckClient::NoteCorrection(const v1::Settings& settings, const stored::Song& song, int year) {
  if (!saves_corrections_) return;
  // Only one of the decks has a song of this id, and a corrected year outvotes the others.
  for (const std::string& deck : settings.decks()) {
    deck::v1::UpdateSongRequest request;
    request.set_deck(deck);
    request.mutable_song()->set_song_id(song.song_id());
    request.mutable_song()->set_year(year);
    request.mutable_update_mask()->add_paths("year");
    calls_->Correct(std::move(request));
  }
}

void DeckClient::FindPreview(const stored::Song& song, std::function<void(Preview)> done) {
  deck::v1::ResolvePreviewRequest request;
  deck::v1::Song& wanted = *request.mutable_song();
  wanted.set_title(song.title());
  wanted.set_artist(song.artist());
  wanted.set_main_artist(song.main_artist());
  wanted.set_year(song.year());
  wanted.set_preview_source(song.preview_source());
  wanted.set_qr_payload(song.qr_payload());
  wanted.set_qr_payload_is_search(song.qr_payload_is_search());
  wanted.set_song_id(song.song_id());
  calls_->Call(request, kPreviewTimeout, kMaxOptionalCalls,
               [done = std::move(done)](const absl::Status&,
                                        const deck::v1::ResolvePreviewResponse& response) {
                 const bool is_clip = !response.clip_page_url().empty();
                 done({.url = response.preview_url(),
                       .is_clip = is_clip,
                       .credit = response.preview_credit(),
                       .page_url = is_clip ? response.clip_page_url() : response.song_page_url()});
               });
}

void DeckClient::Stop() { calls_->Stop(); }

}  // namespace yearworm::game
