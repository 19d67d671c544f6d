#include "client/deck/look_up.h"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <string>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/time/clock.h"
#include "api/refusal.h"
#include "client/deck/deck_text.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

constexpr int kSongsPerCall = 100;
constexpr int kMaxUnansweredInARow = 5;

// One line that is rewritten on a terminal, and elsewhere a line every few seconds.
class Progress {
 public:
  explicit Progress(int total) : total_(total) { Print(0, ""); }
  ~Progress() {
    if (terminal_) absl::FPrintF(stderr, "\n");
  }

  // `asked` leaves out the songs that the server remembered, which take no time.
  void Show(int done, int asked) {
    if (!terminal_ && done < total_ && absl::Now() - printed_ < absl::Seconds(5)) return;
    std::string estimate;
    if (asked > 0 && done < total_) {
      const absl::Duration left = (absl::Now() - start_) / asked * (total_ - done);
      estimate =
          absl::StrCat(", about ", CountOf(absl::ToInt64Minutes(left) + 1, "minute"), " left");
    }
    Print(done, estimate);
  }

 private:
  void Print(int done, const std::string& estimate) {
    printed_ = absl::Now();
    absl::FPrintF(stderr, "%sLooked up %d of %s%s%s", terminal_ ? "\r" : "", done,
                  CountOf(total_, "song"), estimate, terminal_ ? "\x1b[K" : "\n");
  }

  const int total_;
  const bool terminal_ = isatty(STDERR_FILENO) != 0;
  const absl::Time start_ = absl::Now();
  absl::Time printed_;
};

}  // namespace

absl::StatusOr<std::vector<v1::SongFinding>> LookUpAll(
    const DeckClient& decks, const google::protobuf::RepeatedPtrField<v1::Song>& songs,
    bool refresh) {
  std::vector<v1::SongFinding> findings;
  if (songs.empty()) return findings;
  Progress progress(songs.size());
  int done = 0;
  int asked = 0;
  int unanswered_in_a_row = 0;
  while (done < songs.size() && unanswered_in_a_row < kMaxUnansweredInARow) {
    v1::LookUpSongsRequest request;
    request.set_refresh(refresh);
    request.mutable_songs()->Add(songs.begin() + done,
                                 songs.begin() + std::min(done + kSongsPerCall, songs.size()));
    ASSIGN_OR_RETURN(const v1::LookUpSongsResponse response, decks.Call(request));
    if (response.findings().empty()) return absl::InternalError("The server looked nothing up.");
    for (const v1::SongFinding& finding : response.findings()) {
      findings.push_back(finding);
      if (finding.cached()) continue;
      ++asked;
      unanswered_in_a_row = IsUnanswered(finding) ? unanswered_in_a_row + 1 : 0;
    }
    done = static_cast<int>(findings.size());
    progress.Show(done, asked);
  }
  v1::SongFinding not_asked;
  not_asked.set_problem("The music services had stopped answering.");
  findings.resize(songs.size(), not_asked);
  return findings;
}

bool IsUnanswered(const v1::SongFinding& finding) {
  return finding.year() == 0 && !finding.problem().empty();
}

absl::Status CheckAnswered(const std::vector<v1::SongFinding>& findings) {
  const auto first = std::find_if(findings.begin(), findings.end(), IsUnanswered);
  if (first == findings.end()) return absl::OkStatus();
  return Refusal(absl::StatusCode::kAborted, "LOOKUP_INCOMPLETE",
                 absl::StrCat(CountOf(std::count_if(first, findings.end(), IsUnanswered), "song"),
                              " could not be looked up. ", first->problem(),
                              " Run the same command again to go on from there."));
}

}  // namespace yearworm::client
