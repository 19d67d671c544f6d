#include "client/play/line_mode.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/play/qr_picture.h"
#include "client/play/speakers.h"
#include "client/play/terminal.h"
#include "client/play/typed_move.h"
#include "client/text/describe.h"
#include "client/text/safe_text.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

constexpr absl::Duration kTick = absl::Milliseconds(100);

constexpr char kHelp[] =
    "In a turn:    play | place SLOT | guess [--title T] [--artist A] [--year Y] | withdraw-guess\n"
    "              challenge [SLOT] [--title T] [--artist A] [--year Y] | pass | skip | buy\n"
    "              reveal | override | next | in Together: commit\n"
    "At the table: replace | correct YEAR | take-back [TURN] | pass-over | remove NAME\n"
    "              pause | resume | leave | finish\n"
    "Otherwise:    start | search | show | help | quit\n"
    "Add --as NAME to say whose move it is.";

// The bots' pause is for the move that it names, and these are worth making in it.
bool BelongsInPause(const Table& table, const v1::Move& move) {
  if (move.has_finish() || move.has_leave() || move.has_remove() || move.has_take_back() ||
      move.has_pass_over() || move.has_pause())
    return true;
  if (!table.view.turn().has_result()) return move.has_challenge() || move.has_replace();
  return move.has_next() || move.has_override() || move.has_correct();
}

std::string TimelineOf(const v1::Player& player) {
  std::string text = "(0)";
  for (int i = 0; i < player.timeline_size(); ++i) {
    absl::StrAppend(&text, " ", player.timeline(i).year(), " (", i + 1, ")");
  }
  return StrCat(text, "   ", Count(player.tokens(), "token"));
}

class LineMode {
 public:
  LineMode(Session& session, LineReader& input, const client::Output& output)
      : session_(session), table_(session.table()), input_(input), output_(output) {}

  void Run() {
    while (!waiter_.interrupted() && session_.failure().ok()) {
      Tell(session_.Poll(false));
      if (table_.view.finished() || quit_) return;
      const bool plays = !table_.People().empty() || (InLobby() && table_.IsHost());
      // A script cannot see the screen, so its next line waits until the bots have moved.
      const bool ready = !session_.busy() && table_.now >= retry_time_ &&
                         (!session_.bots_have_plan() || table_.bot_pause.has_value());
      if (plays && ready) {
        if (!retry_.empty()) {
          Send(std::exchange(retry_, {}));
          continue;
        }
        if (input_.ended()) return;
        if (input_.has_line()) {
          TakeLine();
          continue;
        }
        Prompt();
      }
      const bool wants_input = plays && !input_.has_line() && !input_.ended();
      if (waiter_.Wait(session_.wake_descriptor(), wants_input, kTick)) input_.Fill();
    }
  }

 private:
  bool InLobby() const { return table_.view.phase() == v1::PHASE_LOBBY; }

  void Say(absl::string_view text) const {
    if (!output_.json() && !text.empty()) output_.Line(text);
  }

  void Tell(const Session::News& news) {
    for (const v1::Update& update : news.updates) TellUpdate(update);
    for (const std::string& remark : news.remarks) Say(remark);
    if (news.found_link) TellFoundLink();
    const std::string silence = table_.silence;
    const std::string credit = table_.credit;
    if (const std::string trouble = speakers_.Update(news); !trouble.empty()) output_.Note(trouble);
    if (table_.silence != silence) Say(table_.silence);
    if (table_.credit != credit) Say(client::SafeText(table_.credit));
    if (std::exchange(reconnecting_, table_.reconnecting) != table_.reconnecting) {
      output_.Note(reconnecting_ ? "Reconnecting..." : "Connected again.");
    }
    if (news.refusal.ok()) return;
    // A move that is only early, such as a reveal in the challenge window, is sent again.
    const std::optional<absl::Duration> delay = RetryDelayOf(news.refusal);
    if (delay.has_value() && !sent_.empty() && (sent_[0].has_reveal() || sent_[0].has_next())) {
      retry_ = sent_;
      retry_time_ = table_.now + std::max(*delay, kTick);
    } else {
      output_.Failure(news.refusal);
    }
  }

