// The subcommands of `yearworm match` that are for the host.
#include <algorithm>
#include <set>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/match_access.h"
#include "client/cli/match_finder.h"
#include "client/cli/saved_views.h"
#include "client/cli/settings_flags.h"
#include "client/commands/match_parts.h"
#include "client/commands/repeatable.h"
#include "client/deck/song_advice.h"
#include "client/text/describe.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

// Fills in the match, the request id and the player whom NAME stands for. Returns the host's
// client.
template <typename Request>
absl::StatusOr<GameClient> Prepare(const Arguments& arguments, Environment& environment,
                                   Request& request) {
  ASSIGN_OR_RETURN(MatchAccess access, MatchAccess::ToChange(arguments, environment));
  const auto resolve = [&]() -> absl::StatusOr<Resolution> {
    Request named;
    if (arguments.Has("NAME")) {
      ASSIGN_OR_RETURN(const Named someone, access.Find(arguments.Text("NAME")));
      if constexpr (requires { named.player_id(); }) {
        named.set_seat(someone.seat);
        named.set_player_id(someone.player_id);
      } else if constexpr (requires { named.access_id(); }) {
        if (std::set(someone.access_ids.begin(), someone.access_ids.end()).size() > 1) {
          return UsageError("That team has several access tokens. Name one of its members.");
        }
        named.set_access_id(someone.access_ids.front());
      }
    }
    if (arguments.Has("--person")) return Resolution{kAppAccessId};
    ASSIGN_OR_RETURN(const int host, access.HostAccessId());
    return Resolution{host, named.SerializeAsString()};
  };
  const std::string names = absl::StrCat(request.GetTypeName(), "\n", arguments.Text("NAME"));
  ASSIGN_OR_RETURN(const int access_id,
                   ResolveRepeatably(arguments, environment.saved(), access.match_id(), names,
                                     request, resolve));
  request.set_match_id(access.match_id());
  if constexpr (requires { request.request_id(); })
    request.set_request_id(arguments.Text("--request-id"));
  return access.As(access_id);
}

// Sends the request with `call`, and prints the view after it, under `headline` if there is one.
template <typename Request>
absl::Status SendAndShow(const Arguments& arguments, Environment& environment, Request request,
                         absl::string_view headline = "") {
  ASSIGN_OR_RETURN(const GameClient host, Prepare(arguments, environment, request));
  ASSIGN_OR_RETURN(const auto response, host.Call(request));
  environment.output().Print(response, absl::StrCat(headline, headline.empty() ? "" : "\n\n",
                                                    DescribeMatch(response.match())));
  return absl::OkStatus();
}

absl::Status RequireNameOr(const std::string& flag, const Arguments& arguments) {
  if (arguments.Has("NAME") != arguments.Has(flag)) return absl::OkStatus();
  return UsageError(absl::StrCat("Say whom you mean, by either a player's name or ", flag, "."));
}

absl::Status Update(const Arguments& arguments, Environment& environment) {
  v1::UpdateLobbyRequest request;
  ASSIGN_OR_RETURN(*request.mutable_settings(), SettingsFrom(arguments));
  std::vector<const google::protobuf::FieldDescriptor*> given;
  v1::Settings::GetReflection()->ListFields(request.settings(), &given);
  auto& mask = *request.mutable_update_mask();
  for (const auto* field : given) mask.add_paths(field->name());
  for (const std::string& name : arguments.List("--reset")) mask.add_paths(name);
  if (arguments.Has("--years")) {
    // An open end replaces an earlier bound.
    if (!request.settings().has_min_year()) mask.add_paths("min_year");
    if (!request.settings().has_max_year()) mask.add_paths("max_year");
  }
  if (mask.paths().empty()) return UsageError("Name a setting to change, such as --target 5.");
  return WithSongAdvice(SendAndShow(arguments, environment, request), request.settings(),
                        environment);
}

