// The viewers of one match on one replica (V1).
#ifndef YEARWORM_SERVICES_GAME_MATCH_AUDIENCE_H_
#define YEARWORM_SERVICES_GAME_MATCH_AUDIENCE_H_

#include <deque>
#include <map>
#include <memory>
#include <optional>

#include "services/game/match/match_context.h"
#include "services/game/match/watchers.h"

namespace yearworm::game {

// Owned by a shared_ptr. All viewers get the same bytes, a hundred of them at a time, so that
// other matches get their turn in between. The replicas tell each other how many they have.
class Audience : public std::enable_shared_from_this<Audience> {
 public:
  Audience(MatchContext& context, std::string match_id)
      : context_(context),
        match_id_(std::move(match_id)),
        name_(static_cast<int>(context.scheduler.RandomNumber() >> 33)) {}

  void Add(const std::shared_ptr<Watcher>& viewer);
  void Remove(const Watcher& viewer) { viewers_.erase(viewer.viewer_number); }
  size_t size() const { return viewers_.size(); }

  // Both are for those who are viewers now.
  void Show(Frame frame);
  void EndAll(const absl::Status& why);

  // What another replica has said of its own viewers.
  void Hear(const PresenceSignal& signal);
  // On all replicas, as of some seconds ago.
  int CountAll() const;

 private:
  struct Delivery {
    // Unless OK, the viewers get this and no frame.
    absl::Status end;
    Frame frame;
    // It is still to go to the viewers with numbers from `next` to `last`.
    uint64_t next = 0;
    uint64_t last = 0;
  };
  struct Report {
    int viewers;
    absl::Duration heard_at;
  };

  void Queue(Delivery delivery);
  void DeliverSome();
  void ReportLater();

  MatchContext& context_;
  const std::string match_id_;
  // Tells this replica's reports from the others'.
  const int name_;
  std::map<uint64_t, std::weak_ptr<Watcher>> viewers_;
  uint64_t arrivals_ = 0;
  std::deque<Delivery> deliveries_;
  bool delivering_ = false;
  std::map<int, Report> reports_;
  bool reporting_ = false;
};

}  // namespace yearworm::game

#endif  // YEARWORM_SERVICES_GAME_MATCH_AUDIENCE_H_
