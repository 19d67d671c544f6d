#include "services/deck/app/methods.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "google/protobuf/wrappers.pb.h"
#include "services/common/log.h"
#include "services/common/server/call.h"
#include "services/common/uptime.h"
#include "services/deck/app/access.h"
#include "services/deck/app/limits.h"
#include "services/deck/clips/audio_files.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/edits.h"
#include "services/deck/postgres/removal.h"
#include "services/deck/postgres/reports.h"
#include "services/deck/postgres/songs.h"
#include "services/deck/postgres/whole_deck.h"
#include "services/deck/qr_code.h"

namespace yearworm::deck {
namespace {

constexpr absl::Duration kPreviewTimeLimit = absl::Seconds(8);

// What a function gets beside its request.
struct Job {
  // Who the caller has shown themselves to be.
  const Owner owner;
  const bool is_operator;
  const absl::Time arrival;
  // Whether the caller has stopped waiting.
  const std::function<bool()> cancelled;
  Connection& database;
  Backend& backend;
};

absl::Status OperatorOnly() {
  return Refusal(REASON_ADMIN_ONLY, "Only the admin token reaches the decks of other apps.");
}

absl::StatusOr<v1::ListDecksResponse> AnswerListDecks(Job& job,
                                                      const v1::ListDecksRequest& request) {
  if (!request.of_apps()) return ListDecks(job.database, job.owner.app, request);
  if (!job.is_operator) return OperatorOnly();
  return ListDecksOfApps(job.database, request);
}

absl::StatusOr<v1::GetDeckResponse> AnswerGetDeck(Job& job, const v1::GetDeckRequest& request) {
  return job.backend.dealer.Describe(job.database, job.owner.app, request.deck());
}

absl::StatusOr<v1::CreateDeckResponse> AnswerCreateDeck(Job& job,
                                                        const v1::CreateDeckRequest& request) {
  v1::CreateDeckResponse response;
  ASSIGN_OR_RETURN(*response.mutable_deck(), CreateDeck(job.database, job.owner, request.deck()));
  return response;
}

absl::StatusOr<v1::ImportDeckResponse> AnswerImportDeck(Job& job,
                                                        const v1::ImportDeckRequest& request) {
  auto response = ImportDeck(job.database, job.owner, request, job.cancelled);
  job.backend.imports.at(!response.ok()      ? "refused"
                         : request.dry_run() ? "dry_run"
                                             : "stored")
      ->Increment();
  if (response.ok() && !request.dry_run()) {
    LogInfo("imported a deck", {{"deck", response->deck().name()},
                                {"app", job.owner.app},
                                {"songs", absl::StrCat(response->deck().song_count())}});
  }
  return response;
}

absl::StatusOr<v1::ExportDeckResponse> AnswerExportDeck(Job& job,
                                                        const v1::ExportDeckRequest& request) {
  return ExportDeck(job.database, job.owner.app, request);
}

absl::StatusOr<v1::DeleteDeckResponse> AnswerDeleteDeck(Job& job,
                                                        const v1::DeleteDeckRequest& request) {
  const std::string& app = request.app().empty() ? job.owner.app : request.app();
  if (app != job.owner.app && (!job.is_operator || absl::StrContains(app, '\0')))
    return OperatorOnly();
  RETURN_IF_ERROR(DeleteDeck(job.database, app, request));
  LogInfo(request.purge() ? "purged a deck" : "deleted a deck",
          {{"deck", request.deck()}, {"app", app}});
  return v1::DeleteDeckResponse();
}

absl::StatusOr<v1::ListSongsResponse> AnswerListSongs(Job& job,
                                                      const v1::ListSongsRequest& request) {
  ASSIGN_OR_RETURN(v1::ListSongsResponse page, ListSongs(job.database, job.owner.app, request));
  if (request.with_figures()) RETURN_IF_ERROR(AddFigures(job.database, page));
  return page;
}

absl::StatusOr<v1::ListReportsResponse> AnswerListReports(Job& job,
                                                          const v1::ListReportsRequest& request) {
  return ListReports(job.database, job.owner.app, request);
}

absl::StatusOr<v1::AcceptReportResponse> AnswerAcceptReport(
    Job& job, const v1::AcceptReportRequest& request) {
  return AcceptReport(job.database, job.owner, request);
}

absl::StatusOr<v1::DismissReportResponse> AnswerDismissReport(
    Job& job, const v1::DismissReportRequest& request) {
  RETURN_IF_ERROR(DismissReport(job.database, job.owner.app, request));
  return v1::DismissReportResponse();
}

absl::StatusOr<v1::RecordPlaysResponse> AnswerRecordPlays(Job& job,
                                                          const v1::RecordPlaysRequest& request) {
  RETURN_IF_ERROR(RecordPlays(job.database, request));
  return v1::RecordPlaysResponse();
}

template <typename Response>
absl::StatusOr<Response> EditOne(Job& job, const std::string& deck, v1::SongEdit edit) {
  v1::EditSongsRequest request;
  request.set_deck(deck);
  *request.add_edits() = std::move(edit);
  ASSIGN_OR_RETURN(const v1::EditSongsResponse edited, EditSongs(job.database, job.owner, request));
  Response response;
  *response.mutable_deck() = edited.deck();
  if constexpr (requires { response.song(); }) *response.mutable_song() = edited.songs(0);
  return response;
}

absl::StatusOr<v1::AddSongResponse> AnswerAddSong(Job& job, const v1::AddSongRequest& request) {
  v1::SongEdit edit;
  *edit.mutable_add() = request.song();
  return EditOne<v1::AddSongResponse>(job, request.deck(), std::move(edit));
}

absl::StatusOr<v1::UpdateSongResponse> AnswerUpdateSong(Job& job,
                                                        const v1::UpdateSongRequest& request) {
  v1::SongEdit edit;
  *edit.mutable_update()->mutable_song() = request.song();
  *edit.mutable_update()->mutable_update_mask() = request.update_mask();
  return EditOne<v1::UpdateSongResponse>(job, request.deck(), std::move(edit));
}

absl::StatusOr<v1::DeleteSongResponse> AnswerDeleteSong(Job& job,
                                                        const v1::DeleteSongRequest& request) {
  v1::SongEdit edit;
  edit.set_delete_song_id(request.song_id());
  return EditOne<v1::DeleteSongResponse>(job, request.deck(), std::move(edit));
}

absl::StatusOr<v1::EditSongsResponse> AnswerEditSongs(Job& job,
                                                      const v1::EditSongsRequest& request) {
  return EditSongs(job.database, job.owner, request);
}

absl::StatusOr<v1::CheckAudioFilesResponse> AnswerCheckAudioFiles(
    Job& job, const v1::CheckAudioFilesRequest& request) {
  return CheckAudioFiles(job.database, job.owner.app, request);
}

absl::StatusOr<v1::LookUpSongsResponse> AnswerLookUpSongs(Job& job,
                                                          const v1::LookUpSongsRequest& request) {
  return job.backend.findings.LookUp(job.database, job.owner.app, request);
}

absl::StatusOr<v1::DealResponse> AnswerDeal(Job& job, const v1::DealRequest& request) {
  return job.backend.dealer.Deal(job.database, request);
}

absl::StatusOr<v1::CheckDecksResponse> AnswerCheckDecks(Job& job,
                                                        const v1::CheckDecksRequest& request) {
  return CheckDecks(job.database, request);
}

absl::StatusOr<v1::ResolvePreviewResponse> AnswerResolvePreview(
    Job& job, const v1::ResolvePreviewRequest& request) {
  if (WasDealtWithClip(request.song()))
    return job.backend.clips->Resolve(job.database, request.song());
  // A look-up may outlast an impatient caller, whose next try then finds the URL in the cache.
  ASSIGN_OR_RETURN(v1::ResolvePreviewResponse response,
                   job.backend.findings.ResolvePreview(job.database, request.song(),
                                                       job.arrival + kPreviewTimeLimit));
  ASSIGN_OR_RETURN(*response.mutable_song_page_url(),
                   job.backend.clips->SongPageOf(job.database, request.song()));
  return response;
}

absl::StatusOr<v1::RenderQrResponse> AnswerRenderQr(Job& /*job*/,
                                                    const v1::RenderQrRequest& request) {
  return RenderQr(request);
}

using google::protobuf::BytesValue;

BytesValue InBytesValue(std::string bytes) {
  BytesValue value;
  value.set_value(std::move(bytes));
  return value;
}

absl::StatusOr<pages::Audio> AnswerClip(Job& job, const pages::AudioRequest& request) {
  return job.backend.clips->LoadAudio(job.database, request);
}

absl::StatusOr<BytesValue> AnswerSongPage(Job& job, const BytesValue& path) {
  absl::string_view ticket = path.value();
  const bool wants_search = absl::ConsumeSuffix(&ticket, kSearchSuffix);
  ASSIGN_OR_RETURN(const v1::Song song, job.backend.clips->LoadSong(job.database, ticket));
  if (wants_search) return InBytesValue(song.qr_payload());
  // While the music services are out of reach, the page still offers the search.
  return InBytesValue(
      job.backend.findings.ResolvePreview(job.database, song, job.arrival + kPreviewTimeLimit)
          .value_or(v1::ResolvePreviewResponse())
          .SerializeAsString());
}

Owner OwnerOf(const Caller& caller, const Quota& usual) {
  if (caller.key == nullptr) return {};
  const AppLimits& own = caller.key->app.limits;
  return {caller.key->name,
          {own.max_decks.value_or(usual.decks), usual.revisions,
           own.max_songs.value_or(usual.songs), own.max_megabytes.value_or(usual.megabytes)}};
}

class Table {
 public:
  Table(Dispatcher& dispatcher, Backend& backend) : dispatcher_(dispatcher), backend_(backend) {}

