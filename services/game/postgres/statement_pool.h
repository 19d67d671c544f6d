// Threads on which the game's blocking statements run, for callers on the scheduler.
#ifndef YEARWORM_SERVICES_GAME_POSTGRES_STATEMENT_POOL_H_
#define YEARWORM_SERVICES_GAME_POSTGRES_STATEMENT_POOL_H_

#include <memory>
#include <string>
#include <utility>

#include "services/common/batcher.h"
#include "services/common/server/scheduler.h"
#include "services/common/worker_pool.h"
#include "services/game/match/match_log.h"

namespace yearworm::game {

// Destroy it once the scheduler has stopped.
class StatementPool {
 public:
  StatementPool(Scheduler& scheduler, const DatabaseOptions& database, int threads,
                size_t max_waiting = 4096)
      : scheduler_(scheduler), workers_(database, threads, max_waiting) {}

  // Runs `statement(Connection&, arguments...)` in the owner's turn, and then `done` on the
  // scheduler.
  template <typename Result, typename Statement, typename... Arguments>
  void Run(const std::string& owner, Done<Result> done, Statement statement,
           Arguments... arguments) {
    Submit({owner}, std::move(done), std::move(statement), std::move(arguments)...);
  }

  // A Batcher whose batches each go to one `statement(Connection&, questions)`.
  template <typename Question, typename Answer, typename Statement>
  Batcher<Question, Answer> Batching(const std::string& name, const BatchLimits& limits,
                                     Statement statement) {
    return {
        scheduler_, limits,
        [=, this](std::vector<Question> questions, typename Batcher<Question, Answer>::Sent sent) {
          Submit({.owner = name, .may_use_all_threads = true}, std::move(sent), statement,
                 std::move(questions));
        }};
  }

 private:
  template <typename Result, typename Statement, typename... Arguments>
  void Submit(const WorkerPool::Sender& sender, Done<Result> done, Statement statement,
              Arguments... arguments) {
    // What `done` holds must be released on the scheduler's thread, so it is moved out when it
    // runs.
    const auto finish = [&scheduler = scheduler_, held = std::make_shared<Done<Result>>(std::move(
                                                      done))](absl::StatusOr<Result> result) {
      scheduler.Post([done = std::exchange(*held, nullptr), result = std::move(result)]() mutable {
        done(std::move(result));
      });
    };
    const absl::Status queued = workers_.Submit(
        sender, [finish, statement = std::move(statement), ... arguments = std::move(arguments)](
                    Connection& connection) { finish(statement(connection, arguments...)); });
    if (!queued.ok()) finish(queued);
  }

  Scheduler& scheduler_;
  WorkerPool workers_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_POSTGRES_STATEMENT_POOL_H_
