// `yearworm match list`.
#include <deque>
#include <limits>
#include <set>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/cli/group_access.h"
#include "client/cli/saved_views.h"
#include "client/commands/listings.h"
#include "client/commands/match_parts.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

absl::StatusOr<google::protobuf::Timestamp> TimeOfVersion(const OpenedMatch& match, int version) {
  v1::ListUpdatesRequest request;
  request.set_match_id(match.view.match_id());
  request.set_after_version(version - 1);
  request.set_page_size(1);
  ASSIGN_OR_RETURN(const auto page, match.client.Call(request));
  return page.updates().empty() ? google::protobuf::Timestamp() : page.updates(0).time();
}

absl::Status PrintSaved(const OpenedMatch& match, const Output& output) {
  const v1::Match& view = match.view;
  v1::MatchSummary summary;
  summary.set_match_id(view.match_id());
  summary.set_version(view.version());
  summary.set_finished(view.finished());
  summary.set_started(view.round() > 0);
  summary.set_end_reason(view.end_reason());
  summary.set_join_code(view.join_code());
  ASSIGN_OR_RETURN(*summary.mutable_create_time(), TimeOfVersion(match, 1));
  ASSIGN_OR_RETURN(*summary.mutable_update_time(), TimeOfVersion(match, view.version()));
  const auto name = [](std::string* out, const v1::Player& player) { out->append(player.name()); };
  PrintSummary(summary, SafeText(absl::StrJoin(view.players(), ", ", name)), output);
  return absl::OkStatus();
}

// A saved match, after the rematches of it that the home did not know of, newest first. It leaves
// out a match that was deleted, or that has shut this home's tokens out.
absl::StatusOr<std::deque<OpenedMatch>> WithNewRematches(const GameClient& game,
                                                         const SavedMatches& saved,
                                                         std::string id) {
  std::deque<OpenedMatch> matches;
  while (true) {
    absl::StatusOr<OpenedMatch> match = OpenWithAny(game, id, saved.Tokens(id));
    if (IsShutOut(match.status()) || absl::IsNotFound(match.status())) return matches;
    RETURN_IF_ERROR(match.status());
    const std::string rematch_id = match->view.rematch_id();
    matches.push_front(*std::move(match));
    if (rematch_id.empty() || !saved.Tokens(rematch_id).empty()) return matches;
    RETURN_IF_ERROR(saved.CarryOver(id, rematch_id));
    id = rematch_id;
  }
}

// A token goes only to the server that gave it, so the others are only named.
void NoteOtherServers(const Environment& environment) {
  std::set<std::string> others;
  for (const SavedMatch& match : environment.saved().All()) {
    if (match.server == environment.server()) continue;
    others.insert(match.server.empty() ? "no --server" : "--server " + SafeText(match.server));
  }
  if (others.empty()) return;
  environment.output().Note(
      absl::StrCat("This home has matches on other servers too. List them with ",
                   absl::StrJoin(others, ", or with "), "."));
}

absl::Status ListSaved(const GameClient& game, const Arguments& arguments,
                       const Environment& environment) {
  const SavedMatches saved = environment.saved();
  const std::string state = arguments.Text("--state");
  int64_t left = arguments.Integer("--limit").value_or(std::numeric_limits<int64_t>::max());
  for (const std::string& id : saved.MatchIds()) {
    ASSIGN_OR_RETURN(const std::deque<OpenedMatch> matches, WithNewRematches(game, saved, id));
    for (const OpenedMatch& match : matches) {
      if (!state.empty() && match.view.finished() != (state == "finished")) continue;
      RETURN_IF_ERROR(PrintSaved(match, environment.output()));
      if (--left == 0) return absl::OkStatus();
    }
  }
  NoteOtherServers(environment);
  return absl::OkStatus();
}

absl::Status ListGroup(const GameClient& game, const Arguments& arguments,
                       const Environment& environment) {
  const absl::StatusOr<GroupAccess> access =
      OpenGroup(arguments.Text("--group"), IfNew::kFail, game, environment);
  if (ReasonOf(access.status()) == kGroupNotFound) {
    // Its list is empty, as that of an app's new group is.
    environment.output().Note(access.status().message());
    return absl::OkStatus();
  }
  RETURN_IF_ERROR(access.status());
  v1::FindMatchesRequest request;
  request.set_group(access->group);
  return PrintFoundMatches(access->client, request, arguments, environment.output());
}

absl::Status List(const Arguments& arguments, Environment& environment) {
  if (arguments.Has("--group") && arguments.Has("--saved")) {
    return UsageError("Give --group or --saved, not both.");
  }
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(IfStopped::kStart));
  if (arguments.Has("--group")) return ListGroup(game, arguments, environment);
  if (arguments.Has("--saved") ||
      (environment.app_key().empty() && !environment.has_admin_token())) {
    return ListSaved(game, arguments, environment);
  }
  const GameClient owner = game.WithToken(environment.OwnerToken());
  if (!environment.acts_as_app()) return PrintAllMatches(owner, arguments, environment.output());
  absl::Status listed = PrintFoundMatches(owner, {}, arguments, environment.output());
  if (!HasReason(listed, REASON_BAD_APP_KEY)) return listed;
  return Reworded(listed,
                  absl::StrCat(listed.message(), " For this home's own matches, add --saved."));
}

}  // namespace

Command MatchListCommand() {
  return {
      .name = "list",
      .summary = "List your matches, or a group's, newest first.",
      .details =
          "Yours are those that were created, joined or played from this home. With\n"
          "YEARWORM_APP_KEY they are the app's, and with YEARWORM_ADMIN_TOKEN the whole server's.",
      .example =
          "yearworm match list\n"
          "yearworm match list --group fridays --state finished --limit 5",
      .parameters = WithListFlags(
          {{.name = "--group", .help = "List this group's matches", .value_name = "NAME"},
           {.name = "--saved",
            .help = "List this home's matches, even with an app key or an admin token",
            .type = Type::kSwitch}}),
      .run = List};
}

}  // namespace yearworm::client