  // Only a page needs a `name`.
  template <typename Request, typename Response>
  const Route& Add(absl::StatusOr<Response> (*function)(Job&, const Request&), Method::Gate gate,
                   const LaneLimits& lane, const RequestLimits& limits, const char* name = "") {
    const auto answer =
        [&backend = backend_, function](
            const Call& call, const Method::Message& request,
            Connection& database) -> absl::StatusOr<std::unique_ptr<Method::Message>> {
      const Caller& caller = call.caller();
      Job job{.owner = OwnerOf(caller, backend.app_quota),
              .is_operator = caller.role == Caller::Role::kOperator,
              .arrival = absl::Now() - (Uptime() - call.arrival()),
              .cancelled = [&call] { return call.gone(); },
              .database = database,
              .backend = backend};
      ASSIGN_OR_RETURN(Response response, function(job, static_cast<const Request&>(request)));
      return std::make_unique<Response>(std::move(response));
    };
    return dispatcher_.Add(MethodFor<Request>({.name = name,
                                               .gate = gate,
                                               .limits = limits,
                                               .lane = &lane,
                                               .function = Method::InLane(answer)}));
  }

 private:
  Dispatcher& dispatcher_;
  Backend& backend_;
};

}  // namespace

PageRoutes AddMethods(Dispatcher& dispatcher, Backend& backend) {
  constexpr Method::Gate kAnyone = nullptr;
  Table table(dispatcher, backend);
  table.Add(AnswerListDecks, kAnyone, kBrowsingLane, kOpenRequest);
  table.Add(AnswerGetDeck, kAnyone, kBrowsingLane, kOpenRequest);
  table.Add(AnswerCreateDeck, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerImportDeck, MayChange, kImportsLane, kImportRequest);
  table.Add(AnswerExportDeck, MayReadSongs, kSongsLane, kSmallRequest);
  table.Add(AnswerDeleteDeck, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerListSongs, MayReadSongs, kSongsLane, kSmallRequest);
  table.Add(AnswerAddSong, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerUpdateSong, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerDeleteSong, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerEditSongs, MayChange, kSongsLane, kManySongsRequest);
  table.Add(AnswerCheckAudioFiles, MayChange, kSongsLane, kAudioFilesRequest);
  table.Add(AnswerLookUpSongs, MayChange, kLookUpsLane, kManySongsRequest);
  table.Add(AnswerListReports, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerAcceptReport, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerDismissReport, MayChange, kSongsLane, kSmallRequest);
  table.Add(AnswerRecordPlays, MayDeal, kSongsLane, kManySongsRequest);
  table.Add(AnswerDeal, MayDeal, kDealsLane, kDealRequest);
  table.Add(AnswerCheckDecks, MayDeal, kDealsLane, kDealRequest);
  table.Add(AnswerResolvePreview, MayDeal, kPreviewsLane, kSmallRequest);
  table.Add(AnswerRenderQr, kAnyone, kQrCodesLane, kOpenRequest);
  return {table.Add(AnswerClip, kAnyone, kClipsLane, kOpenRequest, "Clip"),
          table.Add(AnswerSongPage, kAnyone, kPreviewsLane, kOpenRequest, "SongPage")};
}

}  // namespace yearworm::deck