absl::Status Start(const Arguments& arguments, Environment& environment) {
  v1::StartMatchRequest request;
  ASSIGN_OR_RETURN(const GameClient host, Prepare(arguments, environment, request));
  const auto response = host.Call(request);
  if (!response.ok()) {
    const auto lobby = absl::IsUnavailable(response.status()) ? response.status()
                                                              : host.GetMatch(request.match_id());
    return lobby.ok() ? WithSongAdvice(response.status(), lobby->match().settings(), environment)
                      : response.status();
  }
  const std::string warning = DescribeShortDeck(response->match());
  environment.output().Print(*response, absl::StrCat(DescribeMatch(response->match()),
                                                     warning.empty() ? "" : "\n\n", warning));
  return absl::OkStatus();
}

absl::Status Lock(const Arguments& arguments, Environment& environment) {
  return SendAndShow(arguments, environment, v1::LockMatchRequest());
}

absl::Status Unlock(const Arguments& arguments, Environment& environment) {
  v1::LockMatchRequest request;
  request.set_unlock(true);
  return SendAndShow(arguments, environment, request, "The match is unlocked.");
}

absl::Status ChangeCode(const Arguments& arguments, Environment& environment) {
  return SendAndShow(arguments, environment, v1::ChangeJoinCodeRequest(),
                     "The match has a new join code.");
}

template <typename Request>
absl::Status ShowWatchCode(const Arguments& arguments, Environment& environment) {
  Request request;
  ASSIGN_OR_RETURN(const GameClient host, Prepare(arguments, environment, request));
  ASSIGN_OR_RETURN(const auto response, host.Call(request));
  environment.output().Print(response, SafeText(response.watch_code()));
  return absl::OkStatus();
}

absl::Status WatchCode(const Arguments& arguments, Environment& environment) {
  return arguments.Has("--change")
             ? ShowWatchCode<v1::ChangeWatchCodeRequest>(arguments, environment)
             : ShowWatchCode<v1::GetWatchCodeRequest>(arguments, environment);
}

absl::Status Revoke(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(RequireNameOr("--access-id", arguments));
  v1::RevokeAccessRequest request;
  request.set_access_id(arguments.Integer("--access-id").value_or(0));
  return SendAndShow(
      arguments, environment, request,
      "The token is revoked. Any seats that it held stay, to be reassigned or removed.");
}

absl::Status TransferHost(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(RequireNameOr("--access-id", arguments));
  v1::TransferHostRequest request;
  request.set_access_id(arguments.Integer("--access-id").value_or(0));
  return SendAndShow(arguments, environment, request, "The host's role is handed on.");
}

// Saves and prints a token that the host has asked for.
template <typename Response>
void HandOut(const Response& response, absl::string_view owner, const Environment& environment) {
  NoteIfUnsaved(environment.saved().Save(response.match().match_id(),
                                         {response.access_token(), response.access_id()}),
                environment);
  environment.output().Print(response,
                             absl::StrCat(owner, "'s new access token: ", response.access_token()));
}

absl::Status Reassign(const Arguments& arguments, Environment& environment) {
  RETURN_IF_ERROR(RequireNameOr("--person", arguments));
  v1::ReassignSeatRequest request;
  request.set_person_id(arguments.Text("--person"));
  ASSIGN_OR_RETURN(const GameClient host, Prepare(arguments, environment, request));
  ASSIGN_OR_RETURN(const auto response, host.Call(request));
  std::string owner = "The seat";
  for (const Named& someone : EveryoneIn(response.match())) {
    if (someone.access_ids == std::vector{response.access_id()}) owner = SafeText(someone.name);
  }
  HandOut(response, owner, environment);
  return absl::OkStatus();
}

absl::Status ReissueHostToken(const Arguments& arguments, Environment& environment) {
  v1::ReissueHostTokenRequest request;
  ASSIGN_OR_RETURN(const GameClient host, Prepare(arguments, environment, request));
  ASSIGN_OR_RETURN(const auto response, host.Call(request));
  HandOut(response, "The host", environment);
  // If `play --resume` would use the token that was just revoked, it is to use the new one.
  const SavedMatches saved = environment.saved();
  LastMatch last = saved.Last().value_or(LastMatch());
  if (last.match_id != response.match().match_id()) return absl::OkStatus();
  std::vector<SavedToken> tokens = saved.TokensOf(last);
  tokens.resize(std::min<size_t>(tokens.size(), 1));
  if (IsShutOut(OpenWithAny(host, last.match_id, tokens).status())) {
    last.access_ids = {response.access_id()};
    NoteIfUnsaved(saved.SetLast(last), environment);
  }
  return absl::OkStatus();
}

