// Lets questions that wait at the same time share one round trip.
#ifndef YEARWORM_SERVICES_COMMON_BATCHER_H_
#define YEARWORM_SERVICES_COMMON_BATCHER_H_

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/fair_pool.h"
#include "services/common/server/scheduler.h"
#include "services/common/server_refusals.h"
#include "services/common/turn_queue.h"

namespace yearworm {

struct BatchLimits {
  // Questions in one batch.
  size_t size;
  // Batches under way at once.
  int in_flight;
  // Questions that wait or are under way. Past an owner's share, it refuses with OVERLOADED.
  size_t places;
};

// It never waits for a batch to fill: batches grow because questions come while others are under
// way. Owners take turns in filling them. For the scheduler's thread, which it must outlast.
template <typename Question, typename Answer>
class Batcher {
 public:
  using Done = std::function<void(absl::StatusOr<Answer>)>;
  // One for each question, in the same order, or a failure of all.
  using Answers = std::vector<absl::StatusOr<Answer>>;
  using Sent = std::function<void(absl::StatusOr<Answers>)>;
  // It calls its second argument once, later.
  using Send = std::function<void(std::vector<Question>, Sent)>;

  Batcher(Scheduler& scheduler, const BatchLimits& limits, Send send)
      : scheduler_(scheduler),
        limits_(limits),
        send_(std::move(send)),
        places_(limits.places, /*allowance=*/1) {}

  // `done` runs once, later.
  void Ask(const std::string& owner, Question question, Done done) {
    FairPool::Lease place = places_.Open(owner);
    if (!place.Resize(1)) return scheduler_.Post([done = std::move(done)] { done(Overloaded()); });
    waiting_.Push(owner, {std::move(question), std::move(done), std::move(place)});
    if (std::exchange(will_send_, true)) return;
    // Posted, so that the calls that are in the sockets already join this one.
    scheduler_.Post([this] {
      will_send_ = false;
      SendWaiting();
    });
  }

 private:
  struct Asked {
    Question question;
    Done done;
    FairPool::Lease place;
  };

  void SendWaiting() {
    while (in_flight_ < limits_.in_flight && !waiting_.empty()) {
      const auto batch = std::make_shared<std::vector<Asked>>();
      std::vector<Question> questions;
      while (batch->size() < limits_.size && !waiting_.empty()) {
        questions.push_back(std::move(batch->emplace_back(waiting_.Pop()).question));
      }
      ++in_flight_;
      send_(std::move(questions), [this, batch](absl::StatusOr<Answers> answers) {
        --in_flight_;
        SendWaiting();
        for (size_t i = 0; i < batch->size(); ++i) {
          (*batch)[i].done(answers.ok() ? std::move((*answers)[i]) : answers.status());
        }
      });
    }
  }

  Scheduler& scheduler_;
  const BatchLimits limits_;
  const Send send_;
  FairPool places_;
  TurnQueue<Asked> waiting_;
  int in_flight_ = 0;
  bool will_send_ = false;
};

}  // namespace yearworm

#endif  // YEARWORM_SERVICES_COMMON_BATCHER_H_
