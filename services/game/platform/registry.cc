#include "services/game/platform/registry.h"

#include <sodium.h>

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/common/app_store.h"
#include "services/common/log.h"
#include "services/game/platform/usage.h"
#include "services/game/platform/webhook_store.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxAppNameBytes = 64;
constexpr size_t kKeyIdLength = 13;
constexpr int kMaxKeysOfApp = 100;

// In the changes, $1 is the app. Quotas go as five numbers, of which -1 is unset.
constexpr char kCreateApp[] = R"(
  WITH made AS (
    INSERT INTO apps.apps (name, creates_per_minute, max_live_matches, max_decks, max_songs, max_megabytes)
    SELECT $1, nullif(quotas[1], -1), nullif(quotas[2], -1), nullif(quotas[3], -1),
      nullif(quotas[4], -1), nullif(quotas[5], -1)
    FROM (SELECT $2::int[] AS quotas) given RETURNING name)
  INSERT INTO apps.keys SELECT hash, name, key_id, is_public
  FROM made, (VALUES ($3::bytea, $4, false), ($5, $6, true)) AS issued (hash, key_id, is_public)
  RETURNING 1)";

// An empty list leaves the quotas as they are, and an empty $3 the suspension.
constexpr char kUpdateApp[] = R"(
  UPDATE apps.apps SET suspended = coalesce(nullif($3, '')::boolean, suspended),
    creates_per_minute = nullif(coalesce(quotas[1], creates_per_minute), -1),
    max_live_matches = nullif(coalesce(quotas[2], max_live_matches), -1),
    max_decks = nullif(coalesce(quotas[3], max_decks), -1),
    max_songs = nullif(coalesce(quotas[4], max_songs), -1),
    max_megabytes = nullif(coalesce(quotas[5], max_megabytes), -1)
  FROM (SELECT $2::int[] AS quotas) given WHERE name = $1 AND delete_time IS NULL RETURNING 1)";

// The webhook goes at once, so that nothing more is sent.
constexpr char kMarkDeleted[] = R"(
  WITH unhooked AS (DELETE FROM game.webhooks WHERE app = $1)
  UPDATE apps.apps SET delete_time = coalesce(delete_time, now()) WHERE name = $1 RETURNING 1)";

constexpr char kIssueKey[] = R"(
  INSERT INTO apps.keys SELECT $2, name, $3, $4 FROM apps.apps WHERE name = $1 AND delete_time IS NULL
  RETURNING 1)";

constexpr char kListApps[] = R"(
  SELECT name, suspended, delete_time IS NOT NULL, coalesce(matches, 0), coalesce(standings, 0),
    creates_per_minute, max_live_matches, max_decks, max_songs, max_megabytes, )" YEARWORM_VOUCH R"(
  FROM apps.apps
  LEFT JOIN (SELECT app, count(*) AS matches FROM game.matches WHERE app > '' GROUP BY app) played
    ON played.app = name
  LEFT JOIN (SELECT app, count(*) AS standings FROM game.standings WHERE app > '' GROUP BY app) ranked
    ON ranked.app = name
  ORDER BY name)";

constexpr char kListKeys[] = R"(
  SELECT app, key_id, is_public, (extract(epoch FROM create_time) * 1e6)::bigint
  FROM apps.keys ORDER BY create_time, is_public)";

absl::Status AppNotFound() {
  return Refusal(REASON_APP_NOT_FOUND,
                 "No app has that name, or it is being deleted. `yearworm app list` shows them.");
}

// PostgreSQL takes no such text, so nothing has that name.
bool HasNul(absl::string_view text) { return absl::StrContains(text, '\0'); }

std::string RandomSecret(size_t bytes) {
  std::string secret(bytes, '\0');
  randombytes_buf(secret.data(), bytes);
  return secret;
}

std::string NewKey(bool is_public) {
  return absl::StrCat(is_public ? kPublicKeyPrefix : kSecretKeyPrefix,
                      absl::BytesToHexString(RandomSecret(24)));
}

// The fields of Quotas are numbered in the order of their columns.
absl::StatusOr<Parameter> QuotasParameter(const v1::Quotas& quotas) {
  const auto& reflection = *v1::Quotas::GetReflection();
  std::vector<int> limits;
  for (int i = 0; i < v1::Quotas::descriptor()->field_count(); ++i) {
    const auto* field = v1::Quotas::descriptor()->field(i);
    const int limit = reflection.GetInt32(quotas, field);
    if (limit < 0) return Refusal(REASON_BAD_APP, "A quota cannot be negative.");
    limits.push_back(reflection.HasField(quotas, field) ? limit : -1);
  }
  return ArrayOf(kSqlInt, limits);
}

