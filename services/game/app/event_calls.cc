// The calls that read an app's events, and that report a song.
#include <algorithm>
#include <vector>

#include "services/common/paging.h"
#include "services/common/server_refusals.h"
#include "services/game/app/calls.h"
#include "services/game/match/appends.h"
#include "services/game/match/identifiers.h"
#include "services/game/match/live_match.h"

namespace yearworm::game {
namespace {

using EventsCall = CallPtr<v1::ListEventsRequest>;

constexpr absl::Duration kLookForEventsEvery = absl::Milliseconds(200);

struct FeedRead {
  EventsCall call;
  Cursor after;
  int limit;
  // An uptime.
  absl::Duration wait_until;
};

absl::Status AwaitEvents(const FeedRead& read);

absl::Status ReadFeed(const FeedRead& read) {
  const EventsCall& call = read.call;
  call->app.shared.events.ReadEvents(
      AccountOf(call->caller), *call->caller.app(), read.after, read.limit,
      Then(call, [read](const std::vector<v1::AppEvent>& events) {
        if (events.empty()) return AwaitEvents(read);
        read.call->response.mutable_events()->Add(events.begin(), events.end());
        read.call->Finish();
        return absl::OkStatus();
      }));
  return absl::OkStatus();
}

absl::Status AwaitEvents(const FeedRead& read) {
  const EventsCall& call = read.call;
  HandlerContext& app = call->app;
  const absl::Duration now = app.shared.scheduler.Uptime();
  if (now >= read.wait_until) {
    call->Finish();
    return absl::OkStatus();
  }
  if (call->call->gone()) return absl::CancelledError();
  if (app.long_polls.draining()) return Draining();
  if (call->place_of_wait.amount() == 0) {
    call->place_of_wait = app.stream_places.Open(AccountOf(call->caller));
    if (!call->place_of_wait.Resize(1))
      return ReplicaHasTooManyStreams(app.stream_places.capacity());
  }
  // All who wait look at the same moments, and so share a statement.
  app.shared.scheduler.After(kLookForEventsEvery - now % kLookForEventsEvery, [read] {
    const Caller& caller = read.call->caller;
    read.call->app.shared.events.HasEventsAfter(
        AccountOf(caller), *caller.app(), read.after.position,
        Then(read.call, [read](bool any) { return any ? ReadFeed(read) : AwaitEvents(read); }));
  });
  return absl::OkStatus();
}

}  // namespace

absl::Status ListEvents(const EventsCall& call) {
  ASSIGN_OR_RETURN(const Cursor after, Cursor::Parse(call->request.after()));
  ASSIGN_OR_RETURN(const int limit, PageSize(call->request.page_size()));
  if (!call->app.shared.database_available) return DatabaseUnavailable();
  const int seconds = std::clamp(call->request.wait_seconds(), 0, kMaxWaitSeconds);
  return ReadFeed(
      {call, after, limit, call->app.shared.scheduler.Uptime() + absl::Seconds(seconds)});
}

absl::Status ReportSong(const CallPtr<v1::ReportSongRequest>& call) {
  const Requester requester = AsMember(call->caller);
  const auto report = [call, requester](const CurrentMatch& current) -> absl::Status {
    HandlerContext& app = call->app;
    const rules::State& state = current.match->state();
    ASSIGN_OR_RETURN(const rules::SongReport made,
                     rules::ReportOf(state, current.access_id, call->request));
    RETURN_IF_ERROR(app.admission.ChargeReport(call->caller));
    const std::string reporter = MixWithKey(app.shared.id_key, requester.token_hash);
    app.shared.events.AddReport(requester.account,
                                ReportFor(state, made, reporter, app.shared.Now()),
                                Finally(call, [](bool /*is_new*/, const auto& /*response*/) {}));
    return absl::OkStatus();
  };
  call->app.matches.Submit(call->request.match_id(), ReadRequest{requester, Then(call, report)});
  return absl::OkStatus();
}

}  // namespace yearworm::game
