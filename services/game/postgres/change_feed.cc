#include "services/game/postgres/change_feed.h"

#include <random>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"

namespace yearworm::game {
namespace {

using std::chrono::steady_clock;

// A payload is the sender's id, then " MATCH:VERSION" for each change. A greeting has none. A
// signal of presence has a letter and an access id for VERSION, as in "g3", which release 1 passes
// over.
constexpr char kChannel[] = "yearworm_game";
// PostgreSQL allows 7,999 bytes.
constexpr size_t kFullPayloadBytes = 7900;
constexpr size_t kMaxUnsentChanges = 50'000;
constexpr auto kGreetingInterval = std::chrono::seconds(1);
constexpr auto kAloneAfter = std::chrono::seconds(3);
constexpr absl::Duration kListenSlice = absl::Milliseconds(100);

void Notify(Connection& connection, const std::string& payload) {
  connection.Query("SELECT pg_notify($1, $2)", {kChannel, payload}).IgnoreError();
}

void ParseChanges(absl::string_view text, std::vector<Change>& changes) {
  for (const absl::string_view word : absl::StrSplit(text, ' ', absl::SkipEmpty())) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(word, ':');
    const absl::string_view news = parts.second;
    int number = 0;
    if (absl::SimpleAtoi(news, &number)) {
      changes.push_back({parts.first, number});
    } else if (!news.empty() && absl::SimpleAtoi(news.substr(1), &number)) {
      const PresenceSignal signal{static_cast<PresenceSignal::Kind>(news.front()), number};
      changes.push_back({.match_id = parts.first, .presence = signal});
    }
  }
}

}  // namespace

ChangeFeed::ChangeFeed(const DatabaseOptions& database, const DatabaseOptions& listening,
                       std::function<void(std::vector<Change>)> on_changes)
    : replica_id_(absl::StrCat(std::random_device()(), "-", std::random_device()())),
      on_changes_(std::move(on_changes)),
      sender_(database, kMaxUnsentChanges,
              [this](Connection& connection, const auto& changes) { Send(connection, changes); }),
      listener_([this, listening] { Listen(listening); }) {}

ChangeFeed::~ChangeFeed() {
  stopping_ = true;
  listener_.join();
}

void ChangeFeed::Announce(std::vector<Change> changes) {
  if (changes.empty() || alone_ || unsent_changes_ >= kMaxUnsentChanges) return;
  unsent_changes_ += changes.size();
  sender_.Add(std::move(changes));
}

// On a connection of its own, because a transaction that notifies holds a lock on the whole cluster
// through its commit, and the writers' commits wait for the disk.
void ChangeFeed::Send(Connection& connection, const std::vector<Change>& changes) {
  std::string payload = replica_id_;
  for (const Change& change : changes) {
    if (payload.size() > kFullPayloadBytes) {
      Notify(connection, payload);
      payload = replica_id_;
    }
    absl::StrAppend(&payload, " ", change.match_id, ":");
    if (change.presence) payload += change.presence->kind;
    absl::StrAppend(&payload, change.presence ? change.presence->access_id : change.version);
  }
  Notify(connection, payload);
  unsent_changes_ -= changes.size();
}

void ChangeFeed::Listen(const DatabaseOptions& listening) {
  Connection connection(listening);
  steady_clock::time_point last_company = steady_clock::now();
  steady_clock::time_point last_greeting;
  while (!stopping_) {
    if (steady_clock::now() - last_greeting > kGreetingInterval) {
      last_greeting = steady_clock::now();
      Notify(connection, replica_id_);
    }
    const auto payloads = connection.AwaitNotifications(kChannel, kListenSlice);
    std::vector<Change> changes;
    // A replica that cannot hear has to assume that it has company.
    bool company = !payloads.ok();
    if (payloads.ok()) {
      for (const absl::string_view payload : *payloads) {
        const absl::string_view sender = payload.substr(0, payload.find(' '));
        if (sender == replica_id_) continue;
        company = true;
        ParseChanges(payload.substr(sender.size()), changes);
      }
    } else {
      absl::SleepFor(kListenSlice);
    }
    if (company) last_company = steady_clock::now();
    alone_ = steady_clock::now() - last_company > kAloneAfter;
    if (!changes.empty()) on_changes_(std::move(changes));
  }
}

}  // namespace yearworm::game
