// The operators' calls.

#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "api/timestamp.h"
#include "services/common/log.h"
#include "services/common/paging.h"
#include "services/game/identifiers.h"
#include "services/game/log/directory.h"
#include "services/game/rpc/unary_call.h"

namespace yearworm::game {
namespace {

using ListCall = UnaryCall<v1::ListMatchesRequest, v1::ListMatchesResponse>;
using EndCall = UnaryCall<v1::EndMatchRequest, v1::EndMatchResponse>;
using DeleteCall = UnaryCall<v1::DeleteMatchRequest, v1::DeleteMatchResponse>;

std::string PageToken(const DirectoryEntry& last) {
  return absl::StrCat(absl::ToUnixMicros(last.create_time), "_", last.match_id);
}

absl::StatusOr<std::optional<DirectoryEntry>> ParsePageToken(const std::string& token) {
  constexpr int64_t kYear9000Micros = 221'845'392'000'000'000;
  if (token.empty()) return std::nullopt;
  const std::pair<std::string, std::string> parts = absl::StrSplit(token, '_');
  int64_t micros = 0;
  if (!absl::SimpleAtoi(parts.first, &micros) || micros < 0 || micros > kYear9000Micros ||
      !ParseMatchId(parts.second)) {
    return BadPageToken();
  }
  return DirectoryEntry{.match_id = parts.second, .create_time = absl::FromUnixMicros(micros)};
}

void Summarise(const DirectoryEntry& entry, v1::MatchSummary& summary) {
  summary.set_match_id(entry.match_id);
  summary.set_app(entry.app);
  summary.set_version(entry.version);
  summary.set_finished(entry.finished);
  *summary.mutable_create_time() = ToProto(entry.create_time);
  *summary.mutable_update_time() = ToProto(entry.update_time);
}

absl::Status ListMatches(Edge& edge, ListCall& call) {
  RETURN_IF_ERROR(edge.gate.RequireAdmin(call.context));
  ASSIGN_OR_RETURN(const int page_size, PageSize(call.request.page_size()));
  ASSIGN_OR_RETURN(const auto after, ParsePageToken(call.request.page_token()));
  std::optional<bool> finished;
  if (call.request.has_finished()) finished = call.request.finished();
  edge.matches.context().store.Run(
      // One more than a page tells whether another follows.
      [=](Connection& connection) {
        return ListDirectory(connection, after, finished, page_size + 1);
      },
      call.Finally([&call, page_size](const std::vector<DirectoryEntry>& entries) {
        const int found = static_cast<int>(entries.size());
        for (int i = 0; i < std::min(found, page_size); ++i) {
          Summarise(entries[i], *call.response.add_matches());
        }
        if (found > page_size) call.response.set_next_page_token(PageToken(entries[page_size - 1]));
      }));
  return absl::OkStatus();
}

absl::Status EndMatch(Edge& edge, EndCall& call) {
  RETURN_IF_ERROR(edge.gate.RequireAdmin(call.context));
  const Caller admin{.trusted = true};
  const auto show = [&edge, &call, admin](const absl::StatusOr<Accepted>& ended) {
    // A refusal does not matter if the match is over all the same.
    edge.matches.Submit(
        call.request.match_id(),
        ReadRequest{admin, call.Then([&call, refusal = ended.status()](const Reading& reading) {
                      const rules::State& state = reading.match->state();
                      if (!rules::IsFinished(state) && !refusal.ok()) return refusal;
                      rules::FillView(state, *call.response.mutable_match());
                      call.Finish();
                      return absl::OkStatus();
                    })});
  };
  edge.matches.Submit(call.request.match_id(),
                      CommandRequest{.caller = admin,
                                     .command = {.action = rules::End{v1::END_REASON_OPERATOR}},
                                     .done = show});
  return absl::OkStatus();
}

absl::Status DeleteMatch(Edge& edge, DeleteCall& call) {
  RETURN_IF_ERROR(edge.gate.RequireAdmin(call.context));
  const std::optional<std::string> id = ParseMatchId(call.request.match_id());
  if (!id) return MatchNotFound();
  edge.matches.context().store.Run(
      [id](Connection& connection) { return EraseMatch(connection, *id); },
      call.Then([&edge, &call, id](bool existed) {
        if (!existed) return MatchNotFound();
        LogInfo("match deleted", {{"match_id", *id}});
        edge.matches.NoteErased(*id);
        call.Finish();
        return absl::OkStatus();
      }));
  return absl::OkStatus();
}

}  // namespace

void ServeAdmin(Edge& edge) {
  using Admin = v1::AdminService::AsyncService;
  ServeUnary(edge, "ListMatches", edge.admin, &Admin::RequestListMatches, ListMatches);
  ServeUnary(edge, "EndMatch", edge.admin, &Admin::RequestEndMatch, EndMatch);
  ServeUnary(edge, "DeleteMatch", edge.admin, &Admin::RequestDeleteMatch, DeleteMatch);
}

}  // namespace yearworm::game
