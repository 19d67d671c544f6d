// Carries news between replicas, by PostgreSQL's NOTIFY. Any of it may be lost, and the log is
// always right.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_CHANGE_FEED_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_CHANGE_FEED_H_

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "services/common/database.h"
#include "services/common/server/scheduler.h"
#include "services/common/worker_pool.h"
#include "services/game/match/game_metrics.h"
#include "services/game/match/replica_news.h"
#include "services/game/postgres/row_seal.h"
#include "services/game/postgres/subscribers.h"

namespace yearworm::game {

// Thread-safe. A row goes only to the replicas that watch its match, each on a channel of its own.
// So where a match's players share a replica, its moves cost no notification at all.
//
// Replicas greet each other once a second, and one that is alone says nothing else.
class ChangeFeed final : public ReplicaNews {
 public:
  // `listening` must be a direct connection. The listener hears on `scheduler`.
  ChangeFeed(Scheduler& scheduler, const DatabaseOptions& database,
             const DatabaseOptions& listening, GameMetrics& metrics);
  ~ChangeFeed() override;

  // Until it has the replicas' common secret, the feed tells of rows without carrying them.
  void SetSecret(absl::string_view secret);
  void Listen(std::function<void(const Change&)> listener) override {
    on_change_ = std::move(listener);
  }
  void SetInterest(const std::string& match_id, Interest interest) override;
  void Announce(const std::string& match_id, PresenceSignal signal) override {
    AnnounceToAll({.match_id = match_id, .presence = signal});
  }
  // For rows that are durable.
  void AnnounceRows(const std::vector<const Append*>& appends);
  // For what is rare: a signal of presence, or an erasure.
  void AnnounceToAll(const Change& change);

 private:
  void Say(std::vector<Word> words);
  void SendUnsent(Connection& connection);
  void Send(Connection& connection, const std::vector<Word>& words);
  void KeepListening(const DatabaseOptions& listening);
  void Hear(const std::vector<std::string>& payloads, absl::Duration now);
  std::optional<Change> ChangeIn(const Word& word) const;

  const std::string replica_id_;
  GameMetrics& metrics_;
  Scheduler& scheduler_;
  // For the scheduler's thread.
  std::function<void(const Change&)> on_change_;

  std::mutex mutex_;
  // These two are guarded by `mutex_`.
  Subscribers subscribers_;
  std::optional<RowSeal> seal_;

  std::atomic<bool> alone_ = false;
  std::atomic<int> other_replicas_ = 0;
  std::atomic<bool> stopping_ = false;
  std::atomic<size_t> unsent_bytes_ = 0;
  // Words gather here while a statement is under way.
  std::mutex unsent_mutex_;
  std::deque<Word> unsent_;
  WorkerPool sender_;
  std::thread listener_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_CHANGE_FEED_H_
