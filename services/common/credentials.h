// The secrets by which a server knows its operator, the other service, and each app: a product that
// owns decks, matches and groups.
#ifndef YEARWORM_SERVICES_COMMON_CREDENTIALS_H_
#define YEARWORM_SERVICES_COMMON_CREDENTIALS_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/caller.h"

namespace yearworm {

struct AppKey {
  // The app's. It may have several keys.
  std::string name;
  std::string key;
  // 0 is no limit, for both.
  int creates_per_minute = 0;
  int max_live_matches = 0;
  // A public key may sit in a web page. It only creates matches and lists decks.
  bool is_public = false;
};

// `secret_keys` is NAME:KEY[:CREATES_PER_MINUTE[:LIVE_MATCHES]], and `public_keys` is NAME:KEY for
// an app that has a secret key. Entries are separated by commas or lines. The secret keys come
// first in the result. An error never quotes the text.
absl::StatusOr<std::vector<AppKey>> ParseAppKeys(absl::string_view secret_keys,
                                                 absl::string_view public_keys = {});

// An empty token is one that is not configured, and opens nothing.
struct Credentials {
  // Sets the caller's `role` and `key` by their secret. From outside, the admin and service tokens
  // count as wrong ones. The key points into this object.
  void Authenticate(Caller& caller) const;

  std::string admin_token;
  std::string service_token;
  std::vector<AppKey> app_keys;
  // Whether the admin token counts though it came from another computer.
  bool remote_admin = false;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_CREDENTIALS_H_
