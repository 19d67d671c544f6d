#include "services/deck/app/access.h"

#include "api/refusal.h"
#include "services/common/server_refusals.h"

namespace yearworm::deck {
namespace {

using Role = Caller::Role;

// For a caller who has neither a token that opens the call nor an app's secret key.
absl::Status Stranger(const Caller& caller, absl::string_view needs) {
  if (caller.key != nullptr) {
    return Refusal(
        REASON_ADMIN_ONLY,
        "A public key can only list and describe decks, since anyone can copy it from a web page. "
        "Use the app's secret key, from a server.");
  }
  if (caller.role == Role::kOperatorWithoutTls) return AdminNeedsTls();
  if (caller.from_outside) {
    return Refusal(
        REASON_BAD_TOKEN,
        "This needs an app's secret key (YEARWORM_APP_KEY), which is missing or wrong. The admin "
        "token works only on the deck service's own address, and not through the public proxy.");
  }
  return Refusal(
      REASON_BAD_TOKEN,
      absl::StrCat("This needs the deck service's admin token (YEARWORM_ADMIN_TOKEN) or ", needs,
                   ", which is missing or wrong."));
}

}  // namespace

absl::Status MayReadSongs(const Caller& caller) {
  return caller.role == Role::kService ? absl::OkStatus() : MayChange(caller);
}

absl::Status MayChange(const Caller& caller) {
  if (caller.role == Role::kOperator || caller.app() != nullptr) return absl::OkStatus();
  if (caller.role != Role::kService)
    return Stranger(caller, "an app's secret key (YEARWORM_APP_KEY)");
  return Refusal(REASON_ADMIN_ONLY, "This needs the admin token; the service token only reads.");
}

absl::Status MayDeal(const Caller& caller) {
  if (caller.role == Role::kOperator || caller.role == Role::kService) return absl::OkStatus();
  if (caller.app() == nullptr) return Stranger(caller, "its service token");
  return Refusal(
      REASON_ADMIN_ONLY,
      "Only the game service deals songs and finds previews. Create a match to play a deck.");
}

}  // namespace yearworm::deck
