#include "client/play/terminal.h"

#include <poll.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstdlib>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"

namespace yearworm::play {
namespace {

constexpr int kSignals[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE, SIGWINCH};

// The handler may run on any thread, so callers of Wait notice it within their time-out.
std::atomic<bool> interrupt_seen = false;

void NoteSignal(int number) {
  if (number != SIGWINCH) interrupt_seen = true;
}

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

bool IsCapableTerminal(int descriptor) {
  return isatty(descriptor) == 1 && Variable("TERM") != "dumb";
}

// Containers name no locale at all, though the terminals that show them take UTF-8.
bool LocaleIsUtf8() {
  for (const char* name : {"LC_ALL", "LC_CTYPE", "LANG"}) {
    const std::string locale = absl::AsciiStrToLower(Variable(name));
    if (!locale.empty()) return absl::StrContains(locale, "utf");
  }
  return true;
}

void Write(absl::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(STDOUT_FILENO, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) return;
    if (written > 0) bytes.remove_prefix(written);
  }
}

}  // namespace

bool HasFullScreen() { return IsCapableTerminal(STDIN_FILENO) && IsCapableTerminal(STDOUT_FILENO); }

Display DetectDisplay() {
  Display display;
  if (winsize size{};
      ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col * size.ws_row > 0) {
    display.columns = size.ws_col;
    display.rows = size.ws_row;
  }
  display.color = Variable("NO_COLOR").empty() && IsCapableTerminal(STDOUT_FILENO);
  display.unicode = LocaleIsUtf8();
  const std::string theme = Variable("COLORFGBG");
  display.light_background = absl::EndsWith(theme, ";15") || absl::EndsWith(theme, ";7");
  return display;
}

Waiter::Waiter() {
  interrupt_seen = false;
  struct sigaction action {};
  action.sa_handler = NoteSignal;
  action.sa_flags = SA_RESTART;
  for (const int number : kSignals) sigaction(number, &action, &previous_.emplace_back());
}

Waiter::~Waiter() {
  for (size_t i = 0; i < previous_.size(); ++i) sigaction(kSignals[i], &previous_[i], nullptr);
}

bool Waiter::Wait(int descriptor, bool for_input, absl::Duration timeout) const {
  pollfd watched[] = {{descriptor, POLLIN, 0}, {for_input ? STDIN_FILENO : -1, POLLIN, 0}};
  return poll(watched, std::size(watched), absl::ToInt64Milliseconds(timeout)) > 0 &&
         watched[1].revents != 0;
}

bool Waiter::interrupted() const { return interrupt_seen; }

std::optional<std::string> ReadInput() {
  char bytes[4096];
  const ssize_t count = read(STDIN_FILENO, bytes, sizeof(bytes));
  if (count > 0) return std::string(bytes, count);
  if (count < 0 && (errno == EINTR || errno == EAGAIN)) return "";
  return std::nullopt;
}

void FullScreen::Show(const Lines& lines, const Display& display) {
  std::string bytes;
  if (shown_.size() != lines.size() || shown_columns_ != display.columns) {
    shown_.assign(lines.size(), "");
    shown_columns_ = display.columns;
    bytes = "\x1b[2J";
  }
  for (size_t row = 0; row < lines.size(); ++row) {
    std::string encoded = lines[row].Encode(display);
    if (encoded == shown_[row]) continue;
    absl::StrAppend(&bytes, "\x1b[", row + 1, ";1H\x1b[2K", encoded);
    shown_[row] = std::move(encoded);
  }
  Write(bytes);
}

void FullScreen::Suspend() {
  Leave();
  kill(0, SIGTSTP);
  Enter();
}

void FullScreen::Enter() {
  tcgetattr(STDIN_FILENO, &original_);
  termios raw = original_;
  raw.c_lflag &= ~(ICANON | ECHO | ISIG | IEXTEN);
  raw.c_iflag &= ~(IXON | ICRNL);
  raw.c_cc[VMIN] = 1;
  raw.c_cc[VTIME] = 0;
  tcsetattr(STDIN_FILENO, TCSANOW, &raw);
  // The alternate screen, with no cursor and no wrapping.
  Write("\x1b[?1049h\x1b[?25l\x1b[?7l");
  // Without colours, the QR code depends on the theme, so ask for the background.
  if (!DetectDisplay().color) Write("\x1b]11;?\a");
  Invalidate();
}

void FullScreen::Leave() {
  Write("\x1b[0m\x1b[2J\x1b[H\x1b[?7h\x1b[?25h\x1b[?1049l");
  tcsetattr(STDIN_FILENO, TCSAFLUSH, &original_);
}

}  // namespace yearworm::play
