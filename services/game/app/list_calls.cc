// The calls that list matches.

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_split.h"
#include "api/timestamp.h"
#include "services/common/paging.h"
#include "services/game/app/calls.h"
#include "services/game/match/identifiers.h"

namespace yearworm::game {
namespace {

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
  summary.set_join_code(entry.join_code);
  summary.set_group(entry.group_name);
  if (entry.started) summary.set_started(*entry.started);
  summary.set_end_reason(entry.end_reason);
  if (entry.players) summary.set_players(*entry.players);
}

// The lowest and the highest id that begin with `prefix`. If none can, the range is empty.
std::pair<std::string, std::string> IdRange(const std::string& prefix) {
  const std::string lowest = "00000000-0000-0000-0000-000000000000";
  const std::string highest = "ffffffff-ffff-ffff-ffff-ffffffffffff";
  const size_t known = std::min(prefix.size(), lowest.size());
  const std::optional<std::string> low = ParseMatchId(prefix + lowest.substr(known));
  if (!low) return {highest, lowest};
  return {*low, low->substr(0, known) + highest.substr(known)};
}

// Completes `query` from what both calls' requests have, and answers with one page.
template <typename AnyCall>
absl::Status ListPage(const std::shared_ptr<AnyCall>& call, const std::string& owner,
                      MatchQuery query, bool shows_apps) {
  ASSIGN_OR_RETURN(const int page_size, PageSize(call->request.page_size()));
  ASSIGN_OR_RETURN(query.after, ParsePageToken(call->request.page_token()));
  if (call->request.has_finished()) query.finished = call->request.finished();
  // One more than a page tells whether another follows.
  query.limit = page_size + 1;
  const auto fill = [=](const std::vector<DirectoryEntry>& entries, auto& response) {
    const int found = static_cast<int>(entries.size());
    for (int i = 0; i < std::min(found, page_size); ++i) {
      v1::MatchSummary& summary = *response.add_matches();
      Summarise(entries[i], summary);
      if (!shows_apps) summary.clear_app();
    }
    if (found > page_size) response.set_next_page_token(PageToken(entries[page_size - 1]));
  };
  call->app.shared.directory.ListMatches(owner, query, Finally(call, fill));
  return absl::OkStatus();
}

}  // namespace

absl::Status ListMatches(const CallPtr<v1::ListMatchesRequest>& call) {
  const std::string& app = call->request.app();
  if (absl::StrContains(app, '\0')) return Refusal(REASON_BAD_APP, "No app has such a name.");
  return ListPage(call, kOperator, {.scope = {.app = app}}, /*shows_apps=*/true);
}

absl::Status FindMatches(const CallPtr<v1::FindMatchesRequest>& call) {
  const v1::FindMatchesRequest& request = call->request;
  MatchQuery query;
  ASSIGN_OR_RETURN(query.scope, call->app.admission.ScopeFor(call->caller, request.group(),
                                                             request.person_id()));
  if (!call->app.shared.database_available) return DatabaseUnavailable();
  if (!request.match_id_prefix().empty()) query.id_range = IdRange(request.match_id_prefix());
  return ListPage(call, AccountOf(call->caller), query,
                  /*shows_apps=*/!query.scope.app.empty());
}

}  // namespace yearworm::game
