#include "services/deck/app/access.h"

#include "api/refusal.h"
#include "services/common/server_refusals.h"

namespace yearworm::deck {
namespace {

absl::Status BadToken(absl::string_view message) { return Refusal(REASON_BAD_TOKEN, message); }

absl::Status AdminOnly(absl::string_view message) { return Refusal(REASON_ADMIN_ONLY, message); }

absl::StatusOr<const AppKey*> AuthorizeApp(const AppKey& key, Access access) {
  if (access == Access::kAnyone) return &key;
  if (key.is_public) {
    return AdminOnly(
        "A public key can only list and describe decks, since anyone can copy it from a web page. "
        "Use the app's secret key, from a server.");
  }
  if (access == Access::kDeal) {
    return AdminOnly(
        "Only the game service deals songs and finds previews. Create a match to play a deck.");
  }
  return &key;
}

}  // namespace

bool IsOperator(const Origin& origin, const Credentials& credentials) {
  return !origin.from_outside && origin.caller.HasSecret(credentials.admin_token) &&
         (origin.caller.is_local || credentials.plaintext_admin);
}

absl::StatusOr<const AppKey*> Authorize(const Origin& origin, Access access,
                                        const Credentials& credentials) {
  const Caller& caller = origin.caller;
  if (IsOperator(origin, credentials)) return nullptr;
  if (!origin.from_outside && caller.HasSecret(credentials.service_token)) {
    if (access != Access::kChange) return nullptr;
    return AdminOnly("This needs the admin token; the service token only reads.");
  }
  if (const AppKey* key = FindAppKey(credentials.app_keys, caller)) {
    return AuthorizeApp(*key, access);
  }
  if (access == Access::kAnyone) return nullptr;
  if (!origin.from_outside && caller.HasSecret(credentials.admin_token)) return AdminNeedsTls();
  if (origin.from_outside) {
    return BadToken(
        "This needs an app's secret key (YEARWORM_APP_KEY), which is missing or wrong. The admin "
        "token works only on the deck service's own address, and not through the public proxy.");
  }
  return BadToken(access == Access::kDeal
                      ? "This needs the deck service's admin token (YEARWORM_ADMIN_TOKEN) or its "
                        "service token, which is missing or wrong."
                      : "This needs the deck service's admin token (YEARWORM_ADMIN_TOKEN) or an "
                        "app's secret key (YEARWORM_APP_KEY), which is missing or wrong.");
}

}  // namespace yearworm::deck
