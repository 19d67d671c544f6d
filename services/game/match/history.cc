#include "services/game/match/history.h"

#include "services/game/match/replay.h"

namespace yearworm::game {

template <typename Done>
void History::Read(const Requester& requester, const std::string& member, int after, int through,
                   bool with_state, const Done& done) {
  absl::StatusOr<CallPlaces::Place> taken = places_.Take(context_.waiting_calls, requester, member);
  if (!taken.ok()) return done(taken.status());
  const auto place = std::make_shared<CallPlaces::Place>(*std::move(taken));
  const auto replay =
      std::make_shared<Replay>(context_, VersionRange{match_id_, after, through}, with_state);
  Fetch(requester.account, member, replay, [place, replay, done](const absl::Status& status) {
    done(status.ok() ? absl::StatusOr<Replay*>(replay.get()) : status);
  });
}

void History::ReadUpdate(const Requester& requester, const std::string& member, int version,
                         std::optional<uint64_t> receipt_key,
                         std::function<void(const absl::StatusOr<EncodedUpdate*>&)> done) {
  Read(requester, member, version - 1, version, /*with_state=*/true,
       [receipt_key, done = std::move(done)](const absl::StatusOr<Replay*>& replay) {
         if (!replay.ok()) return done(replay.status());
         const Row row = (*replay)->TakeRow();
         if (receipt_key && receipt_key != row.receipt.key) return done(HistoryChanged());
         EncodedUpdate update((*replay)->state(), row);
         done(&update);
       });
}

void History::ReadRows(const Requester& requester, const std::string& member, int after,
                       int through, std::function<void(absl::StatusOr<std::vector<Row>>)> done) {
  Read(requester, member, after, through, /*with_state=*/false,
       [done = std::move(done)](const absl::StatusOr<Replay*>& replay) {
         if (!replay.ok()) return done(replay.status());
         std::vector<Row> rows;
         while ((*replay)->has_row()) rows.push_back((*replay)->TakeRow());
         done(std::move(rows));
       });
}

void History::Fetch(const std::string& payer, const std::string& member,
                    std::weak_ptr<Replay> replay, std::function<void(const absl::Status&)> done) {
  waiting_.Push(member, {++turns_, payer, std::move(replay), std::move(done)});
  if (!busy_) BeginNextTurn();
}

// Each turn is a task of its own, so that other matches get to run in between.
void History::BeginNextTurn() {
  busy_ = !waiting_.empty();
  if (!busy_) return kept_.clear();
  context_.scheduler.Post([self = shared_from_this(), turn = waiting_.Pop()] { self->Run(turn); });
}

void History::Run(const Turn& turn) {
  const std::shared_ptr<Replay> replay = turn.replay.lock();
  if (!replay) {
    BeginNextTurn();
    return turn.done(absl::OkStatus());
  }
  for (const Kept& kept : kept_) {
    if (turn.number <= kept.last_turn) replay->Borrow(kept.stretch);
  }
  const bool for_others = !waiting_.empty() && !replay->stretch();
  replay->Fetch(turn.payer, for_others,
                [=, self = shared_from_this(), last_turn = turns_](const absl::Status& status) {
                  if (status.ok() && for_others)
                    self->Keep(turn.payer, last_turn, replay->stretch());
                  self->BeginNextTurn();
                  turn.done(status);
                });
}

void History::Keep(const std::string& payer, uint64_t last_turn,
                   std::shared_ptr<const Stretch> stretch) {
  // Two, since those who are about equally far behind may lie on both sides of a page's end.
  if (kept_.size() == 2) kept_.erase(kept_.begin());
  FairPool::Lease memory = context_.stream_bytes.Open(payer, match_id_);
  if (memory.Resize(stretch->bytes))
    kept_.push_back({last_turn, std::move(stretch), std::move(memory)});
}

}  // namespace yearworm::game
