#include "services/game/postgres/change_feed.h"

#include <algorithm>
#include <map>
#include <random>

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/time/clock.h"
#include "services/common/uptime.h"
#include "services/game/postgres/log_statements.h"

namespace yearworm::game {
namespace {

// A payload is the sender's id, and then " MATCH:NEWS" for each Word. A greeting has none. NEWS is
// one of Word's own kinds; or a version alone; or a signal of presence, as a letter and an access
// id, such as "g3", and for viewers their number after a full stop.
constexpr char kCommonChannel[] = "yearworm_game";
// PostgreSQL allows 7,999 bytes.
constexpr size_t kMaxPayloadBytes = 7900;
constexpr size_t kMaxUnsentBytes = 8 << 20;
constexpr size_t kMaxWordsAtOnce = 10'000;
constexpr absl::Duration kGreetingInterval = absl::Seconds(1);
constexpr absl::Duration kListenSlice = absl::Milliseconds(100);
// Each statement that notifies wakes PostgreSQL's process for every replica, whatever its channels.
// So after one, a replica rests this long for each replica that is running. However many they are,
// they then send at most 500 such statements a second between them.
constexpr absl::Duration kRestPerReplica = absl::Milliseconds(2);
constexpr absl::Duration kLongestRest = absl::Milliseconds(100);

constexpr char kNotify[] =
    "SELECT count(pg_notify(channel, payload)) "
    "FROM unnest($1::text[], $2::text[]) AS news (channel, payload)";

std::string ChannelOf(const std::string& replica) {
  return replica.empty() ? kCommonChannel : absl::StrCat(kCommonChannel, "_", replica);
}

size_t BytesOf(const std::vector<Word>& words) {
  size_t bytes = 0;
  for (const Word& word : words) bytes += word.match_id.size() + word.news.size();
  return bytes;
}

}  // namespace

ChangeFeed::ChangeFeed(Scheduler& scheduler, const DatabaseOptions& database,
                       const DatabaseOptions& listening, GameMetrics& metrics)
    : replica_id_(absl::StrCat("r", std::random_device()(), "_", std::random_device()())),
      metrics_(metrics),
      scheduler_(scheduler),
      sender_(database, /*threads=*/1, /*max_waiting_jobs=*/1),
      listener_([this, listening] { KeepListening(listening); }) {}

ChangeFeed::~ChangeFeed() {
  stopping_ = true;
  listener_.join();
}

void ChangeFeed::SetSecret(absl::string_view secret) {
  const std::lock_guard lock(mutex_);
  seal_.emplace(secret, kRowFormat);
}

void ChangeFeed::SetInterest(const std::string& match_id, Interest interest) {
  const std::lock_guard lock(mutex_);
  if (std::optional<Word> word = subscribers_.SetInterest(match_id, interest)) Say({*word});
}

void ChangeFeed::AnnounceRows(const std::vector<const Append*>& appends) {
  std::vector<Word> words;
  const std::lock_guard lock(mutex_);
  for (const Append* append : appends) {
    const std::string& match_id = append->after.match_id;
    const int version = append->last_row().version;
    std::string news;
    for (std::string& replica : subscribers_.NoteCommit(match_id, version)) {
      if (news.empty()) {
        // Several rows have to be read.
        const bool carried = seal_ && append->later_rows.empty();
        news = absl::StrCat(version) + Word::kRowMark + (carried ? seal_->Seal(*append) : "");
      }
      words.push_back({std::move(replica), match_id, news});
    }
  }
  Say(std::move(words));
}

void ChangeFeed::AnnounceToAll(const Change& change) {
  const std::optional<PresenceSignal>& signal = change.presence;
  Say({{"", change.match_id,
        signal ? std::string(1, signal->kind) + absl::StrCat(signal->access_id) +
                     (signal->viewers > 0 ? absl::StrCat(".", signal->viewers) : "")
               : absl::StrCat(change.version)}});
}

void ChangeFeed::Say(std::vector<Word> words) {
  if (words.empty() || alone_ || unsent_bytes_ >= kMaxUnsentBytes) return;
  unsent_bytes_ += BytesOf(words);
  const std::lock_guard lock(unsent_mutex_);
  std::ranges::move(words, std::back_inserter(unsent_));
  // If a job is waiting already, it will take these too.
  sender_.Submit({}, std::bind_front(&ChangeFeed::SendUnsent, this)).IgnoreError();
}

void ChangeFeed::SendUnsent(Connection& connection) {
  for (std::unique_lock lock(unsent_mutex_); !unsent_.empty(); lock.lock()) {
    const auto end = unsent_.begin() + std::min(unsent_.size(), kMaxWordsAtOnce);
    const std::vector<Word> words(std::make_move_iterator(unsent_.begin()),
                                  std::make_move_iterator(end));
    unsent_.erase(unsent_.begin(), end);
    lock.unlock();
    Send(connection, words);
  }
}

// On a connection of its own, because a transaction that notifies holds a lock on the whole cluster
// through its commit, and the writers' commits wait for the disk.
void ChangeFeed::Send(Connection& connection, const std::vector<Word>& words) {
  std::map<std::string, std::vector<std::string>> by_replica;
  for (const Word& word : words) {
    const std::string text = absl::StrCat(" ", word.match_id, ":", word.news);
    std::vector<std::string>& parts = by_replica[word.replica];
    if (parts.empty() || parts.back().size() + text.size() > kMaxPayloadBytes) {
      parts.push_back(replica_id_);
    }
    parts.back() += text;
  }
  ArrayParameter channels(kSqlText), payloads(kSqlText);
  for (const auto& [replica, parts] : by_replica) {
    for (const std::string& part : parts) {
      channels.Add(ChannelOf(replica));
      payloads.Add(part);
    }
  }
  connection.Query(kNotify, {channels.Finish(), payloads.Finish()}).IgnoreError();
  unsent_bytes_ -= BytesOf(words);
  if (!stopping_) absl::SleepFor(std::min(kRestPerReplica * (other_replicas_ + 1), kLongestRest));
}

void ChangeFeed::KeepListening(const DatabaseOptions& listening) {
  Connection connection(listening);
  const std::vector<std::string> channels = {kCommonChannel, ChannelOf(replica_id_)};
  absl::Duration last_deaf = Uptime();
  absl::Duration last_greeting = -absl::InfiniteDuration();
  while (!stopping_) {
    if (Uptime() - last_greeting > kGreetingInterval) {
      last_greeting = Uptime();
      connection.Query("SELECT pg_notify($1, $2)", {kCommonChannel, replica_id_}).IgnoreError();
    }
    const auto payloads = connection.AwaitNotifications(channels, kListenSlice);
    const absl::Duration now = Uptime();
    if (!payloads.ok()) {
      // A replica that cannot hear has to assume that it has company.
      last_deaf = now;
      alone_ = false;
      absl::SleepFor(kListenSlice);
      continue;
    }
    Hear(*payloads, now);
    alone_ = other_replicas_ == 0 && now - last_deaf > Subscribers::kLongestSilence;
  }
}

void ChangeFeed::Hear(const std::vector<std::string>& payloads, absl::Duration now) {
  std::vector<Change> changes;
  std::vector<Word> answers;
  for (const absl::string_view payload : payloads) {
    const std::string sender(payload.substr(0, payload.find(' ')));
    if (sender == replica_id_) continue;
    alone_ = false;
    const std::lock_guard lock(mutex_);
    subscribers_.NoteAlive(sender, now);
    for (const absl::string_view text :
         absl::StrSplit(payload.substr(sender.size()), ' ', absl::SkipEmpty())) {
      std::pair<std::string, std::string> parts = absl::StrSplit(text, ':');
      const Word word{sender, std::move(parts.first), std::move(parts.second)};
      if (std::optional<Word> answer = subscribers_.Hear(word)) answers.push_back(*answer);
      if (std::optional<Change> change = ChangeIn(word)) changes.push_back(*std::move(change));
    }
  }
  Say(std::move(answers));
  if (!changes.empty()) {
    scheduler_.Post([this, changes = std::move(changes)] {
      for (const Change& change : changes) {
        if (on_change_) on_change_(change);
      }
    });
  }

  const std::lock_guard lock(mutex_);
  other_replicas_ = subscribers_.CountOthers(now);
}

std::optional<Change> ChangeFeed::ChangeIn(const Word& word) const {
  const std::pair<absl::string_view, absl::string_view> parts =
      absl::StrSplit(word.news, absl::MaxSplits(Word::kRowMark, 1));
  const auto [head, sealed] = parts;
  Change change{.match_id = word.match_id};
  if (absl::SimpleAtoi(head, &change.version)) {
    metrics_.rows_heard.Increment();
    if (seal_ && !sealed.empty()) change.next = seal_->Open(word.match_id, change.version, sealed);
    return change;
  }
  if (head.empty()) return std::nullopt;
  const std::pair<absl::string_view, absl::string_view> numbers =
      absl::StrSplit(head.substr(1), '.');
  PresenceSignal& signal =
      change.presence.emplace(PresenceSignal{static_cast<PresenceSignal::Kind>(head.front())});
  if (!absl::SimpleAtoi(numbers.first, &signal.access_id)) return std::nullopt;
  if (!absl::SimpleAtoi(numbers.second, &signal.viewers)) signal.viewers = 0;
  return change;
}

}  // namespace yearworm::game