Parameter ResetFlag() {
  Parameter reset = {.name = "--reset",
                     .help = "Put a setting back to its default, by its name in the API",
                     .value_name = "FIELD",
                     .repeated = true};
  const google::protobuf::Descriptor& settings = *v1::Settings::descriptor();
  for (int i = 0; i < settings.field_count(); ++i)
    reset.choices.emplace_back(settings.field(i)->name());
  return reset;
}

}  // namespace

std::vector<Command> MatchHostingCommands() {
  const Parameter match = MatchParameter();
  const Parameter request_id = RequestIdFlag();
  const Parameter name = {.name = "NAME", .help = "The player"};
  const Parameter access_id = {
      .name = "--access-id",
      .help = "Instead of NAME, a token's number. `match history` shows a spectator's",
      .type = Type::kInteger,
      .min = 1};
  return {
      {.name = "update",
       .summary = "Change the settings before the start, as the host.",
       .example = "yearworm match update $MATCH --target 5 --reset seed",
       .parameters = WithSettingsFlags({match, ResetFlag(), request_id}),
       .run = Update},
      {.name = "start",
       .summary = "Deal the cards, as the host.",
       .example = "yearworm match start $MATCH",
       .parameters = {match, request_id},
       .run = Start},
      {.name = "reassign",
       .summary = "Issue a new access token for a seat and revoke the old one, as the host.",
       .example = "yearworm match reassign $MATCH Bo\n"
                  "yearworm match reassign $MATCH --person user-42",
       .parameters = {match,
                      name,
                      {.name = "--person",
                       .help = "Instead of NAME, the app's id for the player. Needs its secret key",
                       .value_name = "ID"},
                      request_id},
       .run = Reassign},
      {.name = "lock",
       .summary = "Let nobody else join or watch, as the host.",
       .example = "yearworm match lock $MATCH",
       .parameters = {match, request_id},
       .run = Lock},
      {.name = "unlock",
       .summary = "Let people join and watch again, as the host.",
       .example = "yearworm match unlock $MATCH",
       .parameters = {match, request_id},
       .run = Unlock},
      {.name = "change-code",
       .summary = "Replace the join code, as the host.",
       .details =
           "Everyone in the match sees the new code, so remove or revoke an unwanted guest first.",
       .example = "yearworm match change-code $MATCH",
       .parameters = {match, request_id},
       .run = ChangeCode},
      {.name = "watch-code",
       .summary = "Print the code with which any number of viewers can look on, as the host.",
       .example = "yearworm match watch-code $MATCH",
       .parameters = {match,
                      {.name = "--change",
                       .help = "Make a new one, and shut the old one's viewers out",
                       .type = Type::kSwitch},
                      request_id},
       .run = WatchCode},
      {.name = "revoke",
       .summary = "Shut an access token out of the match and its rematch, as the host.",
       .details =
           "All the seats that the token holds stay in the match, to be reassigned or removed.",
       .example = "yearworm match revoke $MATCH Bo\n"
                  "yearworm match revoke $MATCH --access-id 3",
       .parameters = {match, name, access_id, request_id},
       .run = Revoke},
      {.name = "transfer-host",
       .summary = "Hand the host's role to a player or a spectator.",
       .example = "yearworm match transfer-host $MATCH Bo",
       .parameters = {match, name, access_id, request_id},
       .run = TransferHost},
      {.name = "reissue-host-token",
       .summary = "Replace a host's access token that has leaked or, with the app's key, was lost.",
       .example = "yearworm match reissue-host-token $MATCH",
       .parameters = {match, request_id},
       .run = ReissueHostToken},
  };
}

}  // namespace yearworm::client
