#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "api/refusal.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/look_up.h"
#include "client/deck/subcommands.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

// The limit of EditSongsRequest.edits.
constexpr size_t kEditsPerCall = 5000;

struct Proposals {
  std::vector<v1::SongEdit> edits;
  int years = 0;
  int previews = 0;
  int not_found = 0;
};

// A newer year is never proposed: the services err towards reissues.
void Propose(const v1::Song& song, const v1::SongFinding& finding, bool keep_year,
             const Output& output, Proposals& proposals) {
  if (finding.year() == 0 && !IsUnanswered(finding)) ++proposals.not_found;
  const bool older = !keep_year && finding.year() != 0 && finding.year() < song.year();
  const bool preview = song.preview_source().empty() && !finding.preview_source().empty();
  if (!older && !preview) return;
  v1::Song& change = *proposals.edits.emplace_back().mutable_update()->mutable_song();
  change.set_song_id(song.song_id());
  if (older) change.set_year(finding.year());
  if (preview) change.set_preview_source(finding.preview_source());
  proposals.years += older;
  proposals.previews += preview;
  if (output.json()) {
    output.Line(absl::StrCat(R"({"song":)", ToJson(song), R"(,"finding":)", ToJson(finding), "}"));
  } else if (older) {
    if (proposals.years == 1) output.Line("      ID  YEAR          SONG");
    output.Line(absl::StrFormat("%8d  %d -> %d  %s (%s)", song.song_id(), song.year(),
                                finding.year(), SongName(song.title(), song.artist()),
                                finding.year_source()));
  }
}

// Refused if the deck changed during the look-ups, so that nobody's own edit is overwritten.
absl::Status Save(const DeckClient& decks, const std::string& name, int64_t revision_id,
                  const std::vector<v1::SongEdit>& edits) {
  for (size_t first = 0; first < edits.size(); first += kEditsPerCall) {
    v1::EditSongsRequest request;
    request.set_deck(name);
    request.set_expected_revision_id(revision_id);
    request.mutable_edits()->Add(edits.begin() + first,
                                 edits.begin() + std::min(first + kEditsPerCall, edits.size()));
    ASSIGN_OR_RETURN(const v1::EditSongsResponse response, decks.Call(request));
    revision_id = response.deck().revision_id();
  }
  return absl::OkStatus();
}

std::string Summary(int checked, const Proposals& proposals, bool applied, bool json) {
  if (json) {
    return absl::StrFormat(
        R"({"checked":%d,"older_years":%d,"previews":%d,"not_found":%d,"applied":%s})", checked,
        proposals.years, proposals.previews, proposals.not_found, applied ? "true" : "false");
  }
  std::string text = absl::StrCat(
      "Checked ", CountOf(checked, "song"), ": ", CountOf(proposals.years, "older year"), ", ",
      CountOf(proposals.previews, "new preview"), ", ", proposals.not_found, " not found.");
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
  if (apply) RETURN_IF_ERROR(Save(decks, choice.deck(), listed.revision_id(), proposals.edits));
  output.Line(Summary(checked, proposals, apply, output.json()));
  return CheckAnswered(findings);
}

}  // namespace

Command DeckCheckCommand() {
  return {
      .name = "check",
      .summary = "Look for a deck's original years and previews.",
      .details =
          "Asks MusicBrainz, Deezer and iTunes, at a second or more a song. Answers are "
          "remembered, so\n"
          "an interrupted check resumes, and a second one with --apply is quick.",
      .example = "yearworm deck check liked\nyearworm deck check liked --apply --keep 512",
      .parameters = WithSongChoice({{.name = "--apply",
                                     .help = "Save the older years and the previews",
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