  void TellUpdate(const v1::Update& update) {
    retry_time_ = absl::InfinitePast();
    if (output_.json()) return output_.Print(update, "");
    const v1::Match& view = update.match();
    if (view.has_crowd() && !IsNews(view)) return;
    if (update.snapshot()) {
      Say(client::DescribeMatch(view));
      if (InLobby() && !view.locked()) Say(StrCat("Others join with: ", table_.join_command));
    }
    bool new_song = false;
    for (const v1::Event& event : update.events()) {
      if (event.has_turn_started()) output_.Line("");
      Say(client::DescribeEvent(event, view));
      new_song |= event.has_link_released();
    }
    if (new_song) TellSong(view);
  }

  // In Together every update is a whole view, and most only count one more answer.
  bool IsNews(const v1::Match& view) {
    const std::string scene =
        StrCat(view.turn().draw(), " ", view.phase(), " ", view.paused(), " ",
               InLobby() ? view.crowd().seats() : 0, view.crowd().result().SerializeAsString());
    return std::exchange(told_scene_, scene) != scene;
  }

  void TellSong(const v1::Match& view) const {
    const v1::Turn& turn = view.turn();
    if (turn.has_result() || view.finished()) return;
    if (!turn.qr_payload().empty()) Say(StrCat("Listen: ", turn.qr_payload()));
    Say(StrCat(client::NameOfSeat(view, view.active_seat()),
               "'s slots: ", TimelineOf(view.players(view.active_seat()))));
  }

  void TellFoundLink() const {
    if (!table_.HasSong()) return;
    if (const std::string& link = table_.view.turn().qr_payload(); !link.empty())
      return Say(StrCat("Listen: ", link));
    Say(table_.search.empty()
            ? "This song has no link. The host can search for it."
            : "This song has no link. Someone who is not guessing can type: search");
  }

  void ShowSearch() const {
    if (table_.search.empty()) return Say("There is no search for this song here.");
    Say("This search shows the answer. Scan it:");
    const Display room = {
        .rows = 40, .color = false, .light_background = DetectDisplay().light_background};
    for (const Line& line : DrawSearchQr(table_.search, room)) Say(line.Text());
  }

  void Prompt() {
    if (std::exchange(prompted_version_, table_.view.version()) == table_.view.version()) return;
    std::string moves =
        InLobby() && (table_.IsHost() || table_.MayStart()) ? "start" : DescribeTypedMoves(table_);
    if (table_.view.paused() && table_.IsHost()) moves = "resume";
    if (table_.IsTogether() && std::exchange(prompted_moves_, moves) == moves) return;
    if (!moves.empty()) Say(StrCat("Type: ", moves, " | help"));
  }

  void TakeLine() {
    const std::string word = absl::AsciiStrToLower(input_.Peek());
    const bool paused = table_.bot_pause.has_value();
    const absl::StatusOr<std::vector<v1::Move>> moves = ParseTypedMove(table_, input_.Peek());
    if (paused && moves.ok() && !BelongsInPause(table_, moves->front())) {
      // The line is for a later moment, and stays in line for it.
      if (moves->front().has_pass()) input_.Take();
      return session_.LetStand({});
    }
    input_.Take();
    if (word == "help" || word == "?") {
      Say(kHelp);
    } else if (word == "show") {
      Say(client::DescribeMatch(table_.view));
    } else if (word == "search") {
      ShowSearch();
    } else if (word == "quit" || word == "q") {
      quit_ = true;
    } else if (word == "start") {
      sent_.clear();
      session_.Start();
    } else if (word.empty()) {
      if (paused) session_.LetStand({});
    } else if (moves.ok()) {
      Send(*moves);
    } else {
      output_.Failure(moves.status());
    }
  }

  void Send(const std::vector<v1::Move>& moves) {
    sent_ = moves;
    session_.Send(moves);
  }

  Session& session_;
  const Table& table_;
  LineReader& input_;
  const client::Output& output_;
  Waiter waiter_;
  Speakers speakers_{session_};
  std::vector<v1::Move> sent_;
  std::vector<v1::Move> retry_;
  absl::Time retry_time_ = absl::InfinitePast();
  std::string told_scene_;
  std::string prompted_moves_;
  int prompted_version_ = 0;
  bool reconnecting_ = false;
  bool quit_ = false;
};

}  // namespace

void PlayInLines(Session& session, LineReader& input, const client::Output& output) {
  LineMode(session, input, output).Run();
}

}  // namespace yearworm::play
