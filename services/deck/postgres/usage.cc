#include "services/deck/postgres/usage.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

std::vector<Parameter> Parameters(const std::string& app, const Usage& usage) {
  return {app, absl::StrCat(usage.decks), absl::StrCat(usage.revisions), absl::StrCat(usage.songs),
          absl::StrCat(usage.bytes)};
}

Usage UsageIn(const Rows& rows) {
  if (rows.empty()) return {};
  return {rows.Int(0, 0), rows.Int(0, 1), rows.Int(0, 2), rows.Int(0, 3)};
}

// Not RESOURCE_EXHAUSTED, which clients take for a passing overload, and send again.
absl::Status Exceeded(int limit, absl::string_view what, absl::string_view remedy,
                      absl::string_view flag) {
  return Refusal(REASON_DECK_QUOTA_EXCEEDED,
                 absl::StrCat("This app may store at most {limit} {unit}. ", remedy,
                              ", or ask the server's operator to raise --", flag, "."),
                 {{"limit", limit}, {"unit", what}});
}

// An app that is past a limit, since that was lowered, may still do what does not add to it.
absl::Status CheckQuota(const Quota& quota, const Usage& added, const Usage& total) {
  constexpr char kPurge[] =
      "Those that were replaced or deleted count until no match needs them. Purge a deck "
      "(`yearworm deck delete DECK --purge`)";
  if (added.decks > 0 && total.decks > quota.decks) {
    return Exceeded(quota.decks, "decks", "Delete one", "app-max-decks");
  }
  if (added.songs > 0 && total.songs > quota.songs) {
    return Exceeded(quota.songs, "songs", kPurge, "app-max-songs");
  }
  if (added.bytes > 0 && total.bytes > int64_t{quota.megabytes} << 20) {
    return Exceeded(quota.megabytes, "MiB of songs and clips", kPurge, "app-max-megabytes");
  }
  if (added.revisions > 0 && total.revisions > quota.revisions) {
    return Exceeded(quota.revisions, "revisions of decks, and each change makes one", kPurge,
                    "app-max-revisions");
  }
  return absl::OkStatus();
}

}  // namespace

Usage& Usage::operator+=(const Usage& other) {
  decks += other.decks;
  revisions += other.revisions;
  songs += other.songs;
  bytes += other.bytes;
  return *this;
}

absl::Status CheckRoom(Connection& connection, const Owner& owner, const Usage& added) {
  if (owner.app.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query("SELECT decks, revisions, songs, bytes FROM deck.app_usage WHERE app = $1",
                       {owner.app}));
  Usage total = UsageIn(rows);
  total += added;
  return CheckQuota(owner.quota, added, total);
}

absl::Status Charge(Connection& connection, const Owner& owner, const Usage& added) {
  if (owner.app.empty()) return absl::OkStatus();
  constexpr char kCharge[] = R"(
    INSERT INTO deck.app_usage AS used VALUES ($1, $2, $3, $4, $5)
    ON CONFLICT (app) DO UPDATE SET (decks, revisions, songs, bytes) =
      (used.decks + $2, used.revisions + $3, used.songs + $4, used.bytes + $5)
    RETURNING decks, revisions, songs, bytes)";
  ASSIGN_OR_RETURN(const Rows rows, connection.Query(kCharge, Parameters(owner.app, added)));
  return CheckQuota(owner.quota, added, UsageIn(rows));
}

absl::Status Refund(Connection& connection, const std::string& app, const Usage& freed) {
  if (app.empty()) return absl::OkStatus();
  constexpr char kRefund[] = R"(
    UPDATE deck.app_usage
    SET (decks, revisions, songs, bytes) = (decks - $2, revisions - $3, songs - $4, bytes - $5)
    WHERE app = $1)";
  return connection.Query(kRefund, Parameters(app, freed)).status();
}

}  // namespace yearworm::deck
