#include "client/cli/match_access.h"

#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/cli/match_finder.h"
#include "client/cli/saved_views.h"
#include "client/text/safe_text.h"

namespace yearworm::client {

namespace v1 = game::v1;

absl::StatusOr<MatchAccess> MatchAccess::ToRead(const Arguments& arguments,
                                                Environment& environment, IfStopped if_stopped) {
  ASSIGN_OR_RETURN(MatchAccess access, Open(arguments, environment, if_stopped));
  if (environment.acts_as_app()) {
    access.TryAppKey();
  } else if (access.tokens_.empty() && !access.app_key_.empty()) {
    // An admin token that is set takes the app key's place.
    access.Use({{.token = environment.AdminToken()}});
  }
  RETURN_IF_ERROR(access.RequireCredential());
  return access;
}

absl::StatusOr<MatchAccess> MatchAccess::ToChange(const Arguments& arguments,
                                                  Environment& environment) {
  ASSIGN_OR_RETURN(MatchAccess access, Open(arguments, environment, IfStopped::kFail));
  if (!access.app_key_.empty() && IsShutOut(access.View().status())) access.TryAppKey();
  RETURN_IF_ERROR(access.RequireCredential());
  return access;
}

absl::StatusOr<MatchAccess> MatchAccess::Open(const Arguments& arguments, Environment& environment,
                                              IfStopped if_stopped) {
  if (!arguments.Has("MATCH") && !arguments.Has("--watch-code")) {
    return UsageError("Say which match, by MATCH or with --watch-code.");
  }
  ASSIGN_OR_RETURN(const GameClient game, environment.Game(if_stopped));
  if (arguments.Has("--watch-code")) {
    const std::string code(absl::StripAsciiWhitespace(arguments.Text("--watch-code")));
    if (!absl::StrContains(code, '.')) {
      return UsageError(
          "That is no watch code. The host gets it from `yearworm match watch-code`.");
    }
    MatchAccess viewer(game, arguments.Text("MATCH", code.substr(0, code.find('.'))));
    viewer.Use({{.token = code}});
    return viewer;
  }
  ASSIGN_OR_RETURN(const std::string match_id,
                   FindMatchId(arguments.Text("MATCH"), arguments, environment, if_stopped));
  MatchAccess access(game, match_id);
  if (arguments.Has("--admin")) {
    access.Use({{.token = environment.AdminToken()}});
  } else if (!environment.token().empty()) {
    access.Use({{.token = environment.token()}});
  } else {
    const SavedMatches saved = environment.saved();
    if (saved.Tokens(match_id).empty()) RETURN_IF_ERROR(FollowRematches(game, saved, match_id));
    access.saved_ = saved.Tokens(match_id);
    access.app_key_ = environment.app_key();
    access.Use(access.saved_);
  }
  return access;
}

void MatchAccess::Use(std::vector<SavedToken> tokens) {
  tokens_ = std::move(tokens);
  if (!tokens_.empty()) client_ = client_.WithToken(tokens_.front().token);
}

void MatchAccess::TryAppKey() {
  if (app_key_.empty()) return;
  if (tokens_.empty() || As(kAppAccessId).GetMatch(match_id_).ok()) {
    Use({{.token = app_key_, .access_id = kAppAccessId}});
  }
}

absl::Status MatchAccess::RequireCredential() const {
  if (!tokens_.empty()) return absl::OkStatus();
  // Only the server can tell whether the match exists.
  absl::Status refusal = client_.GetMatch(match_id_).status();
  if (!refusal.ok() && !absl::IsUnauthenticated(refusal)) return refusal;
  return Refusal(absl::StatusCode::kUnauthenticated, "BAD_TOKEN",
                 absl::StrCat("No access token is saved for a match ", SafeText(match_id_),
                              ": check the id, join the match, or pass --token."));
}

absl::StatusOr<const v1::Match*> MatchAccess::View() {
  if (!view_) {
    ASSIGN_OR_RETURN(OpenedMatch opened, OpenWithAny(client_, match_id_, tokens_));
    client_ = std::move(opened.client);
    view_ = std::move(opened.view);
  }
  return &*view_;
}

absl::StatusOr<const v1::Match*> MatchAccess::ViewWithEveryone() {
  RETURN_IF_ERROR(View().status());
  if (view_->crowd().seats() <= view_->players_size()) return &*view_;
  std::set<int> listed;
  for (const v1::Player& player : view_->players()) listed.insert(player.player_id());
  RETURN_IF_ERROR(client_.ListPlayers(match_id_, [&](const v1::Player& player) {
    if (listed.insert(player.player_id()).second) *view_->add_players() = player;
  }));
  return &*view_;
}

absl::StatusOr<Named> MatchAccess::Find(const std::string& name) {
  ASSIGN_OR_RETURN(const v1::Match* match, ViewWithEveryone());
  constexpr size_t kMostNamesListed = 40;
  if (std::optional<Named> found = FindByName(*match, name)) return *std::move(found);
  std::vector<std::string> names;
  for (const Named& someone : EveryoneIn(*match)) names.push_back(SafeText(someone.name));
  if (names.size() > kMostNamesListed)
    names = {"too many to list here: see `yearworm match players`"};
  return Refusal(absl::StatusCode::kNotFound, "PLAYER_NOT_FOUND",
                 absl::StrCat("Nobody in this match is called \"", SafeText(name), "\"",
                              names.empty() ? "" : ": it has ", absl::StrJoin(names, ", "), "."));
}

GameClient MatchAccess::As(int access_id) const {
  if (access_id == kAppAccessId && !app_key_.empty()) return client_.WithToken(app_key_);
  for (const SavedToken& token : saved_) {
    if (token.access_id == access_id) return client_.WithToken(token.token);
  }
  return client_;
}

absl::StatusOr<int> MatchAccess::HostAccessId() {
  if (tokens_.size() == 1) return tokens_.front().access_id;
  ASSIGN_OR_RETURN(const v1::Match* match, View());
  return match->host_access_id();
}

absl::StatusOr<GameClient> MatchAccess::AsAnyone() {
  if (tokens_.size() > 1) RETURN_IF_ERROR(View().status());
  return client_;
}

}  // namespace yearworm::client
