#include "client/cli/match_finder.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "api/refusal.h"
#include "client/cli/saved_views.h"
#include "client/rpc/game_client.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;
using Ids = std::vector<std::string>;

constexpr absl::string_view kIdShape = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
constexpr size_t kCodeLength = 8;
constexpr size_t kCandidatesNamed = 5;

bool IsStartOfId(absl::string_view text) {
  if (text.empty() || text.size() >= kIdShape.size()) return false;
  return std::equal(text.begin(), text.end(), kIdShape.begin(), [](char typed, char shape) {
    return shape == '-' ? typed == '-' : absl::ascii_isxdigit(typed);
  });
}

bool IsCode(absl::string_view text) {
  const std::string letters = absl::StrReplaceAll(text, {{"-", ""}, {" ", ""}});
  return letters.size() == kCodeLength &&
         std::all_of(letters.begin(), letters.end(), absl::ascii_isalnum);
}

Ids AmongSaved(const std::string& start, const SavedMatches& saved) {
  Ids ids;
  for (SavedMatch& match : saved.All()) {
    if (absl::StartsWith(match.match_id, start)) ids.push_back(std::move(match.match_id));
  }
  return ids;
}

absl::StatusOr<Ids> AmongApps(const std::string& start, const GameClient& app) {
  v1::FindMatchesRequest request;
  request.set_match_id_prefix(start);
  request.set_page_size(kCandidatesNamed + 1);
  const auto page = app.Call(request);
  Ids ids;
  // A public key finds nothing, and its holder may still mean a code.
  if (IsShutOut(page.status())) return ids;
  RETURN_IF_ERROR(page.status());
  for (const v1::MatchSummary& match : page->matches()) ids.push_back(match.match_id());
  return ids;
}

absl::StatusOr<Ids> AmongAll(const std::string& start, const GameClient& admin) {
  v1::ListMatchesRequest request;
  request.set_page_size(1000);
  Ids ids;
  do {
    ASSIGN_OR_RETURN(const auto page, admin.Call(request));
    for (const v1::MatchSummary& match : page.matches()) {
      if (absl::StartsWith(match.match_id(), start)) ids.push_back(match.match_id());
    }
    request.set_page_token(page.next_page_token());
  } while (ids.size() <= kCandidatesNamed && !request.page_token().empty());
  return ids;
}

absl::StatusOr<Ids> ByCode(const std::string& code, const GameClient& game) {
  v1::PreviewMatchRequest request;
  request.set_join_code(code);
  const auto preview = game.Call(request);
  if (absl::IsNotFound(preview.status())) return Ids();
  RETURN_IF_ERROR(preview.status());
  return Ids{preview->match_id()};
}

// Eight hexadecimal digits may be either. A wrong code counts against the caller's address, and the
// operator's search reads the whole list, so those come last.
absl::StatusOr<Ids> AskServer(const std::string& text, bool as_operator, const GameClient& game,
                              const Environment& environment) {
  Ids ids;
  if (IsStartOfId(text)) {
    RETURN_IF_ERROR(FollowRematches(game, environment.saved(), text));
    ids = AmongSaved(text, environment.saved());
    if (ids.empty() && !as_operator && !environment.app_key().empty()) {
      ASSIGN_OR_RETURN(ids, AmongApps(text, game.WithToken(environment.app_key())));
    }
  }
  if (ids.empty() && IsCode(text)) {
    ASSIGN_OR_RETURN(ids, ByCode(text, game));
  }
  if (ids.empty() && as_operator && IsStartOfId(text)) {
    return AmongAll(text, game.WithToken(environment.AdminToken()));
  }
  return ids;
}

}  // namespace

Parameter MatchParameter() {
  return {.name = "MATCH",
          .help = "The match's id, the start of its id, or its join code",
          .required = true};
}

absl::StatusOr<std::string> FindMatchId(absl::string_view typed, const Arguments& arguments,
                                        Environment& environment, IfStopped if_stopped) {
  typed = absl::StripAsciiWhitespace(typed);
  const std::string text = absl::AsciiStrToLower(typed);
  if (!IsStartOfId(text) && !IsCode(text)) return std::string(typed);
  Ids ids = IsStartOfId(text) ? AmongSaved(text, environment.saved()) : Ids();
  if (ids.empty()) {
    ASSIGN_OR_RETURN(const GameClient game, environment.Game(if_stopped));
    const bool as_operator = arguments.Has("--admin") || environment.has_admin_token();
    ASSIGN_OR_RETURN(ids, AskServer(text, as_operator, game, environment));
  }
  if (ids.size() == 1) return ids.front();
  if (ids.empty()) {
    return Refusal(absl::StatusCode::kNotFound, "MATCH_NOT_FOUND",
                   absl::StrCat("\"", typed,
                                "\" is neither a join code nor the start of the id of "
                                "one of your matches: see `yearworm match list`."));
  }
  const bool has_more = ids.size() > kCandidatesNamed;
  if (has_more) ids.resize(kCandidatesNamed);
  return Refusal(absl::StatusCode::kInvalidArgument, "AMBIGUOUS_MATCH",
                 absl::StrCat("Several ids begin with \"", typed, "\", so type more of it: ",
                              SafeText(absl::StrJoin(ids, ", ")), has_more ? " and others." : "."));
}

}  // namespace yearworm::client
