#include "client/deck/look_up.h"

#include <algorithm>

#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "client/deck/deck_text.h"
#include "client/deck/progress.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

constexpr int kSongsPerCall = 100;
constexpr int kMaxUnansweredInARow = 5;

}  // namespace

absl::StatusOr<std::vector<v1::SongFinding>> LookUpAll(
    const DeckClient& decks, const google::protobuf::RepeatedPtrField<v1::Song>& songs,
    bool refresh) {
  std::vector<v1::SongFinding> findings;
  if (songs.empty()) return findings;
  Progress progress("Looked up", songs.size(), "song");
  int done = 0;
  // Without the songs that the server remembered, which take no time.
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
