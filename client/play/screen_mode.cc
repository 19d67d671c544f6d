#include "client/play/screen_mode.h"

#include <deque>

#include "absl/time/clock.h"
#include "api/refusal.h"
#include "client/play/input.h"
#include "client/play/screen.h"
#include "client/play/speakers.h"
#include "client/play/terminal.h"

namespace yearworm::play {
namespace {

// Often enough for a countdown in seconds.
constexpr absl::Duration kRedrawInterval = absl::Milliseconds(200);
// How long an escape may wait for the rest of its sequence.
constexpr absl::Duration kEscapeDelay = absl::Milliseconds(50);

class ScreenMode {
 public:
  explicit ScreenMode(Session& session) : session_(session), speakers_(session) {}

  void Run() {
    while (!quit_ && !waiter_.interrupted() && session_.failure().ok()) {
      TakeNews();
      // A key means what the screen will say once the move before it has landed, so it waits.
      if (!keys_.empty() && (!session_.busy() || session_.stalled())) {
        const Key key = keys_.front();
        keys_.pop_front();
        Perform(HandleKey(session_.table(), key, ui_));
        continue;
      }
      Draw();
      ReadKeys();
    }
  }

 private:
  void TakeNews() {
    const Session::News news = session_.Poll(ui_.Occupied());
    if (!news.updates.empty()) CatchUp(session_.table(), ui_);
    if (std::string trouble = speakers_.Update(news); !trouble.empty()) ui_.notice = trouble;
    if (!news.refusal.ok()) {
      ui_.notice = MessageOf(news.refusal);
      // They were typed in the belief that the move would be accepted.
      keys_.clear();
    }
  }

  void Draw() {
    Display display = DetectDisplay();
    display.light_background = light_background_.value_or(display.light_background);
    ui_.scroll = std::min(ui_.scroll, HiddenLines(session_.table(), ui_, display));
    screen_.Show(DrawScreen(session_.table(), ui_, display), display);
  }

  void ReadKeys() {
    const bool incomplete = decoder_.incomplete();
    const absl::Time start = absl::Now();
    if (!waiter_.Wait(session_.wake_descriptor(), true,
                      incomplete ? kEscapeDelay : kRedrawInterval)) {
      if (incomplete && absl::Now() - start >= kEscapeDelay) Queue(decoder_.Flush());
    } else if (const std::optional<std::string> bytes = ReadInput()) {
      Queue(decoder_.Feed(*bytes));
    } else {
      quit_ = true;
    }
  }

  void Queue(const std::vector<Key>& keys) {
    for (const Key key : keys) {
      if (key == kInterrupt) {
        quit_ = true;
      } else if (key == kSuspend) {
        screen_.Suspend();
      } else if (key == kRedraw) {
        screen_.Invalidate();
      } else if (key == kLightBackground || key == kDarkBackground) {
        light_background_ = key == kLightBackground;
      } else {
        keys_.push_back(key);
      }
    }
  }

  void Perform(Effect effect) {
    if (effect.action == Action::kNone) return;
    if (effect.action == Action::kQuit) {
      quit_ = true;
    } else if (effect.action == Action::kOpenLink) {
      speakers_.OpenLink();
    } else if (effect.action == Action::kToggleAudio) {
      speakers_.Toggle();
    } else if (session_.busy()) {
      ui_.notice = "Still waiting for the server to take the last move.";
    } else if (effect.action == Action::kStart) {
      session_.Start();
    } else if (effect.action == Action::kRematch) {
      session_.Rematch();
    } else if (effect.action == Action::kLetStand) {
      session_.LetStand(std::move(effect.moves));
    } else {
      session_.Send(std::move(effect.moves));
    }
  }

  Session& session_;
  Waiter waiter_;
  FullScreen screen_;
  Speakers speakers_;
  KeyDecoder decoder_;
  std::deque<Key> keys_;
  UiState ui_;
  // As the terminal reported it.
  std::optional<bool> light_background_;
  bool quit_ = false;
};

}  // namespace

void PlayOnScreen(Session& session) { ScreenMode(session).Run(); }

}  // namespace yearworm::play
