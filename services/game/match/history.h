// Reads one match's past for those who ask, one at a time.
#ifndef YEARWORM_SERVICES_GAME_MATCH_HISTORY_H_
#define YEARWORM_SERVICES_GAME_MATCH_HISTORY_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "services/common/turn_queue.h"
#include "services/game/match/call_places.h"
#include "services/game/match/encoded_update.h"
#include "services/game/match/replay.h"

namespace yearworm::game {

// Owned by a shared_ptr. Rebuilding an old version costs as much as the match is long. So however
// many ask, a match has one such read at a time, and those who ask take turns. What is read for one
// also serves those who were waiting when the read began.
//
// `member` is MatchCopy::MemberOf() the requester.
class History : public std::enable_shared_from_this<History> {
 public:
  History(MatchContext& context, std::string match_id)
      : context_(context), match_id_(std::move(match_id)) {}

  // The update of one version, valid during the callback. With `receipt_key`, the row must be that
  // command's.
  void ReadUpdate(const Requester& requester, const std::string& member, int version,
                  std::optional<uint64_t> receipt_key,
                  std::function<void(const absl::StatusOr<EncodedUpdate*>&)> done);
  // The first of the rows in (after, through], of which there must be some. At most a page.
  void ReadRows(const Requester& requester, const std::string& member, int after, int through,
                std::function<void(absl::StatusOr<std::vector<Row>>)> done);
  // Runs Replay::Fetch() later, in its turn. If nobody holds the replay by then, only `done` runs.
  void Fetch(const std::string& payer, const std::string& member, std::weak_ptr<Replay> replay,
             std::function<void(const absl::Status&)> done);

  bool busy() const { return busy_; }
  // Drops the work that waits, which may hold this object.
  void Clear() { waiting_ = {}; }

 private:
  struct Turn {
    // Counts the turns in order of arrival.
    uint64_t number;
    std::string payer;
    std::weak_ptr<Replay> replay;
    std::function<void(const absl::Status&)> done;
  };
  struct Kept {
    // The last turn that was waiting when it was read. To a later one, it may be stale.
    uint64_t last_turn;
    std::shared_ptr<const Stretch> stretch;
    FairPool::Lease memory;
  };

  // Fetches a new Replay, and gives it to `done`.
  template <typename Done>
  void Read(const Requester& requester, const std::string& member, int after, int through,
            bool with_state, const Done& done);
  void BeginNextTurn();
  void Run(const Turn& turn);
  void Keep(const std::string& payer, uint64_t last_turn, std::shared_ptr<const Stretch> stretch);

  MatchContext& context_;
  const std::string match_id_;
  CallPlaces places_;
  TurnQueue<Turn> waiting_;
  uint64_t turns_ = 0;
  // The latest reads, while anyone waits.
  std::vector<Kept> kept_;
  bool busy_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_HISTORY_H_
