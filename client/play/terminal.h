// The process's terminal and signals. At most one of each class may exist at a time.
#ifndef YEARWORM_CLIENT_PLAY_TERMINAL_H_
#define YEARWORM_CLIENT_PLAY_TERMINAL_H_

#include <signal.h>
#include <termios.h>

#include <optional>
#include <string>
#include <vector>

#include "absl/time/time.h"
#include "client/play/styled_text.h"

namespace yearworm::play {

// Whether standard input and output are a terminal that can move its cursor.
bool HasFullScreen();

// From the window's size, NO_COLOR, COLORFGBG and the locale. Colour needs a terminal.
Display DetectDisplay();

// While it exists, the signals that would end the process are noted instead.
class Waiter {
 public:
  Waiter();
  ~Waiter();
  Waiter(const Waiter&) = delete;
  Waiter& operator=(const Waiter&) = delete;

  // Returns when `descriptor` is readable, a signal comes or the time is over. With `for_input`,
  // also when standard input is readable or at its end, and only then returns true.
  bool Wait(int descriptor, bool for_input, absl::Duration timeout) const;

  bool interrupted() const;

 private:
  std::vector<struct sigaction> previous_;
};

// The bytes that standard input has now, waiting if there are none. Nothing at its end.
std::optional<std::string> ReadInput();

// Takes the terminal over, and gives it back as it was when destroyed.
class FullScreen {
 public:
  FullScreen() { Enter(); }
  ~FullScreen() { Leave(); }
  FullScreen(const FullScreen&) = delete;
  FullScreen& operator=(const FullScreen&) = delete;

  // Writes the lines that differ from those shown.
  void Show(const Lines& lines, const Display& display);
  // Makes the next Show write everything.
  void Invalidate() { shown_.clear(); }
  // Stops the process as Ctrl-Z does, and returns when it is continued.
  void Suspend();

 private:
  void Enter();
  void Leave();

  termios original_{};
  std::vector<std::string> shown_;
  int shown_columns_ = 0;
};

}  // namespace yearworm::play

#endif  // YEARWORM_CLIENT_PLAY_TERMINAL_H_
