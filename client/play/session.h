// One terminal's part in a match: follows it, sends moves, and plays this terminal's bots.
#ifndef YEARWORM_CLIENT_PLAY_SESSION_H_
#define YEARWORM_CLIENT_PLAY_SESSION_H_

#include <functional>
#include <mutex>
#include <optional>
#include <set>
#include <string>
#include <thread>
#include <vector>

#include "client/cli/saved_matches.h"
#include "client/cli/seat_claim.h"
#include "client/play/bot_pacing.h"
#include "client/play/table.h"
#include "client/rpc/game_client.h"

namespace yearworm::play {

// A match that has been created, joined or found again.
struct Seating {
  // With the access token.
  client::GameClient client;
  client::SavedMatches saved;
  client::LastMatch last;
  // Whether others are expected to join.
  bool online = false;
  // Reads the match's decks for the bots, on any thread. Empty if this terminal may not.
  std::function<SongBook(const v1::Settings&)> read_songs;
  // The seed that this terminal chose for the match, which makes its bots repeatable too.
  std::optional<uint64_t> seed;
};

// For one thread, which never waits for the network: calls run on threads of their own, and their
// results are taken in by Poll. Destroying it cancels them.
class Session {
 public:
  // What has come in since the last Poll.
  struct News {
    std::vector<v1::Update> updates;
    // Sentences that no update holds, such as who has lost their connection.
    std::vector<std::string> remarks;
    // Of the last Send, Start or Rematch.
    absl::Status refusal;
    // Whether the table has got a link or a search that the view lacks.
    bool found_link = false;
    // The answer to FetchPreview. Its URL is empty if there is no preview.
    std::optional<v1::GetMediaResponse> media;
  };

  Session(Seating seating, const v1::GetMatchResponse& first, Pace pace);
  ~Session();

  // Becomes readable when there is something to Poll. Poll also a few times a second, for the bots.
  int wake_descriptor() const { return wake_; }
  News Poll(bool people_occupied);

  const Table& table() const { return table_; }
  void set_can_play_audio(bool can) { table_.can_play_audio = can; }
  void set_silence(std::string why) { table_.silence = std::move(why); }
  void set_credit(std::string credit) { table_.credit = std::move(credit); }
  // Why the match can no longer be followed. OK while it can.
  const absl::Status& failure() const { return failure_; }
  // Whether a command is on its way, or the table does not show it yet. Send no other until then.
  bool busy() const { return calling_ || table_.view.version() < awaited_version_; }
  // Whether that has taken long enough to mention.
  bool stalled() const;
  bool bots_have_plan() const { return bots_.has_plan(); }

  // In order, up to the first refusal.
  void Send(std::vector<v1::Move> moves);
  // Sends passes, whose refusal is of no interest, and ends the bots' pause.
  void LetStand(std::vector<v1::Move> passes);
  void Start();
  // Moves to the rematch, and starts it if nobody else is expected.
  void Rematch();
  void FetchPreview();

 private:
  // Returns the view after the command. That of a move has only the match's id and version.
  using Call = std::function<absl::StatusOr<v1::Match>(const client::GameClient&)>;
  enum class Sender { kPerson, kBot };

  void Post(std::function<void()> work);
  void Follow(const v1::Match& view);
  void Apply(const v1::Update& update);
  void ShowLink();
  v1::GetMediaResponse FetchMedia(const v1::GetMediaRequest& request,
                                  const std::stop_token& stop) const;
  v1::GetMediaRequest MediaRequest() const;
  void NoteAway(const std::set<int>& away);
  void PrepareToPlay();
  void SendAs(Sender sender, std::vector<v1::Move> moves);
  void Run(Sender sender, Call call);
  void Finish(Sender sender, const absl::StatusOr<v1::Match>& outcome);

  Seating seating_;
  client::SeatClaim claim_;
  Table table_;
  BotPacing bots_;
  News news_;
  absl::Status failure_;
  // The server's clock less ours.
  absl::Duration skew_;
  bool stream_broken_ = false;
  bool prepared_ = false;
  bool calling_ = false;
  absl::Time call_start_;
  int awaited_version_ = 0;
  // For a card whose view has no link: the match and the draw that were asked about, and the
  // answer.
  std::pair<std::string, int> linkless_card_;
  v1::GetMediaResponse found_link_;

  const int wake_;
  std::mutex mutex_;
  std::vector<std::function<void()>> inbox_;  // Guarded by mutex_.

  client::MoveLine line_;
  std::jthread watcher_;
  std::jthread caller_;
  std::jthread media_fetcher_;
  std::jthread link_fetcher_;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_SESSION_H_
