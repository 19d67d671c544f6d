#include "client/cli/group_access.h"

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/cli/saved_groups.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

// Only the server can tell a secret key from a public one, or from one that it has no use for.
// Trying the name first would not do: a long name would be taken for a secret, and could be
// guessed.
absl::Status CheckSecretKey(const GameClient& app) {
  game::v1::FindMatchesRequest request;
  request.set_page_size(1);
  return app.Call(request).status();
}

absl::Status NoSuchGroup(const std::string& name, const std::map<std::string, std::string>& known) {
  std::string others;
  for (const auto& [other, secret] : known) {
    absl::StrAppend(&others, others.empty() ? " It has \"" : ", \"", SafeText(other), "\"");
  }
  return Refusal(
      absl::StatusCode::kNotFound, kGroupNotFound,
      absl::StrCat("This home has no group \"", SafeText(name), "\".",
                   others.empty() ? " A group begins with its first match" : others, "."));
}

}  // namespace

absl::StatusOr<GroupAccess> OpenGroup(const std::string& name, IfNew if_new, const GameClient& game,
                                      const Environment& environment) {
  if (name.empty()) return UsageError("A group's name cannot be empty.");
  absl::Status key_refusal;
  const GameClient app = game.WithToken(environment.app_key());
  if (!environment.app_key().empty()) {
    key_refusal = CheckSecretKey(app);
    if (key_refusal.ok()) return GroupAccess{app, name};
    if (!HasReason(key_refusal, REASON_BAD_APP_KEY)) return key_refusal;
  }
  const SavedGroups saved(environment.home());
  if (if_new == IfNew::kAdd) {
    ASSIGN_OR_RETURN(std::string secret, saved.FindOrAdd(name));
    return GroupAccess{app, std::move(secret)};
  }
  const std::map<std::string, std::string> secrets = saved.Secrets();
  if (secrets.contains(name)) return GroupAccess{app, secrets.at(name)};
  return key_refusal.ok() ? NoSuchGroup(name, secrets) : key_refusal;
}

}  // namespace yearworm::client
