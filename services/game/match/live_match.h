// One replica's copy of one match: a cache of its log, its waiting commands and its watchers.
#ifndef YEARWORM_SERVICES_GAME_MATCH_LIVE_MATCH_H_
#define YEARWORM_SERVICES_GAME_MATCH_LIVE_MATCH_H_

#include <list>
#include <memory>
#include <optional>
#include <string>

#include "services/game/match/call_places.h"
#include "services/game/match/card_supply.h"
#include "services/game/match/checkpoints.h"
#include "services/game/match/history.h"
#include "services/game/match/match_context.h"
#include "services/game/match/match_request.h"
#include "services/game/match/presence.h"
#include "services/game/match/watchers.h"

namespace yearworm::game {

// Owned by a shared_ptr. The copy may be behind the database at any moment: a new one is simply at
// version 0. So a command is decided on the copy, and the log refuses its row if the copy was
// behind. Any other answer, a refusal or a read, waits until the copy has been checked.
class LiveMatch : public std::enable_shared_from_this<LiveMatch> {
 public:
  LiveMatch(MatchContext& context, std::string match_id);

  // Requests are answered in order of arrival, with one database operation in flight.
  void Enqueue(MatchRequest request);

  // A hint that the log has reached `version`. `next`, which may be null, is that version's row.
  void NoteVersion(int version, const NextRow* next);
  // The sweep has found that the log is ahead, and nobody had said so.
  void NoteMissedChange();
  // Stops hearing of other replicas' rows, if nobody has watched for a while.
  void LoseInterestIfQuiet();

  absl::Status Subscribe(const std::shared_ptr<Watcher>& watcher, int access_id);
  void Unsubscribe(const Watcher& watcher);
  void EndWatchers(const absl::Status& why) { watchers_.EndAll(why); }
  EncodedUpdate Snapshot() const { return {state_, position_.fingerprint, context_.Now()}; }

  // Who is connected: streams on this replica, and what other replicas say of theirs.
  void NoteStreamOpened(int access_id);
  void NoteStreamClosed(int access_id);
  void NotePresence(const PresenceSignal& signal);
  const std::vector<int>& away_access_ids() const { return presence_.away(); }

  // On whose account the requester uses shared pools. Each player has one of their own, a match's
  // spectators share one, and anyone else goes by their network address.
  const std::string& OwnerOf(const Requester& requester) const;

  History& history();
  const rules::State& state() const { return state_; }
  const stored::Ownership& ownership() const { return rules::OwnershipOf(state_); }
  const Position& position() const { return position_; }
  bool watched() const { return !watchers_.empty(); }
  bool in_use() const;
  // Whether the copy is one that the watchers know, and not one that is being loaded anew.
  bool settled() const { return position_.version > 0 && !reloading_; }
  size_t EstimateBytes() const;
  // Both are uptimes. The second is when the database last confirmed the copy.
  absl::Duration last_use() const { return last_use_; }
  absl::Duration last_check() const { return last_check_; }

  // Stops the match for good as it leaves the cache. Those who still wait or watch get `why`.
  void Retire(const absl::Status& why);
  // The same without a word to anyone, once the scheduler has stopped.
  void Abandon();

 private:
  struct Job {
    MatchRequest request;
    CallPlaces::Place place;
    // Counts the requests in order of arrival.
    uint64_t number = 0;
    int conflicts = 0;
    int deals = 0;
  };

  // Works through the jobs until one has to wait.
  void Advance();
  // Each of these returns whether the next step may follow at once.
  bool Step();
  bool Run(Job& job, CommandRequest& request);
  bool Run(Job& job, ReadRequest& request);
  template <typename Request, typename Answer>
  bool AnswerOnceChecked(Job& job, const Answer& answer);

  void RunTimeOut();
  absl::StatusOr<int> Authenticate(const Requester& requester, bool creating) const;
  absl::StatusOr<stored::Outcome> Decide(rules::Command& command);
  void FetchCards();
  void Deal(const stored::HeardSongs* heard);
  void KeepSongsAt(absl::Time time);
  void Commit(stored::Outcome outcome, CommandRequest* request);
  void OnCommit(const absl::Status& status, const Append& append, bool for_job);
  void CatchUp();
  void OnNewRows(const absl::StatusOr<Page>& page);
  void SkipToCheckpoint();
  void StartOver();
  void Confirm();
  void ApplyRow(const Row& row);
  void Publish(const Row& row);
  void SetInterest(Interest interest);
  void ScheduleWakeUp();
  void SettlePresence();
  Job TakeJob();
  void FailJobs(const absl::Status& why);

  MatchContext& context_;
  Position position_;
  rules::State state_;
  Receipts receipts_;
  CardSupply supply_;
  CallPlaces places_;
  std::list<Job> jobs_;
  Watchers watchers_;
  Presence presence_;
  std::optional<Scheduler::Timer> presence_timer_;
  // Null until someone asks for the past.
  std::shared_ptr<History> history_;

  uint64_t jobs_arrived_ = 0;
  // The jobs that had arrived when the operation in flight began.
  uint64_t jobs_being_checked_ = 0;
  // The jobs up to this number may be answered from the copy.
  uint64_t jobs_checked_ = 0;
  int rumoured_version_ = 0;
  Interest interest_ = Interest::kNone;
  // An operation is in flight, or a task has been posted, that will call Advance().
  bool busy_ = false;
  bool advancing_ = false;
  // The last read filled its page, so the log may have more.
  bool loading_ = false;
  // The copy was dropped, and watchers get a snapshot once it is loaded again. It stays set through
  // failed reads, since only the whole new copy tells an erasure from a lost history.
  bool reloading_ = false;
  // How many players the dropped copy knew to be erased.
  int erased_before_reload_ = 0;
  bool retired_ = false;

  // The time of the current step, so that no deadline passes between its check and the decision.
  absl::Time now_;
  std::optional<Scheduler::Timer> timer_;
  // Keeps the timer from trying again at once after a failure.
  absl::Time no_retry_before_ = absl::InfinitePast();
  absl::Duration last_use_;
  absl::Duration last_check_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_LIVE_MATCH_H_