void ReadQuotas(const Rows& rows, int row, int first_column, v1::Quotas& quotas) {
  for (int i = 0; i < v1::Quotas::descriptor()->field_count(); ++i) {
    if (rows.IsNull(row, first_column + i)) continue;
    v1::Quotas::GetReflection()->SetInt32(&quotas, v1::Quotas::descriptor()->field(i),
                                          static_cast<int>(rows.Int(row, first_column + i)));
  }
}

}  // namespace

absl::Status Registry::CheckExists(const std::string& app) {
  if (HasNul(app)) return AppNotFound();
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection_.Query("SELECT 1 FROM apps.apps WHERE name = $1 AND delete_time IS NULL", {app}));
  return rows.empty() ? AppNotFound() : absl::OkStatus();
}

absl::Status Registry::Change(absl::string_view what, const std::string& app, const char* sql,
                              std::vector<Parameter> parameters) {
  if (HasNul(app)) return AppNotFound();
  parameters.insert(parameters.begin(), app);
  ASSIGN_OR_RETURN(const Rows rows, connection_.Query(sql, parameters));
  if (rows.empty()) return AppNotFound();
  LogInfo(what, {{"app", app}});
  absl::SleepFor(kAppsPollInterval * 1.5);
  return absl::OkStatus();
}

bool Registry::IsInEnvironment(absl::string_view app) const {
  return std::ranges::count(environment_, app, &EnvironmentKey::name) > 0;
}

absl::StatusOr<v1::CreateAppResponse> Registry::Answer(const v1::CreateAppRequest& request) {
  const std::string& app = request.app();
  if (app.empty() || app.size() > kMaxAppNameBytes || absl::StripAsciiWhitespace(app) != app ||
      std::ranges::any_of(app,
                          [](char c) { return c == ',' || c == ':' || absl::ascii_iscntrl(c); })) {
    return Refusal(
        REASON_BAD_APP,
        "An app's name has 1 to 64 bytes, with no comma, colon or control character, and "
        "no space at either end.");
  }
  ASSIGN_OR_RETURN(const Parameter quotas, QuotasParameter(request.quotas()));
  v1::CreateAppResponse response;
  response.set_secret_key(NewKey(/*is_public=*/false));
  response.set_public_key(NewKey(/*is_public=*/true));
  std::vector<Parameter> parameters = {quotas};
  for (const std::string& key : {response.secret_key(), response.public_key()}) {
    parameters.push_back(BytesParameter(HashAppKey(key)));
    parameters.emplace_back(key.substr(0, kKeyIdLength));
  }
  const absl::Status made = Change("app created", app, kCreateApp, parameters);
  if (absl::IsAlreadyExists(made)) {
    return Refusal(REASON_APP_EXISTS,
                   "There is an app of that name. Issue it a new key, or delete it first.");
  }
  RETURN_IF_ERROR(made);
  return response;
}

absl::StatusOr<v1::ListAppsResponse> Registry::Answer(const v1::ListAppsRequest& /*request*/) {
  ASSIGN_OR_RETURN(const Rows apps, connection_.Query(kListApps));
  ASSIGN_OR_RETURN(const Rows keys, connection_.Query(kListKeys));
  ASSIGN_OR_RETURN(const auto webhooks, SelectWebhooks(connection_));
  v1::ListAppsResponse response;
  std::map<absl::string_view, v1::AppSummary*> by_name;
  for (int row = 0; row < apps.size(); ++row) {
    v1::AppSummary& app = *(by_name[apps.Text(row, 0)] = response.add_apps());
    app.set_name(std::string(apps.Text(row, 0)));
    app.set_suspended(apps.Bool(row, 1));
    app.set_deleting(apps.Bool(row, 2));
    app.set_matches(apps.Int(row, 3));
    app.set_standings(apps.Int(row, 4));
    ReadQuotas(apps, row, 5, *app.mutable_quotas());
    app.set_has_key_in_environment(IsInEnvironment(app.name()));
    app.set_has_key(app.has_key_in_environment());
    if (webhooks.contains(app.name())) *app.mutable_webhook() = webhooks.at(app.name());
  }
  for (int row = 0; row < keys.size(); ++row) {
    v1::AppSummary* app = by_name[keys.Text(row, 0)];
    if (app == nullptr) continue;
    app->set_has_key(true);
    v1::KeySummary& key = *app->add_keys();
    key.set_key_id(std::string(keys.Text(row, 1)));
    key.set_is_public(keys.Bool(row, 2));
    *key.mutable_create_time() = ToProto(absl::FromUnixMicros(keys.Int(row, 3)));
  }
  return response;
}

