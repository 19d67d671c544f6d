// The one way from a match's state and rows to what its watchers get.
#ifndef YEARWORM_SERVICES_GAME_MATCH_ENCODED_UPDATE_H_
#define YEARWORM_SERVICES_GAME_MATCH_ENCODED_UPDATE_H_

#include <array>
#include <string>

#include "services/common/server/wire.h"
#include "services/game/match/match_log.h"
#include "services/game/rules/rules.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::game {

// Adds the events of `row`, as anyone may see them.
void AddEvents(const Row& row, google::protobuf::RepeatedPtrField<v1::Event>& events);

// Puts the public part of `row` into a new `update`, without a view.
void FillUpdate(const Row& row, v1::Update& update);

// One update, of which what its watchers share is serialised once. It borrows its arguments.
class EncodedUpdate {
 public:
  // `state` is the one that `row` led to.
  EncodedUpdate(const rules::State& state, const Row& row)
      : state_(state), row_(row), snapshot_(false) {}

  // A snapshot, which always has its view. With `viewers`, it is one of a stream of the latest
  // view, and not a fresh start.
  EncodedUpdate(const rules::State& state, uint64_t fingerprint, absl::Time now,
                std::optional<int> viewers = std::nullopt);

  const rules::State& state() const { return state_; }
  bool snapshot() const { return snapshot_; }
  // Whether what was sent before may be from a history that is gone.
  bool fresh_start() const { return snapshot_ && !viewers_; }
  const Row& row() const { return row_; }

  // The view alone, as a serialised v1::Match.
  std::string View(rules::Onlooker onlooker);
  // A serialised WatchMatchResponse, which is also a valid PlayMatchResponse.
  SharedBytes Bytes(bool with_view, rules::Onlooker onlooker);

 private:
  const std::string& SharedView();
  // `shown` is the view, and may be null.
  SharedBytes Encode(const std::string* shown) const;

  const rules::State& state_;
  Row snapshot_row_;
  const Row& row_;
  const bool snapshot_;
  const std::optional<int> viewers_;
  std::string view_;
  // For those who have a view of their own.
  std::string all_but_players_;
  std::array<SharedBytes, 2> encoded_;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_ENCODED_UPDATE_H_
