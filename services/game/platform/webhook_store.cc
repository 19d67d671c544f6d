#include "services/game/platform/webhook_store.h"

#include <curl/curl.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "api/timestamp.h"
#include "services/common/log.h"
#include "services/game/postgres/event_statements.h"

namespace yearworm::game {
namespace {

constexpr size_t kMaxUrlBytes = 2000;

// What is waiting becomes due, since the receiver may just have been mended.
constexpr char kStoreWebhook[] = R"(
  WITH hurried AS (
    UPDATE game.events SET next_try = now() WHERE event_id = ANY (ARRAY(
      SELECT event_id FROM game.events WHERE app = $1 AND next_try > now() AND failures > 0
      LIMIT 50000 FOR UPDATE SKIP LOCKED)))
  INSERT INTO game.webhooks (app, url, secret) VALUES ($1, $2, $3)
  ON CONFLICT (app) DO UPDATE
    SET url = $2, secret = CASE WHEN $4 THEN $3 ELSE webhooks.secret END
  RETURNING secret)";

constexpr char kDropDeliveries[] = R"(
  UPDATE game.events SET next_try = NULL WHERE event_id = ANY (ARRAY(
    SELECT event_id FROM game.events WHERE app = $1 AND next_try IS NOT NULL
    LIMIT 10000 FOR UPDATE SKIP LOCKED))
  RETURNING 1)";

constexpr char kSelectWebhooks[] = R"(
  SELECT app, url, (extract(epoch FROM failing_since) * 1e6)::bigint, last_failure, given_up,
    (SELECT count(*) FROM (
      SELECT FROM game.events WHERE app = webhooks.app AND next_try IS NOT NULL
      UNION ALL SELECT FROM game.events WHERE app = webhooks.app AND position IS NULL LIMIT 10000) few)
  FROM game.webhooks)";

constexpr char kFindNewEvents[] = R"(
  SELECT app, counts.* FROM (SELECT count(*), count(failing_since) FROM game.webhooks) counts
  LEFT JOIN (SELECT DISTINCT app FROM game.events WHERE position IS NULL) waiting ON true)";

// A suspended app's events wait.
constexpr char kClaim[] = R"(
  WITH due AS MATERIALIZED (
    SELECT event_id, url, secret
    FROM game.webhooks LEFT JOIN unnest($1::text[], $2::int[]) AS under_way (app, count) USING (app),
      LATERAL (SELECT event_id FROM game.events WHERE app = webhooks.app AND next_try <= now()
               ORDER BY next_try, position LIMIT greatest($3 - coalesce(count, 0), 0)
               FOR UPDATE SKIP LOCKED) oldest
    WHERE NOT EXISTS (SELECT FROM apps.apps WHERE name = webhooks.app AND suspended)
  ), claimed AS (
    UPDATE game.events SET next_try = now() + $4::interval FROM due WHERE events.event_id = due.event_id
    RETURNING position, events.event_id, event, app, url, secret)
  SELECT * FROM claimed ORDER BY position)";

// For one app. A webhook stops failing when a try succeeds and no failed event is left.
constexpr char kRecordTries[] = R"(
  WITH tried AS (
    UPDATE game.events SET failures = failures + (failure <> '')::int,
      next_try = CASE WHEN failure <> '' AND commit_time > now() - interval '1 day'
        THEN now() + least(2 ^ least(failures, 12), 3600) * interval '1 second' END
    FROM unnest($2::bigint[], $3::text[]) AS tries (id, failure)
    WHERE event_id = id AND (next_try IS NULL) IS FALSE
    RETURNING failure, failure <> '' AND next_try IS NULL AS lost
  ), all_tries AS (
    SELECT max(failure) AS failure, count(*) FILTER (WHERE lost) AS lost FROM tried)
  UPDATE game.webhooks SET last_failure = failure, given_up = given_up + lost,
    failing_since = CASE WHEN failure <> '' THEN coalesce(failing_since, now()) END
  FROM all_tries
  WHERE app = $1 AND CASE WHEN failure = '' AND failing_since IS NOT NULL THEN NOT EXISTS (
    SELECT FROM game.events
    WHERE app = $1 AND next_try IS NOT NULL AND failures > 0 AND event_id <> ALL ($2))
    ELSE failure <> '' END
  RETURNING failure, failing_since = now())";

bool IsWebAddress(const std::string& url) {
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  return (absl::StartsWith(url, "http://") || absl::StartsWith(url, "https://")) &&
         url.size() <= kMaxUrlBytes && std::ranges::all_of(url, absl::ascii_isgraph) &&
         curl_url_set(parsed.get(), CURLUPART_URL, url.c_str(), 0) == CURLUE_OK;
}

}  // namespace

