// The secrets by which a server knows its operator, the other service, and each app.
#ifndef YEARWORM_SERVICES_COMMON_CREDENTIALS_H_
#define YEARWORM_SERVICES_COMMON_CREDENTIALS_H_

#include <string>

#include "absl/status/status.h"
#include "services/common/apps.h"
#include "services/common/caller.h"

namespace yearworm {

absl::Status AppSuspended();

// An empty token is one that is not configured, and opens nothing.
struct Credentials {
  // Sets the caller's `role` and `key` by their secret. From outside, the admin and service tokens
  // count as wrong ones. Refuses the key of a suspended app, and one that was revoked.
  absl::Status Authenticate(Caller& caller) const;

  std::string admin_token;
  std::string service_token;
  Apps apps;
  // Until the stored apps have been read, no key can be judged.
  bool awaits_stored_apps = false;
  // Whether the admin token counts though it came from another computer.
  bool remote_admin = false;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_CREDENTIALS_H_
