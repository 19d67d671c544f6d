// Reads one match's past for those who ask, one at a time.
#ifndef YEARWORM_SERVICES_GAME_MATCH_HISTORY_H_
#define YEARWORM_SERVICES_GAME_MATCH_HISTORY_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "services/common/turn_queue.h"
#include "services/game/match/call_places.h"
#include "services/game/match/encoded_update.h"
#include "services/game/match/match_context.h"

namespace yearworm::game {

// Owned by a shared_ptr. Rebuilding an old version costs as much as the match is long. So however
// many ask, a match has one such read at a time, and those who ask take turns.
class History : public std::enable_shared_from_this<History> {
 public:
  using EndTurn = std::function<void()>;

  History(MatchContext& context, std::string match_id)
      : context_(context), match_id_(std::move(match_id)) {}

  // The update of one version, valid during the callback. With `receipt_key`, the row must be that
  // command's.
  void ReadUpdate(const std::string& owner, int version, std::optional<uint64_t> receipt_key,
                  std::function<void(const absl::StatusOr<EncodedUpdate*>&)> done);

  // The first page of the rows in (after, through], of which there must be some.
  void ReadRows(const std::string& owner, int after, int through,
                std::function<void(absl::StatusOr<std::vector<Row>>)> done);

  // Runs `work` later, in its turn, which lasts until it calls the function that it is given.
  void AwaitTurn(const std::string& owner, std::function<void(const EndTurn&)> work);

  bool busy() const { return busy_; }
  // Drops the work that waits, which may hold this object.
  void Clear() { waiting_ = {}; }

 private:
  // Fetches a new Replay in the owner's turn, and gives it to `done`.
  template <typename Done>
  void Read(const std::string& owner, int after, int through, bool with_state, const Done& done);
  void BeginNextTurn();

  MatchContext& context_;
  const std::string match_id_;
  CallPlaces places_;
  TurnQueue<std::function<void(const EndTurn&)>> waiting_;
  bool busy_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_HISTORY_H_
