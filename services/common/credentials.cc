#include "services/common/credentials.h"

#include "absl/strings/match.h"
#include "api/refusal.h"
#include "services/common/server_refusals.h"

namespace yearworm {

absl::Status AppSuspended() {
  return Refusal(REASON_APP_SUSPENDED, "This app is suspended. Ask the server's operator.");
}

absl::Status Credentials::Authenticate(Caller& caller) const {
  using enum Caller::Role;
  caller.role = kOther;
  caller.key = apps.FindKey(caller.secret);
  const bool looks_stored = absl::StartsWith(caller.secret, kSecretKeyPrefix) ||
                            absl::StartsWith(caller.secret, kPublicKeyPrefix);
  if (awaits_stored_apps && (caller.key != nullptr || looks_stored)) {
    caller.key = nullptr;
    return DatabaseUnavailable();
  }
  if (caller.key != nullptr && caller.key->app.suspended) {
    caller.key = nullptr;
    return AppSuspended();
  }
  if (!caller.from_outside) {
    if (caller.HasSecret(admin_token)) {
      caller.role = caller.is_local || remote_admin ? kOperator : kOperatorWithoutTls;
    }
    if (caller.role != kOperator && caller.HasSecret(service_token)) caller.role = kService;
  }
  // Where no key is needed, its app would otherwise go on as a stranger, and not know.
  if (caller.key == nullptr && caller.role == kOther && looks_stored) {
    return Refusal(REASON_BAD_APP_KEY,
                   "This app key was revoked, or is not this server's. Ask its operator for one.");
  }
  return absl::OkStatus();
}

}  // namespace yearworm