absl::StatusOr<std::string> StoreWebhook(Connection& connection,
                                         const v1::SetWebhookRequest& request,
                                         const std::string& new_secret) {
  const std::string& app = request.app();
  if (request.url().empty()) {
    RETURN_IF_ERROR(connection.Query("DELETE FROM game.webhooks WHERE app = $1", {app}).status());
    for (;;) {
      ASSIGN_OR_RETURN(const Rows dropped, connection.Query(kDropDeliveries, {app}));
      if (dropped.empty()) return "";
    }
  }
  if (!IsWebAddress(request.url())) {
    return Refusal(REASON_BAD_APP,
                   "A webhook's address is like https://example.com/events: in ASCII, without "
                   "spaces, and at most 2,000 bytes long.");
  }
  // So that a first webhook gets none of the earlier events.
  RETURN_IF_ERROR(NumberEvents(connection, app));
  ASSIGN_OR_RETURN(const Rows stored,
                   connection.Query(kStoreWebhook, {app, request.url(), BytesParameter(new_secret),
                                                    request.new_secret() ? "true" : "false"}));
  return stored.Bytes(0, 0);
}

absl::StatusOr<std::map<std::string, v1::Webhook>> SelectWebhooks(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kSelectWebhooks));
  std::map<std::string, v1::Webhook> webhooks;
  for (int row = 0; row < rows.size(); ++row) {
    v1::Webhook& webhook = webhooks[std::string(rows.Text(row, 0))];
    webhook.set_url(std::string(rows.Text(row, 1)));
    if (!rows.IsNull(row, 2)) {
      *webhook.mutable_failing_since() = ToProto(absl::FromUnixMicros(rows.Int(row, 2)));
    }
    webhook.set_last_failure(std::string(rows.Text(row, 3)));
    webhook.set_given_up(rows.Int(row, 4));
    webhook.set_waiting(rows.Int(row, 5));
  }
  return webhooks;
}

absl::StatusOr<WebhookCounts> QueueNewEvents(Connection& connection) {
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kFindNewEvents));
  for (int row = 0; row < rows.size() && !rows.IsNull(row, 0); ++row) {
    RETURN_IF_ERROR(NumberEvents(connection, std::string(rows.Text(row, 0))));
  }
  return WebhookCounts{static_cast<int>(rows.Int(0, 1)), static_cast<int>(rows.Int(0, 2))};
}

absl::StatusOr<std::vector<Delivery>> ClaimDeliveries(Connection& connection, int most,
                                                      const std::map<std::string, int>& under_way) {
  ArrayParameter apps(kSqlText), counts(kSqlInt);
  for (const auto& [app, count] : under_way) {
    apps.Add(app);
    counts.Add(count);
  }
  ASSIGN_OR_RETURN(const Rows rows,
                   connection.Query(kClaim, {apps.Finish(), counts.Finish(), absl::StrCat(most),
                                             IntervalParameter(kDeliveryTimeLimit * 1.5)}));
  ASSIGN_OR_RETURN(std::vector<v1::AppEvent> events, EventsIn(connection, rows));
  std::vector<Delivery> deliveries(rows.size());
  for (int row = 0; row < rows.size(); ++row) {
    deliveries[row] = {std::string(rows.Text(row, 3)), rows.Int(row, 1),
                       std::string(rows.Text(row, 4)), rows.Bytes(row, 5), std::move(events[row])};
  }
  return deliveries;
}

absl::Status RecordTries(Connection& connection, const std::vector<Delivery>& tried) {
  std::map<std::string, std::pair<std::vector<int64_t>, std::vector<std::string>>> by_app;
  for (const Delivery& delivery : tried) {
    by_app[delivery.app].first.push_back(delivery.event_id);
    by_app[delivery.app].second.push_back(delivery.failure);
  }
  for (const auto& [app, tries] : by_app) {
    ASSIGN_OR_RETURN(const Rows changed,
                     connection.Query(kRecordTries, {app, ArrayOf(kSqlBigint, tries.first),
                                                     ArrayOf(kSqlText, tries.second)}));
    if (changed.empty()) continue;
    if (changed.IsNull(0, 1)) {
      LogInfo("a webhook works again", {{"app", app}});
    } else if (changed.Bool(0, 1)) {
      LogWarning("a webhook is failing", {{"app", app}, {"cause", changed.Text(0, 0)}});
    }
  }
  return absl::OkStatus();
}

}  // namespace yearworm::game
