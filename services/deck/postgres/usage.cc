#include "services/deck/postgres/usage.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"

namespace yearworm::deck {
namespace {

// Not RESOURCE_EXHAUSTED, which clients take for a passing overload, and send again.
absl::Status Exceeded(int limit, absl::string_view what, absl::string_view remedy,
                      absl::string_view flag) {
  return Refusal(
      REASON_DECK_QUOTA_EXCEEDED,
      absl::StrCat("This app may store at most {limit} {unit}. ", remedy,
                   ", or ask the server's operator to raise its quota, or --", flag, "."),
      {{"limit", limit}, {"unit", what}});
}

}  // namespace

Usage RoomFor(const Quota& quota, const Usage& added) {
  // An app that is past a limit, since that was lowered, may still do what does not add to it.
  const auto room = [](int64_t limit, int64_t more) { return more > 0 ? limit - more : INT64_MAX; };
  return {room(quota.decks, added.decks), room(quota.revisions, added.revisions),
          room(quota.songs, added.songs), room(int64_t{quota.megabytes} << 20, added.bytes)};
}

absl::Status CheckQuota(const Quota& quota, const Usage& used, const Usage& added) {
  const Usage room = RoomFor(quota, added);
  constexpr char kPurge[] =
      "Those that were replaced or deleted count until no match needs them. Purge a deck "
      "(`yearworm deck delete DECK --purge`)";
  if (used.decks > room.decks) {
    return Exceeded(quota.decks, "decks", "Delete one", "app-max-decks");
  }
  if (used.songs > room.songs) {
    return Exceeded(quota.songs, "songs", kPurge, "app-max-songs");
  }
  if (used.bytes > room.bytes) {
    return Exceeded(quota.megabytes, "MiB of songs and clips", kPurge, "app-max-megabytes");
  }
  if (used.revisions > room.revisions) {
    return Exceeded(quota.revisions, "revisions of decks, and each change makes one", kPurge,
                    "app-max-revisions");
  }
  return absl::OkStatus();
}

absl::Status CheckRoom(Connection& connection, const Owner& owner, const Usage& added) {
  if (owner.app.empty()) return absl::OkStatus();
  ASSIGN_OR_RETURN(
      const Rows rows,
      connection.Query("SELECT decks, revisions, songs, bytes FROM deck.app_usage WHERE app = $1",
                       {owner.app}));
  if (rows.empty()) return CheckQuota(owner.quota, {}, added);
  return CheckQuota(owner.quota, {rows.Int(0, 0), rows.Int(0, 1), rows.Int(0, 2), rows.Int(0, 3)},
                    added);
}

}  // namespace yearworm::deck
