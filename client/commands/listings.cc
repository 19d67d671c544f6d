#include "client/commands/listings.h"

#include <algorithm>
#include <limits>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

constexpr int64_t kLargestPage = 1000;

template <typename Request>
absl::Status PrintMatches(const GameClient& client, Request request, const Arguments& arguments,
                          const Output& output) {
  if (arguments.Has("--state")) request.set_finished(arguments.Text("--state") == "finished");
  int64_t left = arguments.Integer("--limit").value_or(std::numeric_limits<int64_t>::max());
  do {
    request.set_page_size(std::min(left, kLargestPage));
    ASSIGN_OR_RETURN(const auto page, client.Call(request));
    for (const v1::MatchSummary& match : page.matches()) {
      const std::string owner =
          absl::StrCat(match.app(), match.group().empty() ? "" : ", group ", match.group());
      PrintSummary(match, SafeText(owner), output);
    }
    left -= page.matches_size();
    request.set_page_token(page.next_page_token());
  } while (left > 0 && !request.page_token().empty());
  return absl::OkStatus();
}

std::string StandingLine(const v1::Standing& standing, bool with_group) {
  const auto share = [](int part, int whole) { return absl::StrCat(part, " of ", whole); };
  std::string who = standing.name();
  if (!standing.person_id().empty()) absl::StrAppend(&who, " (", standing.person_id(), ")");
  if (with_group) {
    absl::StrAppend(&who, ", in ", standing.group().empty() ? "no group" : standing.group());
  }
  return absl::StrFormat("%4d  %7d  %12s  %12s  %14s  %s", standing.wins(), standing.matches(),
                         share(standing.right_placements(), standing.placements()),
                         share(standing.right_guesses(), standing.guesses()),
                         share(standing.challenges_won(), standing.challenges()), SafeText(who));
}

}  // namespace

std::vector<Parameter> WithListFlags(std::vector<Parameter> parameters) {
  parameters.push_back(
      {.name = "--state", .help = "Default: both", .choices = {"finished", "unfinished"}});
  parameters.push_back({.name = "--limit",
                        .help = "The most to list. Default: all",
                        .type = Type::kInteger,
                        .min = 1});
  return parameters;
}

void PrintSummary(const v1::MatchSummary& match, const std::string& remark, const Output& output) {
  const std::string changed =
      absl::FormatTime("%F %T", FromProto(match.update_time()), absl::LocalTimeZone());
  output.Print(match, absl::StrFormat("%s  %-9s  %-10s  version %-4d  changed %s%s%s",
                                      SafeText(match.match_id()), SafeText(match.join_code()),
                                      match.finished() ? "finished" : "unfinished", match.version(),
                                      changed, remark.empty() ? "" : "  ", remark));
}

absl::Status PrintAllMatches(const GameClient& admin, const Arguments& arguments,
                             const Output& output) {
  v1::ListMatchesRequest request;
  request.set_app(arguments.Text("--app"));
  return PrintMatches(admin, std::move(request), arguments, output);
}

absl::Status PrintFoundMatches(const GameClient& client, v1::FindMatchesRequest request,
                               const Arguments& arguments, const Output& output) {
  return PrintMatches(client, std::move(request), arguments, output);
}

absl::Status PrintStandings(const GameClient& client, v1::ListStandingsRequest request,
                            const Output& output) {
  request.set_page_size(kLargestPage);
  bool any = false;
  do {
    ASSIGN_OR_RETURN(const auto page, client.Call(request));
    for (const v1::Standing& standing : page.standings()) {
      if (!std::exchange(any, true) && !output.json()) {
        output.Line("WINS  MATCHES  PLACED RIGHT   NAMED RIGHT  CHALLENGES WON  PLAYER");
      }
      output.Print(standing, StandingLine(standing, request.group().empty()));
    }
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  if (!any && !output.json())
    output.Line("There are no standings. A match counts once it has ended.");
  return absl::OkStatus();
}

}  // namespace yearworm::client
