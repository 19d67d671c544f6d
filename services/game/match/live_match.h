// One match on one replica. It answers the requests for the match in order, and runs its clocks.
#ifndef YEARWORM_SERVICES_GAME_MATCH_LIVE_MATCH_H_
#define YEARWORM_SERVICES_GAME_MATCH_LIVE_MATCH_H_

#include <algorithm>
#include <list>
#include <memory>
#include <optional>
#include <string>

#include "services/game/match/call_places.h"
#include "services/game/match/card_supply.h"
#include "services/game/match/connections.h"
#include "services/game/match/history.h"
#include "services/game/match/log_follower.h"
#include "services/game/match/lookahead.h"
#include "services/game/match/match_context.h"
#include "services/game/match/match_copy.h"
#include "services/game/match/match_request.h"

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

  Connections& connections() { return connections_; }
  const Connections& connections() const { return connections_; }
  History& history();
  const rules::State& state() const { return copy_.state; }
  const stored::Ownership& ownership() const { return copy_.ownership(); }
  const Position& position() const { return copy_.position; }
  const std::string& MemberOf(const Requester& requester) const {
    return copy_.MemberOf(requester);
  }
  EncodedUpdate Snapshot() const { return {state(), position().fingerprint, context_.Now()}; }

  bool in_use() const;
  // Whether the copy is one that the watchers know, and not one that is being loaded anew.
  bool settled() const { return position().version > 0 && !follower_.reloading(); }
  size_t EstimateBytes() const {
    return sizeof(LiveMatch) + copy_.EstimateBytes() + lookahead_.EstimateBytes();
  }
  // Both are uptimes. The second is when the database last confirmed the copy.
  absl::Duration last_use() const { return std::max(last_request_, connections_.last_departure()); }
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
  absl::StatusOr<stored::Outcome> Decide(rules::Command& command);
  // The account of the request in hand. What a match does by itself is on an account of its own.
  const std::string& Payer() const;
  void FetchCards(const std::string& payer);
  void Commit(stored::Outcome outcome, CommandRequest* request);
  // Adds the rows of other jobs that can share the commit, and moves those jobs up behind the
  // first.
  void GatherJobs(Append& append);
  // Applies and publishes a committed row. With `for_job`, it answers the first job.
  void TakeCommitted(const Row& row, bool for_job);
  void OnCommit(const absl::Status& status, const Append& append, bool for_job);
  void CatchUp();
  void Confirm();
  absl::Time NoRetryBefore() const;
  void ScheduleWakeUp();
  Job TakeJob();
  void FailJobs(const absl::Status& why);

  MatchContext& context_;
  MatchCopy copy_;
  CardSupply supply_{context_, copy_};
  Connections connections_{context_, copy_, *this};
  LogFollower follower_{context_, copy_, supply_, connections_};
  Lookahead lookahead_;
  CallPlaces places_;
  std::list<Job> jobs_;
  // Null until someone asks for the past.
  std::shared_ptr<History> history_;

  uint64_t jobs_arrived_ = 0;
  // The jobs that had arrived when the operation in flight began.
  uint64_t jobs_being_checked_ = 0;
  // The jobs up to this number may be answered from the copy.
  uint64_t jobs_checked_ = 0;
  int rumoured_version_ = 0;
  // An operation is in flight, or a task has been posted, that will call Advance().
  bool busy_ = false;
  bool advancing_ = false;
  bool retired_ = false;

  // The time of the current step, so that no deadline passes between its check and the decision.
  absl::Time now_;
  std::optional<Scheduler::Timer> timer_;
  // When the database last failed the match, and at which version.
  absl::Time failed_at_ = absl::InfinitePast();
  int failed_version_ = 0;
  absl::Duration last_request_;
  absl::Duration last_check_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_LIVE_MATCH_H_