absl::StatusOr<v1::UpdateAppResponse> Registry::Answer(const v1::UpdateAppRequest& request) {
  Parameter quotas = ArrayParameter(kSqlInt).Finish();
  if (request.has_quotas()) {
    ASSIGN_OR_RETURN(quotas, QuotasParameter(request.quotas()));
  }
  const char* suspended = !request.has_suspended() ? "" : request.suspended() ? "true" : "false";
  RETURN_IF_ERROR(Change("app changed", request.app(), kUpdateApp, {quotas, suspended}));
  return v1::UpdateAppResponse();
}

absl::StatusOr<v1::DeleteAppResponse> Registry::Answer(const v1::DeleteAppRequest& request) {
  if (IsInEnvironment(request.app())) {
    return Refusal(
        REASON_APP_HAS_KEY,
        "That app has a key in the environment. Remove it there, and restart the services.");
  }
  RETURN_IF_ERROR(Change("deleting an app", request.app(), kMarkDeleted, {}));
  return v1::DeleteAppResponse();
}

absl::StatusOr<v1::IssueKeyResponse> Registry::Answer(const v1::IssueKeyRequest& request) {
  RETURN_IF_ERROR(CheckExists(request.app()));
  ASSIGN_OR_RETURN(
      const Rows held,
      connection_.Query("SELECT count(*) FROM apps.keys WHERE app = $1", {request.app()}));
  if (held.Int(0, 0) >= kMaxKeysOfApp) {
    return Refusal(REASON_BAD_APP, "An app has at most 100 keys. Revoke one first.");
  }
  v1::IssueKeyResponse response;
  response.set_key(NewKey(request.is_public()));
  response.set_key_id(response.key().substr(0, kKeyIdLength));
  RETURN_IF_ERROR(Change("key issued", request.app(), kIssueKey,
                         {BytesParameter(HashAppKey(response.key())), response.key_id(),
                          request.is_public() ? "true" : "false"}));
  return response;
}

absl::StatusOr<v1::RevokeKeyResponse> Registry::Answer(const v1::RevokeKeyRequest& request) {
  RETURN_IF_ERROR(CheckExists(request.app()));
  // A whole key, such as one that has leaked, names itself too.
  const std::string id = request.key_id().substr(0, kKeyIdLength);
  const absl::Status revoked =
      Change("key revoked", request.app(),
             "DELETE FROM apps.keys WHERE app = $1 AND convert_to(key_id, 'UTF8') = $2 RETURNING 1",
             {BytesParameter(id)});
  if (revoked == AppNotFound()) {
    return Refusal(REASON_KEY_NOT_FOUND,
                   "The app has no stored key with that id. `yearworm app list` shows its keys.");
  }
  RETURN_IF_ERROR(revoked);
  return v1::RevokeKeyResponse();
}

absl::StatusOr<v1::SetWebhookResponse> Registry::Answer(const v1::SetWebhookRequest& request) {
  RETURN_IF_ERROR(CheckExists(request.app()));
  ASSIGN_OR_RETURN(const std::string secret, StoreWebhook(connection_, request, RandomSecret(32)));
  LogInfo("webhook changed", {{"app", request.app()}});
  v1::SetWebhookResponse response;
  if (!secret.empty()) response.set_signing_secret("whsec_" + absl::Base64Escape(secret));
  return response;
}

absl::StatusOr<v1::GetAppUsageResponse> Registry::Answer(const v1::GetAppUsageRequest& request) {
  RETURN_IF_ERROR(CheckExists(request.app()));
  ASSIGN_OR_RETURN(
      v1::GetUsageResponse usage,
      SelectUsage(connection_, request.app(), request.first_day(), request.last_day()));
  v1::GetAppUsageResponse response;
  response.mutable_days()->Swap(usage.mutable_days());
  return response;
}

}  // namespace yearworm::game
