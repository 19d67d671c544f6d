// One match of the load run: its bots, each with an access token and a stream of its own.
#ifndef YEARWORM_TOOLS_LOAD_BOT_MATCH_H_
#define YEARWORM_TOOLS_LOAD_BOT_MATCH_H_

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tools/load/network.h"
#include "yearworm/game/v1/game_service.pb.h"

namespace yearworm::client {

// Owned by a shared_ptr, which its calls and streams share. Not thread-safe.
class BotMatch : public std::enable_shared_from_this<BotMatch> {
 public:
  struct Listener {
    // Every player has every update, and no move is under way. It may be said more than once.
    std::function<void()> on_idle;
    // Every player has the update of the move, or it was refused.
    std::function<void(const absl::Status&)> on_move_done;
    // The match cannot go on.
    std::function<void(const absl::Status&)> on_failure;
  };

  // Its players use the connections from `first_connection` on.
  BotMatch(Network& network, const LoadPlan& plan, LoadResult& result, size_t first_connection,
           Listener listener);

  // Creates, joins, starts and watches it.
  void SetUp();

  bool idle() const;
  bool finished() const { return view_.finished; }
  // Whether a player has yet to get an update that another has, or that was acknowledged.
  bool AwaitsUpdate() const;

  // For an idle match. Returns false if every bot is waiting for a clock.
  bool Move();
  // About how many moves a match like this one has. Valid once it has been set up.
  int UsualLength() const;
  int version() const { return view_.version; }
  // For an idle match: plays `finish`.
  void Finish();

 private:
  struct Seat {
    std::string token;
    Route route;
    std::optional<CallHandle> stream;
    bool watching = false;
    std::optional<absl::Status> end;
    int version = 0;
    // Streams that have closed since the last message.
    int failures = 0;
    // Since its stream's last message: in all, and while it has been owed one.
    int silent_seconds = 0;
    int overdue_seconds = 0;
  };
  // What the bots make of the newest view.
  struct View {
    int version = 0;
    bool finished = false;
    int target = 0;
    // The next move, and its seat. Unset if every bot is waiting for a clock.
    std::optional<game::v1::Move> move;
    int seat = 0;
  };
  struct PendingMove {
    int seat = 0;
    game::v1::PlayMatchRequest request;
    bool on_stream = false;
    // Set once it is acknowledged.
    int version = 0;
  };

  template <typename Response, typename Next>
  void SetUpCall(const char* method, const Seat& seat, const std::string& token,
                 const google::protobuf::Message& request, Next next);
  void Study(const game::v1::Match& view);
  void JoinOrStart();
  void Watch(int seat);
  void AwaitReopening(int seat, int nudges);
  void Nudge(const CallHandle& stream);
  // Each second for as long as the match lives, looks for streams that have died unannounced.
  void KeepCheckingStreams();
  void CheckStream(Seat& seat);
  bool HasSeenTheEnd(const Seat& seat) const;
  void OnMessage(int seat, absl::string_view message);
  void OnUpdate(Seat& seat, const game::v1::Update& update);
  void OnClose(int seat, const absl::Status& closure);
  void Send(int seat, game::v1::Move move);
  void Submit();
  void OnAnswer(const absl::Status& status, int version);
  void Settle();
  void FailForLoss(int updates);
  void Fail(const absl::Status& why);

  Network& network_;
  const LoadPlan& plan_;
  LoadResult& result_;
  const size_t first_connection_;
  const Listener listener_;
  std::vector<Seat> seats_;
  std::string match_id_;
  std::string join_code_;
  View view_;
  // Of the newest update that any player has.
  int newest_version_ = 0;
  uint64_t fingerprint_ = 0;
  std::optional<PendingMove> move_;
  bool abandoned_ = false;
};

}  // namespace yearworm::client

#endif  // YEARWORM_TOOLS_LOAD_BOT_MATCH_H_
