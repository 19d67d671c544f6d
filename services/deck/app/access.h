// Who may call what. This needs only a call's headers, and comes before anything else.
#ifndef YEARWORM_SERVICES_DECK_APP_ACCESS_H_
#define YEARWORM_SERVICES_DECK_APP_ACCESS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/app_keys.h"
#include "services/deck/app/origin.h"

namespace yearworm::deck {

// What a call does, and so who may make it.
enum class Access {
  kAnyone,
  // The admin token, the service token or an app's secret key.
  kReadSongs,
  // The admin token or an app's secret key.
  kChange,
  // The admin token or the service token.
  kDeal,
};

// An empty token is one that is not configured, and opens nothing.
struct Credentials {
  std::string admin_token;
  std::string service_token;
  std::vector<AppKey> app_keys;
  // Whether the admin token counts though it came over the network without TLS.
  bool plaintext_admin = false;
};

bool IsOperator(const Origin& origin, const Credentials& credentials);

// Gives the caller's key if they are an app, and otherwise null. Refuses with BAD_TOKEN or
// ADMIN_ONLY. From outside, the admin and service tokens count as wrong ones.
absl::StatusOr<const AppKey*> Authorize(const Origin& origin, Access access,
                                        const Credentials& credentials);

}  // namespace yearworm::deck

#endif  // YEARWORM_SERVICES_DECK_APP_ACCESS_H_
