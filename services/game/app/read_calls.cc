// The calls that read a match once.

#include "absl/strings/numbers.h"
#include "api/timestamp.h"
#include "services/common/paging.h"
#include "services/game/app/calls.h"

namespace yearworm::game {
namespace {

using GetCall = CallPtr<v1::GetMatchRequest>;
using ListCall = CallPtr<v1::ListUpdatesRequest>;
using MediaCall = CallPtr<v1::GetMediaRequest>;

constexpr int kMaxUpdatesPerPage = 500;
constexpr int kMaxPlayersPerPage = 200;
constexpr size_t kMaxPreviewWaiters = 256;

// Whom a call lets in beside those who are in the match.
struct Admits {
  bool removed = false;
  bool viewers = false;
};

// Lets the caller in, brings the match up to date, and gives it to `read`, with the name of the
// caller's account in shared pools.
template <typename AnyCall>
absl::Status WithMatch(const std::shared_ptr<AnyCall>& call, Admits admits,
                       absl::Status (*read)(const std::shared_ptr<AnyCall>&, const CurrentMatch&,
                                            const Requester& requester)) {
  Requester requester = AsReader(call->caller);
  requester.has_place = call->place_of_wait.amount() > 0;
  const auto next = [=](const CurrentMatch& current) { return read(call, current, requester); };
  call->app.matches.Submit(call->request.match_id(), ReadRequest{requester, Then(call, next),
                                                                 admits.removed, admits.viewers});
  return absl::OkStatus();
}

// Waits for the match to change, and then runs the call's `function` anew, without a wait.
template <typename AnyCall>
absl::Status AwaitChange(const std::shared_ptr<AnyCall>& call, const CurrentMatch& current,
                         absl::Status (*function)(const std::shared_ptr<AnyCall>&)) {
  const int seconds = call->request.wait_seconds();
  call->request.clear_wait_seconds();
  return call->app.long_polls.Await(current, *call->call, call->place_of_wait, seconds,
                                    [call, function](absl::Status status) {
                                      if (status.ok()) status = function(call);
                                      if (!status.ok()) call->Finish(status);
                                    });
}

absl::Status NoSuchVersion(const CurrentMatch& current) {
  return Refusal(REASON_NO_SUCH_VERSION, "This match has versions 1 to {last_version}.",
                 {{"last_version", current.last_version}});
}

absl::Status ShowVersion(const GetCall& call, const CurrentMatch& current,
                         const Requester& requester) {
  LiveMatch& match = *current.match;
  const int head = match.position().version;
  const int version = call->request.has_version() ? call->request.version() : head;
  if (rules::RemovalVersion(match.state(), current.access_id) &&
      (!call->request.has_version() || version > current.last_version)) {
    return PlayerRemoved();
  }
  if (version < 1 || version > head) return NoSuchVersion(current);
  if (call->request.wait_seconds() > 0 && call->request.after_version() == head) {
    return AwaitChange(call, current, GetMatch);
  }
  if (current.access_id == rules::kAppAccess) {
    for (const v1::SeatedPerson& person : rules::People(match.state())) {
      *call->response.add_people() = person;
    }
  } else if (current.access_id != rules::kViewerAccess) {
    call->response.set_access_id(current.access_id);
  }
  *call->response.mutable_server_time() = ToProto(call->app.shared.Now());
  const rules::Onlooker onlooker{current.access_id, call->request.own_guess()};
  if (version == head) {
    if (rules::MaySeeWhoIsAway(match.state(), current.access_id)) {
      for (const int access_id : match.connections().away_access_ids()) {
        call->response.add_away_access_ids(access_id);
      }
    }
    call->response.set_viewers(match.connections().viewers());
    rules::AppendView(match.state(), call->view, onlooker);
    call->Finish();
    return absl::OkStatus();
  }
  match.history().ReadUpdate(
      requester, match.MemberOf(requester), version,
      /*receipt_key=*/std::nullopt,
      Finally(call, [call, onlooker](EncodedUpdate* update, const auto& /*response*/) {
        call->view = update->View(onlooker);
      }));
  return absl::OkStatus();
}

absl::Status ShowPlayers(const CallPtr<v1::ListPlayersRequest>& call, const CurrentMatch& current,
                         const Requester& /*requester*/) {
  ASSIGN_OR_RETURN(const int page_size, PageSize(call->request.page_size(), kMaxPlayersPerPage));
  int skip = 0;
  if (const std::string& token = call->request.page_token();
      !token.empty() && (!absl::SimpleAtoi(token, &skip) || skip < 0)) {
    return BadPageToken();
  }
  const rules::State& state = current.match->state();
  if (const int player_id = call->request.player_id(); player_id != 0) {
    RETURN_IF_ERROR(rules::ListOnePlayer(state, current.access_id, player_id, call->response));
  } else {
    rules::ListPlayers(state, current.access_id, skip, page_size, call->response);
  }
  call->response.set_draw(rules::SceneOf(state).draw);
  call->response.set_revealed(rules::SceneOf(state).revealed);
  call->Finish();
  return absl::OkStatus();
}

absl::Status ListPage(const ListCall& call, const CurrentMatch& current,
                      const Requester& requester) {
  const int last = current.last_version;
  ASSIGN_OR_RETURN(const int page_size, PageSize(call->request.page_size(), kMaxUpdatesPerPage));
  int after = call->request.after_version();
  if (after < 0 || after > last) return NoSuchVersion(current);
  if (const std::string& token = call->request.page_token();
      !token.empty() && (!absl::SimpleAtoi(token, &after) || after < 0 || after > last)) {
    return BadPageToken();
  }
  if (after == last) {
    if (call->request.wait_seconds() > 0) return AwaitChange(call, current, ListUpdates);
    call->Finish();
    return absl::OkStatus();
  }
  const auto fill = [last](const std::vector<Row>& rows, v1::ListUpdatesResponse& response) {
    for (const Row& row : rows) FillUpdate(row, *response.add_updates());
    if (rows.back().version < last) response.set_next_page_token(absl::StrCat(rows.back().version));
  };
  current.match->history().ReadRows(requester, current.match->MemberOf(requester), after,
                                    std::min(last, after + page_size), Finally(call, fill));
  return absl::OkStatus();
}

absl::Status FindMedia(const MediaCall& call, const CurrentMatch& current,
                       const Requester& requester) {
  HandlerContext& app = call->app;
  const rules::State& state = current.match->state();
  std::optional<int> draw;
  if (call->request.has_draw()) draw = call->request.draw();
  ASSIGN_OR_RETURN(const stored::Song* song, rules::AudibleSong(state, draw));
  call->response.set_draw(rules::CurrentDraw(state));
  if (!song->qr_payload_is_search() || rules::MaySeeSearch(state, current.access_id)) {
    call->response.set_qr_payload(song->qr_payload());
  }
  call->response.set_qr_payload_is_search(song->qr_payload_is_search());

  const auto place = std::make_shared<FairPool::Lease>(
      app.shared.waiting_calls.Open(requester.account, current.match->MemberOf(requester)));
  if (place->member_amount() >= kMaxPreviewWaiters || !place->Resize(1)) return Overloaded();
  const std::pair card(current.match->position().match_id, call->response.draw());
  auto& waiters = app.preview_waiters[card];
  waiters.emplace_back([call, place](const Preview& preview) {
    call->response.set_preview_url(preview.url);
    call->response.set_preview_is_clip(preview.is_clip);
    call->response.set_preview_credit(preview.credit);
    call->response.set_preview_unavailable(preview.unavailable);
    if (!preview.page_url.empty()) {
      // The address that the card was dealt with may have expired since.
      call->response.set_qr_payload(preview.page_url);
      call->response.set_qr_payload_is_search(false);
    }
    call->Finish();
  });
  if (waiters.size() > 1) return absl::OkStatus();
  app.shared.cards.FindPreview(requester.account, *song, [&app, card](const Preview& preview) {
    const auto entry = app.preview_waiters.extract(card);
    for (const auto& waiter : entry.mapped()) waiter(preview);
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status GetMatch(const GetCall& call) {
  return WithMatch(call, {.removed = true, .viewers = !call->request.has_version()}, ShowVersion);
}

absl::Status ListPlayers(const CallPtr<v1::ListPlayersRequest>& call) {
  return WithMatch(call, {.viewers = true}, ShowPlayers);
}

absl::Status ListUpdates(const ListCall& call) {
  return WithMatch(call, {.removed = true}, ListPage);
}

absl::Status GetMedia(const MediaCall& call) { return WithMatch(call, {}, FindMedia); }

}  // namespace yearworm::game
