#include "services/deck/app/method.h"

#include <utility>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/strip.h"
#include "api/refusal.h"
#include "services/common/log.h"
#include "services/deck/app/import_counters.h"
#include "services/deck/clips/audio_files.h"
#include "services/deck/clips/clip_addresses.h"
#include "services/deck/deal/dealer.h"
#include "services/deck/findings.h"
#include "services/deck/postgres/decks.h"
#include "services/deck/postgres/edits.h"
#include "services/deck/postgres/removal.h"
#include "services/deck/postgres/songs.h"
#include "services/deck/postgres/whole_deck.h"
#include "services/deck/qr_code.h"

namespace yearworm::deck {
namespace {

constexpr absl::Duration kPreviewTimeLimit = absl::Seconds(8);

absl::Status OperatorOnly() {
  return Refusal(REASON_ADMIN_ONLY, "Only the admin token reaches the decks of other apps.");
}

absl::StatusOr<v1::ListDecksResponse> AnswerListDecks(Call& call,
                                                      const v1::ListDecksRequest& request) {
  if (!request.of_apps()) return ListDecks(call.database, call.owner.app, request);
  if (!call.is_operator) return OperatorOnly();
  return ListDecksOfApps(call.database, request);
}

absl::StatusOr<v1::GetDeckResponse> AnswerGetDeck(Call& call, const v1::GetDeckRequest& request) {
  return call.dealer.Describe(call.database, call.owner.app, request.deck());
}

absl::StatusOr<v1::CreateDeckResponse> AnswerCreateDeck(Call& call,
                                                        const v1::CreateDeckRequest& request) {
  v1::CreateDeckResponse response;
  ASSIGN_OR_RETURN(*response.mutable_deck(), CreateDeck(call.database, call.owner, request.deck()));
  return response;
}

absl::StatusOr<v1::ImportDeckResponse> AnswerImportDeck(Call& call,
                                                        const v1::ImportDeckRequest& request) {
  auto response = ImportDeck(call.database, call.owner, request, call.cancelled);
  if (!response.ok()) {
    call.imports.refused.Increment();
  } else if (request.dry_run()) {
    call.imports.dry_run.Increment();
  } else {
    call.imports.stored.Increment();
    LogInfo("imported a deck", {{"deck", response->deck().name()},
                                {"app", call.owner.app},
                                {"songs", absl::StrCat(response->deck().song_count())}});
  }
  return response;
}

absl::StatusOr<v1::ExportDeckResponse> AnswerExportDeck(Call& call,
                                                        const v1::ExportDeckRequest& request) {
  return ExportDeck(call.database, call.owner.app, request);
}

absl::StatusOr<v1::DeleteDeckResponse> AnswerDeleteDeck(Call& call,
                                                        const v1::DeleteDeckRequest& request) {
  const std::string& app = request.app().empty() ? call.owner.app : request.app();
  if (app != call.owner.app && (!call.is_operator || absl::StrContains(app, '\0')))
    return OperatorOnly();
  RETURN_IF_ERROR(DeleteDeck(call.database, app, request));
  LogInfo(request.purge() ? "purged a deck" : "deleted a deck",
          {{"deck", request.deck()}, {"app", app}});
  return v1::DeleteDeckResponse();
}

absl::StatusOr<v1::ListSongsResponse> AnswerListSongs(Call& call,
                                                      const v1::ListSongsRequest& request) {
  return ListSongs(call.database, call.owner.app, request);
}

template <typename Response>
absl::StatusOr<Response> EditOne(Call& call, const std::string& deck, v1::SongEdit edit) {
  v1::EditSongsRequest request;
  request.set_deck(deck);
  *request.add_edits() = std::move(edit);
  ASSIGN_OR_RETURN(const v1::EditSongsResponse edited,
                   EditSongs(call.database, call.owner, request));
  Response response;
  *response.mutable_deck() = edited.deck();
  if constexpr (requires { response.song(); }) *response.mutable_song() = edited.songs(0);
  return response;
}

absl::StatusOr<v1::AddSongResponse> AnswerAddSong(Call& call, const v1::AddSongRequest& request) {
  v1::SongEdit edit;
  *edit.mutable_add() = request.song();
  return EditOne<v1::AddSongResponse>(call, request.deck(), std::move(edit));
}

absl::StatusOr<v1::UpdateSongResponse> AnswerUpdateSong(Call& call,
                                                        const v1::UpdateSongRequest& request) {
  v1::SongEdit edit;
  *edit.mutable_update()->mutable_song() = request.song();
  *edit.mutable_update()->mutable_update_mask() = request.update_mask();
  return EditOne<v1::UpdateSongResponse>(call, request.deck(), std::move(edit));
}

absl::StatusOr<v1::DeleteSongResponse> AnswerDeleteSong(Call& call,
                                                        const v1::DeleteSongRequest& request) {
  v1::SongEdit edit;
  edit.set_delete_song_id(request.song_id());
  return EditOne<v1::DeleteSongResponse>(call, request.deck(), std::move(edit));
}

absl::StatusOr<v1::EditSongsResponse> AnswerEditSongs(Call& call,
                                                      const v1::EditSongsRequest& request) {
  return EditSongs(call.database, call.owner, request);
}

absl::StatusOr<v1::CheckAudioFilesResponse> AnswerCheckAudioFiles(
    Call& call, const v1::CheckAudioFilesRequest& request) {
  return CheckAudioFiles(call.database, call.owner.app, request);
}

absl::StatusOr<v1::LookUpSongsResponse> AnswerLookUpSongs(Call& call,
                                                          const v1::LookUpSongsRequest& request) {
  return call.findings.LookUp(call.database, call.owner.app, request);
}

absl::StatusOr<v1::DealResponse> AnswerDeal(Call& call, const v1::DealRequest& request) {
  return call.dealer.Deal(call.database, request);
}

absl::StatusOr<v1::ResolvePreviewResponse> AnswerResolvePreview(
    Call& call, const v1::ResolvePreviewRequest& request) {
  if (WasDealtWithClip(request.song())) return call.clips.Resolve(call.database, request.song());
  // A look-up may outlast an impatient caller, whose next try then finds the URL in the cache.
  ASSIGN_OR_RETURN(v1::ResolvePreviewResponse response,
                   call.findings.ResolvePreview(call.database, request.song(),
                                                call.arrival + kPreviewTimeLimit));
  ASSIGN_OR_RETURN(*response.mutable_song_page_url(),
                   call.clips.SongPageOf(call.database, request.song()));
  return response;
}

absl::StatusOr<v1::RenderQrResponse> AnswerRenderQr(Call& /*call*/,
                                                    const v1::RenderQrRequest& request) {
  return RenderQr(request);
}

// Only declared, to name the type of a function's request.
template <typename Response, typename Request>
Request RequestOf(absl::StatusOr<Response> (*function)(Call&, const Request&));

// The method whose request `kFunction` takes: FooRequest belongs to Foo.
template <auto kFunction>
Method Row(Access access, Lane lane, RequestLimits request_limits) {
  using Request = decltype(RequestOf(kFunction));
  const auto answer = [](Call& call, const RequestLimits& limits,
                         std::string bytes) -> absl::StatusOr<std::string> {
    Request request;
    RETURN_IF_ERROR(ParseRequest(bytes, limits, request));
    // An import should not hold its file twice.
    std::string().swap(bytes);
    ASSIGN_OR_RETURN(const auto response, kFunction(call, request));
    return response.SerializeAsString();
  };
  return {std::string{absl::StripSuffix(Request::descriptor()->name(), "Request")}, access, lane,
          request_limits, answer};
}

}  // namespace

const std::vector<Method>& Methods() {
  static const auto& methods = *new std::vector<Method>{
      Row<AnswerListDecks>(Access::kAnyone, Lane::kBrowsing, kOpenRequest),
      Row<AnswerGetDeck>(Access::kAnyone, Lane::kBrowsing, kOpenRequest),
      Row<AnswerCreateDeck>(Access::kChange, Lane::kSongs, kSmallRequest),
      Row<AnswerImportDeck>(Access::kChange, Lane::kImports, kImportRequest),
      Row<AnswerExportDeck>(Access::kReadSongs, Lane::kSongs, kSmallRequest),
      Row<AnswerDeleteDeck>(Access::kChange, Lane::kSongs, kSmallRequest),
      Row<AnswerListSongs>(Access::kReadSongs, Lane::kSongs, kSmallRequest),
      Row<AnswerAddSong>(Access::kChange, Lane::kSongs, kSmallRequest),
      Row<AnswerUpdateSong>(Access::kChange, Lane::kSongs, kSmallRequest),
      Row<AnswerDeleteSong>(Access::kChange, Lane::kSongs, kSmallRequest),
      Row<AnswerEditSongs>(Access::kChange, Lane::kSongs, kManySongsRequest),
      Row<AnswerCheckAudioFiles>(Access::kChange, Lane::kSongs, kAudioFilesRequest),
      Row<AnswerLookUpSongs>(Access::kChange, Lane::kLookUps, kManySongsRequest),
      Row<AnswerDeal>(Access::kDeal, Lane::kDeals, kDealRequest),
      Row<AnswerResolvePreview>(Access::kDeal, Lane::kPreviews, kSmallRequest),
      Row<AnswerRenderQr>(Access::kAnyone, Lane::kQrCodes, kOpenRequest),
  };
  return methods;
}

const Method& ClipMethod() {
  // NOLINTNEXTLINE(performance-unnecessary-value-param): the type is that of Method::answer.
  const auto answer = [](Call& call, const RequestLimits& /*limits*/, std::string ticket) {
    return call.clips.LoadAudio(call.database, ticket);
  };
  static const auto& method =
      *new Method{"Clip", Access::kAnyone, Lane::kClips, kOpenRequest, answer};
  return method;
}

const Method& SongPageMethod() {
  const auto answer = [](Call& call, const RequestLimits& /*limits*/,
                         // NOLINTNEXTLINE(performance-unnecessary-value-param): as Method::answer.
                         std::string path) -> absl::StatusOr<std::string> {
    absl::string_view ticket = path;
    const bool wants_search = absl::ConsumeSuffix(&ticket, kSearchSuffix);
    ASSIGN_OR_RETURN(const v1::Song song, call.clips.LoadSong(call.database, ticket));
    if (wants_search) return song.qr_payload();
    // While the music services are out of reach, the page still offers the search.
    return call.findings.ResolvePreview(call.database, song, call.arrival + kPreviewTimeLimit)
        .value_or(v1::ResolvePreviewResponse())
        .SerializeAsString();
  };
  static const auto& method =
      *new Method{"SongPage", Access::kAnyone, Lane::kPreviews, kOpenRequest, answer};
  return method;
}

}  // namespace yearworm::deck
