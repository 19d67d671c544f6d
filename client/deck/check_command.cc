#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "api/year_vote.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/look_up.h"
#include "client/deck/subcommands.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

struct Proposals {
  std::vector<v1::SongEdit> edits;
  int years = 0;
  // Doubtful years that the services, or the user, have confirmed.
  int confirmed = 0;
  int previews = 0;
  int marks = 0;
  int not_found = 0;
};

// A newer year is never proposed: the services err towards reissues.
void Propose(const v1::Song& song, const v1::SongFinding& finding, bool keep_year,
             const Output& output, Proposals& proposals) {
  if (finding.year() == 0 && !IsUnanswered(finding)) ++proposals.not_found;
  const bool older = !keep_year && ClaimOf(song).weight != YearClaim::kCorrected &&
                     finding.year() != 0 && finding.year() < song.year();
  const bool preview = song.preview_source().empty() && !finding.preview_source().empty();
  const bool confirmed = !song.year_doubt().empty() &&
                         !song.year_doubt().starts_with(kSharedLinkDoubt) &&
                         (keep_year || finding.year() == song.year());
  const bool mark =
      finding.has_explicit_lyrics() && !song.explicit_lyrics() && !song.clean_lyrics();
  if (!older && !confirmed && !preview && !mark) return;
  v1::Song& change = *proposals.edits.emplace_back().mutable_update()->mutable_song();
  change.set_song_id(song.song_id());
  if (older || confirmed) change.set_year(older ? finding.year() : song.year());
  change.set_explicit_lyrics(mark && finding.explicit_lyrics());
  change.set_clean_lyrics(mark && !finding.explicit_lyrics());
  if (preview) change.set_preview_source(finding.preview_source());
  proposals.years += older;
  proposals.confirmed += confirmed;
  proposals.previews += preview;
  proposals.marks += mark;
  if (output.json()) {
    output.Line(absl::StrCat(R"({"song":)", ToJson(song), R"(,"finding":)", ToJson(finding), "}"));
  } else if (older) {
    if (proposals.years == 1) output.Line("      ID  YEAR          SONG");
    output.Line(absl::StrFormat("%8d  %d -> %d  %s (%s)", song.song_id(), song.year(),
                                finding.year(), SongName(song.title(), song.artist()),
                                finding.year_source()));
  }
}

std::string Summary(int checked, const Proposals& proposals, bool applied, bool json) {
  if (json) {
    return absl::StrFormat(R"({"checked":%d,"older_years":%d,"previews":%d,"not_found":%d,)"
                           R"("confirmed_years":%d,"marks":%d,"applied":%s})",
                           checked, proposals.years, proposals.previews, proposals.not_found,
                           proposals.confirmed, proposals.marks, applied ? "true" : "false");
  }
  std::string text = absl::StrCat(
      "Checked ", CountOf(checked, "song"), ": ", CountOf(proposals.years, "older year"), ", ",
      CountOf(proposals.previews, "new preview"), ", ", proposals.not_found, " not found.");
  if (proposals.confirmed > 0)
    absl::StrAppend(&text, " Confirmed: ", CountOf(proposals.confirmed, "doubtful year"), ".");
  if (proposals.marks > 0)
    absl::StrAppend(&text, " Marked as clean or explicit: ", CountOf(proposals.marks, "song"), ".");
  if (proposals.edits.empty()) return text;
  return text + (applied
                     ? " Saved."
                     : "\nNothing was saved. The services can be wrong, so look the years over. "
                       "Then add --apply, and --keep ID for a year that should stay.");
}

absl::Status Check(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const v1::ListSongsRequest choice, SongChoice(arguments));
  const std::vector<std::string> kept = arguments.CommaList("--keep");
  for (const std::string& id : kept) {
    if (id.find_first_not_of("0123456789") != std::string::npos) {
      return UsageError("--keep takes song ids, such as --keep 12,345.");
    }
  }
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  ASSIGN_OR_RETURN(const v1::ListSongsResponse listed, decks.AllSongs(choice));
  ASSIGN_OR_RETURN(const std::vector<v1::SongFinding> findings,
                   LookUpAll(decks, listed.songs(), arguments.Has("--refresh")));
  const Output& output = environment.output();
  Proposals proposals;
  int checked = 0;
  for (int index = 0; index < listed.songs_size(); ++index) {
    const v1::Song& song = listed.songs(index);
    const bool keep_year = std::count(kept.begin(), kept.end(), absl::StrCat(song.song_id())) > 0;
    Propose(song, findings[index], keep_year, output, proposals);
    checked += !IsUnanswered(findings[index]);
  }
  const bool apply = arguments.Has("--apply");
  if (apply) RETURN_IF_ERROR(decks.EditAll(choice.deck(), listed.revision_id(), proposals.edits));
  output.Line(Summary(checked, proposals, apply, output.json()));
  return CheckAnswered(findings);
}

}  // namespace

Command DeckCheckCommand() {
  return {
      .name = "check",
      .summary = "Look for a deck's original years, previews and explicit songs.",
      .details =
          "Asks MusicBrainz, Deezer and iTunes, at a second or more a song. Answers are "
          "remembered, so\n"
          "an interrupted check resumes, and a second one with --apply is quick.",
      .example = "yearworm deck check liked\nyearworm deck check liked --apply --keep 512",
      .parameters = WithSongChoice({{.name = "--apply",
                                     .help = "Save the years, the previews and the marks",
                                     .type = Type::kSwitch},
                                    {.name = "--keep",
                                     .help = "Leave these songs' years as they are",
                                     .value_name = "ID,...",
                                     .repeated = true},
                                    {.name = "--refresh",
                                     .help = "Ask again about songs whose answers are remembered",
                                     .type = Type::kSwitch}}),
      .run = Check};
}

}  // namespace yearworm::client
