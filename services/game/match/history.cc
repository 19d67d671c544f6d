#include "services/game/match/history.h"

#include "services/game/match/replay.h"

namespace yearworm::game {

template <typename Done>
void History::Read(const std::string& owner, int after, int through, bool with_state,
                   const Done& done) {
  absl::StatusOr<CallPlaces::Place> taken = places_.Take(context_.waiting_calls, owner);
  if (!taken.ok()) return done(taken.status());
  const auto place = std::make_shared<CallPlaces::Place>(*std::move(taken));
  AwaitTurn(owner, [=, self = shared_from_this()](const EndTurn& end_turn) {
    const auto replay =
        std::make_shared<Replay>(self->context_, self->match_id_, after, through, with_state);
    replay->Fetch([place, replay, end_turn, done](const absl::Status& status) {
      end_turn();
      done(status.ok() ? absl::StatusOr<Replay*>(replay.get()) : status);
    });
  });
}

void History::ReadUpdate(const std::string& owner, int version, std::optional<uint64_t> receipt_key,
                         std::function<void(const absl::StatusOr<EncodedUpdate*>&)> done) {
  Read(owner, version - 1, version, /*with_state=*/true,
       [receipt_key, done = std::move(done)](const absl::StatusOr<Replay*>& replay) {
         if (!replay.ok()) return done(replay.status());
         const Row row = (*replay)->TakeRow();
         if (receipt_key && receipt_key != row.receipt.key) return done(HistoryChanged());
         EncodedUpdate update((*replay)->state(), row);
         done(&update);
       });
}

void History::ReadRows(const std::string& owner, int after, int through,
                       std::function<void(absl::StatusOr<std::vector<Row>>)> done) {
  Read(owner, after, through, /*with_state=*/false,
       [done = std::move(done)](const absl::StatusOr<Replay*>& replay) {
         if (!replay.ok()) return done(replay.status());
         std::vector<Row> rows;
         while ((*replay)->has_row()) rows.push_back((*replay)->TakeRow());
         done(std::move(rows));
       });
}

void History::AwaitTurn(const std::string& owner, std::function<void(const EndTurn&)> work) {
  waiting_.Push(owner, std::move(work));
  if (!busy_) BeginNextTurn();
}

// Each turn is a task of its own, so that other matches get to run in between.
void History::BeginNextTurn() {
  busy_ = !waiting_.empty();
  if (!busy_) return;
  context_.scheduler.Post([self = shared_from_this(), work = waiting_.Pop()] {
    work([self] { self->BeginNextTurn(); });
  });
}

}  // namespace yearworm::game
