#include "client/deck/progress.h"

#include <unistd.h>

#include <cstdio>
#include <utility>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "client/deck/deck_text.h"

namespace yearworm::client {

Progress::Progress(std::string verb, int total, std::string noun)
    : verb_(std::move(verb)),
      total_(total),
      noun_(std::move(noun)),
      terminal_(isatty(STDERR_FILENO) != 0),
      start_(absl::Now()) {
  Print(0, "");
}

Progress::~Progress() {
  if (terminal_) absl::FPrintF(stderr, "\n");
}

void Progress::Show(int done, int slow) {
  if (!terminal_ && done < total_ && absl::Now() - printed_ < absl::Seconds(5)) return;
  std::string estimate;
  if (slow > 0 && done < total_) {
    const absl::Duration left = (absl::Now() - start_) / slow * (total_ - done);
    estimate = absl::StrCat(", about ", CountOf(absl::ToInt64Minutes(left) + 1, "minute"), " left");
  }
  Print(done, estimate);
}

void Progress::Print(int done, const std::string& estimate) {
  printed_ = absl::Now();
  absl::FPrintF(stderr, "%s%s %d of %s%s%s", terminal_ ? "\r" : "", verb_, done,
                CountOf(total_, noun_), estimate, terminal_ ? "\x1b[K" : "\n");
}

}  // namespace yearworm::client
