// One replica's copy of one match: a cache of its log, its waiting commands and its watchers.
#ifndef YEARWORM_SERVICES_GAME_LIVE_LIVE_MATCH_H_
#define YEARWORM_SERVICES_GAME_LIVE_LIVE_MATCH_H_

#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "services/game/dealer.h"
#include "services/game/live/card_supply.h"
#include "services/game/live/database_clock.h"
#include "services/game/live/publication.h"
#include "services/game/live/store.h"

namespace yearworm::game {

class LiveMatch;

// Who asks.
struct Caller {
  // Needs no access token: an operator, someone with the join code, or the server itself.
  bool trusted = false;
  std::string token_hash;
};

// A command that is in the log.
struct Accepted {
  int version = 0;
  // The row and the state that it led to, valid during the callback. Both are null for a retry of a
  // command that was committed earlier.
  const Row* row = nullptr;
  const rules::State* state = nullptr;
};

struct CommandRequest {
  Caller caller;
  rules::Command command;
  Receipt receipt;
  // Set if the command creates the match: the app to list it under.
  std::optional<std::string> creating_app;
  // Refuses a command that the rules would accept, though not a retry of a committed one.
  absl::Status veto;
  // Runs exactly once. What `command` borrows must live until then.
  std::function<void(const absl::StatusOr<Accepted>&)> done;
};

struct Reading {
  LiveMatch* match;
  // 0 for a trusted caller.
  int access_id;
};

struct ReadRequest {
  Caller caller;
  // Runs exactly once. The match then has every row that was committed before the request came.
  std::function<void(const absl::StatusOr<Reading>&)> done;
};

class Watcher {
 public:
  virtual ~Watcher() = default;
  // Every committed version in order, or a snapshot where the history has been replaced.
  virtual void OnUpdate(Publication& update) = 0;
  // No more updates will come. The watcher is unsubscribed already.
  virtual void OnEnd(const absl::Status& why) = 0;
};

// What all the matches of a replica share.
struct MatchContext {
  EventLoop& loop;
  Store& store;
  Dealer& dealer;
  GameMetrics& metrics;
  DatabaseClock clock;
  // The requests that wait in all matches.
  int pending = 0;
};

// For the event loop only. The copy may be behind the database at any moment: a new one is simply
// at version 0. So a command is decided on the copy and left to the log's key to confirm, and any
// other answer waits until the copy has been checked.
class LiveMatch : public std::enable_shared_from_this<LiveMatch> {
 public:
  using Request = std::variant<CommandRequest, ReadRequest>;

  LiveMatch(MatchContext& context, std::string match_id);

  // Requests are answered in order of arrival, with one database operation in flight.
  void Enqueue(Request request);

  // A hint that the log has reached `version`.
  void NoteVersion(int version);

  // `watcher` must stay valid until it unsubscribes or is ended.
  absl::Status Subscribe(Watcher& watcher);
  void Unsubscribe(Watcher& watcher);
  void EndWatchers(const absl::Status& why);
  Publication Snapshot() const { return {state_, position_.fingerprint, context_.clock.Now()}; }

  const rules::State& state() const { return state_; }
  const Position& position() const { return position_; }
  bool watched() const { return !watchers_.empty(); }
  bool in_use() const { return watched() || busy_ || !jobs_.empty(); }
  EventLoop::Instant last_use() const { return last_use_; }
  // When the database last confirmed the copy.
  EventLoop::Instant last_check() const { return last_check_; }

  // Stops the match's timer, before it leaves the cache.
  void Retire();

 private:
  struct Job {
    Request request;
    // Counts the requests in order of arrival.
    uint64_t number = 0;
    int conflicts = 0;
    int deals = 0;
  };
  struct FirstOutcome {
    uint64_t digest;
    int version;
  };

  void Advance();
  // Each returns whether the next step may follow at once.
  bool Step();
  bool Run(Job& job, CommandRequest& request);
  bool Run(Job& job, ReadRequest& request);
  template <typename Answer>
  bool AnswerOnceChecked(Job& job, const Answer& answer);

  void RunTimeOut();
  absl::StatusOr<int> Authenticate(const Caller& caller, bool creating) const;
  absl::StatusOr<stored::Outcome> Decide(rules::Command& command);
  void FetchCards();
  void Commit(stored::Outcome outcome, CommandRequest* request);
  void OnCommit(const absl::Status& status, const Append& append, bool for_job);
  void CatchUp();
  void OnTail(const absl::StatusOr<Tail>& tail);
  void Confirm();
  void ApplyRow(const Row& row);
  void Publish(const Row& row);
  void Publish(Publication& update);
  void ScheduleTimeOut();
  Job TakeJob();
  void FailJobs(const absl::Status& why);

  MatchContext& context_;
  Position position_;
  rules::State state_;
  absl::flat_hash_map<uint64_t, FirstOutcome> receipts_;
  CardSupply supply_;
  std::list<Job> jobs_;
  std::vector<Watcher*> watchers_;

  uint64_t jobs_arrived_ = 0;
  // The jobs that had arrived when the operation in flight began.
  uint64_t jobs_being_checked_ = 0;
  // The jobs up to this number may be answered from the copy.
  uint64_t jobs_checked_ = 0;
  int rumoured_version_ = 0;
  bool busy_ = false;
  bool advancing_ = false;
  // The copy was dropped, and watchers get a snapshot once it is loaded again.
  bool reloading_ = false;
  bool retired_ = false;

  // The time of the current step, so that no deadline passes between its check and the decision.
  absl::Time now_;
  std::optional<EventLoop::Timer> timer_;
  absl::Time timer_due_;
  // Keeps the timer from trying again at once after a failure.
  absl::Time no_time_out_before_ = absl::InfinitePast();
  EventLoop::Instant last_use_;
  EventLoop::Instant last_check_;
};

absl::Status MatchNotFound();

// Answers `request` with `refusal`.
void Refuse(LiveMatch::Request& request, const absl::Status& refusal);

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_LIVE_LIVE_MATCH_H_
