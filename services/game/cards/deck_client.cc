#include "services/game/cards/deck_client.h"

#include <deque>
#include <future>

#include "absl/container/flat_hash_map.h"
#include "api/calls.h"
#include "api/grpc_status.h"
#include "api/refusal.h"
#include "grpcpp/channel.h"
#include "grpcpp/generic/generic_stub.h"
#include "grpcpp/impl/codegen/proto_utils.h"
#include "services/common/batcher.h"
#include "services/common/caller.h"
#include "services/common/hash.h"
#include "services/common/log.h"
#include "services/game/cards/deals.h"
#include "yearworm/deck/v1/deck_service.pb.h"

namespace yearworm::game {
namespace {

using deck::v1::DealRequest;
using deck::v1::DealResponse;

constexpr absl::Duration kDealTimeout = absl::Seconds(5);
constexpr absl::Duration kCheckTimeout = absl::Milliseconds(500);
constexpr absl::Duration kPreviewTimeout = absl::Seconds(4);
constexpr absl::Duration kRecordTimeout = absl::Seconds(3);
constexpr size_t kMaxWaitingCorrections = 4096;
// A deal that takes this long may have gone to a replica that has frozen.
constexpr absl::Duration kDealPatience = absl::Milliseconds(400);
// Deals have a pool of this size, and all other calls another.
constexpr size_t kMaxCallsInFlight = 2048;
constexpr BatchLimits kChecks = {.size = 64, .in_flight = 2, .places = 2048};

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

}  // namespace

class DeckClient::Calls : public std::enable_shared_from_this<Calls> {
 public:
  Calls(Scheduler& scheduler, grpc::CompletionQueue& queue,
        std::unique_ptr<RenewingChannel> channel, const std::string& token)
      : scheduler_(scheduler),
        queue_(queue),
        channel_(std::move(channel)),
        authorization_("Bearer " + token) {}

