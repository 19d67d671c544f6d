// The apps that a server knows. An app is a product that has keys, and owns decks, matches and
// groups. Its keys come from the environment, from the database, or from both.
#ifndef YEARWORM_SERVICES_COMMON_APPS_H_
#define YEARWORM_SERVICES_COMMON_APPS_H_

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/status/statusor.h"
#include "absl/strings/string_view.h"

namespace yearworm {

// How a stored key begins. The rest is random.
inline constexpr absl::string_view kSecretKeyPrefix = "ywsk_";
inline constexpr absl::string_view kPublicKeyPrefix = "ywpk_";

// v1::Quotas says what they mean.
struct AppLimits {
  std::optional<int> creates_per_minute;
  std::optional<int> max_live_matches;
  std::optional<int> max_decks;
  std::optional<int> max_songs;
  std::optional<int> max_megabytes;
};

struct App {
  AppLimits limits;
  // Also while it is being deleted.
  bool suspended = false;
  bool has_key = false;
};

// What a key opens.
struct AppKey {
  // The app's. It may have several keys.
  std::string name;
  // A public key may sit in a web page. It only creates matches and lists decks.
  bool is_public = false;
  App app;
};

struct EnvironmentKey {
  std::string name;
  std::string key;
  // 0 is no limit, for both.
  int creates_per_minute = 0;
  int max_live_matches = 0;
  bool is_public = false;
};

// `secret_keys` is NAME:KEY[:CREATES_PER_MINUTE[:LIVE_MATCHES]], and `public_keys` is NAME:KEY for
// an app that has a secret key. Entries are separated by commas or lines. The secret keys come
// first in the result. An error never quotes the text.
absl::StatusOr<std::vector<EnvironmentKey>> ParseAppKeys(absl::string_view secret_keys,
                                                         absl::string_view public_keys = {});

// What the database holds.
struct StoredApps {
  std::map<std::string, App> apps;
  // By HashAppKey(). Their `app` is not filled in.
  std::map<std::string, AppKey> keys;
  // Whether there has ever been a key, stored or in a game replica's environment.
  bool has_had_keys = false;
};

std::string HashAppKey(absl::string_view key);

// All apps at one moment. A stored limit replaces the environment's.
class Apps {
 public:
  Apps() = default;
  explicit Apps(const std::vector<EnvironmentKey>& environment, StoredApps stored = {});

  // Both give null if there is none.
  std::shared_ptr<const AppKey> FindKey(absl::string_view secret) const;
  const App* Find(const std::string& name) const;

  bool has_keys() const { return !keys_by_hash_.empty(); }
  bool has_environment_keys() const { return has_environment_keys_; }
  bool has_had_keys() const { return has_had_keys_; }

 private:
  std::map<std::string, App> apps_;
  absl::flat_hash_map<std::string, std::shared_ptr<const AppKey>> keys_by_hash_;
  bool has_environment_keys_ = false;
  bool has_had_keys_ = false;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_APPS_H_
