// The calls that read a match once.

#include "absl/strings/numbers.h"
#include "api/timestamp.h"
#include "services/common/paging.h"
#include "services/game/live/history.h"
#include "services/game/rpc/unary_call.h"

namespace yearworm::game {
namespace {

using GetCall = UnaryCall<v1::GetMatchRequest, v1::GetMatchResponse>;
using ListCall = UnaryCall<v1::ListUpdatesRequest, v1::ListUpdatesResponse>;
using MediaCall = UnaryCall<v1::GetMediaRequest, v1::GetMediaResponse>;

constexpr int kMaxUpdatesPerPage = 500;

// A handler that lets the caller in, brings the match up to date, and gives it to `Read`.
template <typename Call, absl::Status (*Read)(Edge&, Call&, const Reading&)>
absl::Status WithMatch(Edge& edge, Call& call) {
  edge.matches.Submit(
      call.request.match_id(),
      ReadRequest{edge.gate.Reader(call.context), call.Then([&edge, &call](const Reading& reading) {
                    return Read(edge, call, reading);
                  })});
  return absl::OkStatus();
}

absl::Status GetMatch(Edge& edge, GetCall& call, const Reading& reading) {
  const Position& head = reading.match->position();
  const int version = call.request.has_version() ? call.request.version() : head.version;
  if (version < 1 || version > head.version) {
    return Refusal(absl::StatusCode::kOutOfRange, "NO_SUCH_VERSION",
                   absl::StrCat("This match has versions 1 to ", head.version, "."));
  }
  call.response.set_access_id(reading.access_id);
  *call.response.mutable_server_time() = ToProto(edge.matches.context().clock.Now());
  if (version == head.version) {
    rules::FillView(reading.match->state(), *call.response.mutable_match());
    call.Finish();
    return absl::OkStatus();
  }
  edge.matches.context().store.Run(
      [id = head.match_id, version](Connection& connection) {
        return ReadUpdate(connection, id, version);
      },
      call.Finally(
          [&call](const v1::Update& update) { *call.response.mutable_match() = update.match(); }));
  return absl::OkStatus();
}

absl::Status ListUpdates(Edge& edge, ListCall& call, const Reading& reading) {
  const Position& head = reading.match->position();
  ASSIGN_OR_RETURN(const int page_size, PageSize(call.request.page_size(), kMaxUpdatesPerPage));
  int after = 0;
  if (const std::string& token = call.request.page_token();
      !token.empty() && (!absl::SimpleAtoi(token, &after) || after < 0 || after > head.version)) {
    return BadPageToken();
  }
  const int through = std::min(head.version, after + page_size);
  if (through < head.version) call.response.set_next_page_token(absl::StrCat(through));
  edge.matches.context().store.Run(
      [id = head.match_id, after, through](Connection& connection) {
        return ReadRows(connection, id, after, through);
      },
      call.Finally([&call](const std::vector<Row>& rows) {
        for (const Row& row : rows) FillUpdate(row, *call.response.add_updates());
      }));
  return absl::OkStatus();
}

absl::Status GetMedia(Edge& edge, MediaCall& call, const Reading& reading) {
  const rules::State& state = reading.match->state();
  std::optional<int> draw;
  if (call.request.has_draw()) draw = call.request.draw();
  ASSIGN_OR_RETURN(const stored::Song* song, rules::AudibleSong(state, draw));
  call.response.set_draw(rules::CurrentDraw(state));
  call.response.set_qr_payload(song->qr_payload());
  call.response.set_qr_payload_is_search(song->qr_payload_is_search());
  edge.matches.context().dealer.FindPreview(*song, [&call](std::string url) {
    call.response.set_preview_url(std::move(url));
    call.Finish();
  });
  return absl::OkStatus();
}

}  // namespace

void ServeReads(Edge& edge) {
  using Game = AsyncGameService;
  ServeUnary(edge, "GetMatch", edge.game, &Game::RequestGetMatch, WithMatch<GetCall, GetMatch>);
  ServeUnary(edge, "ListUpdates", edge.game, &Game::RequestListUpdates,
             WithMatch<ListCall, ListUpdates>);
  ServeUnary(edge, "GetMedia", edge.game, &Game::RequestGetMedia, WithMatch<MediaCall, GetMedia>);
}

}  // namespace yearworm::game