  // An empty `payer` is this service itself. What it returns can cancel the call.
  template <typename Request, typename Done>
  std::weak_ptr<grpc::ClientContext> Call(const std::string& payer, const Request& request,
                                          absl::Duration timeout, Done done) {
    using Response = ResponseOf<Request>;
    if (stopped_) return {};
    FairPool::Lease place = (std::is_same_v<Request, DealRequest> ? deals_ : others_).Open(payer);
    if (!place.Resize(1)) {
      scheduler_.Post([done] { done(DeckUnavailable(), Response()); });
      return {};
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
    // The deck service need not learn anyone's address to let them take turns.
    if (!payer.empty())
      call->context.AddMetadata(kOnBehalfHeader, absl::StrCat(ShortHash(authorization_, payer)));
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
    in_flight_.emplace(&call->context, std::move(place));
    call->reader =
        grpc::TemplatedGenericStub<Request, Response>(channel_->Get())
            .PrepareUnaryCall(&call->context, PathOf(MethodOf<Request>()), request, &queue_);
    call->reader->StartCall();
    const std::shared_ptr<grpc::ClientContext> context(call, &call->context);
    call->reader->Finish(&call->response, &call->status, &call->finished);
    return context;
  }

  // Adds the songs of `request` to `supply`, going on from the top of a shuffle that has ended.
  void Deal(const std::string& payer, DealRequest request, const rules::Supply& supply,
            const std::function<void(absl::StatusOr<rules::Supply>)>& done) {
    const auto sent = std::make_shared<const DealRequest>(std::move(request));
    DealSoon(payer, sent,
             [self = shared_from_this(), payer, sent, supply, done](const absl::Status& status,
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
               self->Deal(payer, std::move(rest), grown, done);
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
    for (const auto& [context, place] : in_flight_) context->TryCancel();
  }

  void Check(const std::string& payer, deck::v1::CheckDecksRequest lobby,
             std::function<void(absl::Status)> done) {
    checks_.Ask(payer, std::move(lobby),
                [done = std::move(done)](const absl::StatusOr<std::string>& missing) {
                  done(missing.value_or("").empty() ? absl::OkStatus() : NoDeckNamed(*missing));
                });
  }

 private:
  // For each lobby, the first of its decks that is not there, or an empty string.
  using Checks = Batcher<deck::v1::CheckDecksRequest, std::string>;

  // If no answer comes soon, it sends the deal twice more. Calls go to the replicas in rotation, so
  // one of those reaches another. The first answer counts.
  void DealSoon(const std::string& payer, const std::shared_ptr<const DealRequest>& request,
                std::function<void(const absl::Status&, const DealResponse&)> done) {
    struct Race {
      std::function<void(const absl::Status&, const DealResponse&)> done;
      std::vector<std::weak_ptr<grpc::ClientContext>> tries;
      size_t failures = 0;
      Scheduler::Timer timer;
    };
    const auto race = std::make_shared<Race>(Race{std::move(done)});
    const auto finish = [this, race](const absl::Status& status, const DealResponse& response) {
      if (!race->done || (absl::IsUnavailable(status) && ++race->failures < race->tries.size()))
        return;
      scheduler_.Cancel(race->timer);
      for (const auto& each : race->tries) {
        if (const auto context = each.lock(); in_flight_.contains(context.get()))
          context->TryCancel();
      }
      std::exchange(race->done, nullptr)(status, response);
    };
    const auto send = [=, this] {
      race->tries.push_back(Call(payer, *request, kDealTimeout, finish));
    };
    send();
    race->timer = scheduler_.After(kDealPatience, [send] {
      send();
      send();
    });
  }

  void SendChecks(std::vector<deck::v1::CheckDecksRequest> lobbies, const Checks::Sent& sent) {
    deck::v1::CheckDecksRequest all;
    for (const auto& lobby : lobbies) all.MergeFrom(lobby);
    Call("", all, kCheckTimeout,
         [lobbies = std::move(lobbies), count = all.decks_size(), sent](
             const absl::Status& status, const deck::v1::CheckDecksResponse& response) {
           if (!status.ok() || response.found_size() != count) return sent(DeckUnavailable());
           Checks::Answers missing(lobbies.size(), std::string());
           auto found = response.found().begin();
           for (size_t i = 0; i < lobbies.size(); ++i) {
             for (const auto& deck : lobbies[i].decks()) {
               if (!*found++ && missing[i]->empty()) missing[i] = deck.name();
             }
           }
           sent(std::move(missing));
         });
  }

  void SendCorrection() {
    Call("", corrections_.front(), kDealTimeout,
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
    if (!absl::IsCancelled(status) && scheduler_.Uptime() - last_warning_ > absl::Seconds(1)) {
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
  absl::flat_hash_map<grpc::ClientContext*, FairPool::Lease> in_flight_;
  FairPool deals_{kMaxCallsInFlight, /*allowance=*/1};
  FairPool others_{kMaxCallsInFlight, /*allowance=*/1};
  Checks checks_{scheduler_, kChecks, std::bind_front(&Calls::SendChecks, this)};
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

void DeckClient::Deal(const std::string& payer, const std::string& app,
                      const v1::Settings& settings, const rules::DealWanted& wanted,
                      const stored::HeardSongs* heard,
                      std::function<void(absl::StatusOr<rules::Supply>)> done) {
  rules::Supply supply{.dealt_before = wanted.dealt_before};
  if (wanted.shuffle != nullptr) supply.shuffle = *wanted.shuffle;
  // A rematch may start long after the songs that it inherited were collected. It then deals anew.
  if (wanted.shuffle != nullptr && wanted.dealt_before == 0) {
    done = [calls = calls_, payer, done,
            anew = RequestFor(app, settings, {.count = wanted.count}, nullptr, scheduler_)](
               absl::StatusOr<rules::Supply> dealt) {
      if (dealt.status() != SongsGone()) return done(std::move(dealt));
      calls->Deal(payer, anew, {.replaces_shuffle = true}, done);
    };
  }
  calls_->Deal(payer, RequestFor(app, settings, wanted, heard, scheduler_), supply, done);
}

void DeckClient::KeepSongs(const std::string& app, const stored::Shuffle& shuffle) {
  DealRequest request = SameShuffle(app, shuffle);
  // Any deal renews the hold, and the plain shuffle needs no history.
  request.clear_shuffle_version();
  calls_->Call("", request, kDealTimeout, [](const absl::Status&, const DealResponse&) {});
}

void DeckClient::CheckDecks(const std::string& payer, const std::string& app,
                            const v1::Settings& settings, std::function<void(absl::Status)> done) {
  deck::v1::CheckDecksRequest lobby;
  for (const std::string& name : settings.decks()) {
    deck::v1::DeckOfApp& deck = *lobby.add_decks();
    deck.set_app(app);
    deck.set_name(name);
  }
  calls_->Check(payer, std::move(lobby), std::move(done));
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

void DeckClient::FindPreview(const std::string& payer, const stored::Song& song,
                             std::function<void(Preview)> done) {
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
  calls_->Call(payer, request, kPreviewTimeout,
               [done = std::move(done)](const absl::Status& status,
                                        const deck::v1::ResolvePreviewResponse& response) {
                 const bool is_clip = !response.clip_page_url().empty();
                 done({.url = response.preview_url(),
                       .is_clip = is_clip,
                       .credit = response.preview_credit(),
                       .page_url = is_clip ? response.clip_page_url() : response.song_page_url(),
                       .unavailable = !status.ok()});
               });
}

absl::Status DeckClient::RecordPlays(const deck::v1::RecordPlaysRequest& request) {
  const auto answered = std::make_shared<std::promise<absl::Status>>();
  std::future<absl::Status> answer = answered->get_future();
  scheduler_.Post([calls = calls_, request, answered] {
    calls->Call("", request, kRecordTimeout,
                [answered](const absl::Status& status, const deck::v1::RecordPlaysResponse&) {
                  answered->set_value(status);
                });
  });
  return answer.get();
}

void DeckClient::Stop() { calls_->Stop(); }

}  // namespace yearworm::game
