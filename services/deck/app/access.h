// Who may call what. These gates need only a call's headers, and come before anything else.
#ifndef YEARWORM_SERVICES_DECK_APP_ACCESS_H_
#define YEARWORM_SERVICES_DECK_APP_ACCESS_H_

#include "absl/status/status.h"
#include "services/common/caller.h"

namespace yearworm::deck {

// Each refuses with BAD_TOKEN, ADMIN_ONLY or ADMIN_NEEDS_TLS.

// The admin token, the service token or an app's secret key.
absl::Status MayReadSongs(const Caller& caller);
// The admin token or an app's secret key.
absl::Status MayChange(const Caller& caller);
// The admin token or the service token.
absl::Status MayDeal(const Caller& caller);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_ACCESS_H_
