// `yearworm deck accept`: lets the songs that are held back be dealt.
#include <map>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_cat.h"
#include "api/refusal.h"
#include "api/year_vote.h"
#include "client/deck/deck_client.h"
#include "client/deck/deck_text.h"
#include "client/deck/subcommands.h"

namespace yearworm::client {
namespace {

namespace v1 = deck::v1;

// One song as one deck has it.
struct Copy {
  const std::string* deck;
  int64_t song_id;
  YearClaim claim;
};

struct DeckEdits {
  int64_t revision_id = 0;
  std::vector<v1::SongEdit> edits;
};
using EditsByDeck = std::map<std::string, DeckEdits>;

absl::StatusOr<std::vector<std::string>> OwnDecks(const DeckClient& decks) {
  std::map<bool, std::vector<std::string>> by_sharing;
  RETURN_IF_ERROR(decks.ForEachPage(v1::ListDecksRequest(), [&](const v1::ListDecksResponse& page) {
    for (const v1::Deck& deck : page.decks()) by_sharing[deck.app().empty()].push_back(deck.name());
    return absl::OkStatus();
  }));
  // An app sees the shared decks too, but cannot change them.
  return by_sharing[!by_sharing.contains(false)];
}

// Returns whether the song needs any edit. Where decks are two years or more apart, the winner of
// the vote becomes a correction, so that it wins in a mix of only some of them too.
bool Settle(const std::vector<Copy>& copies, EditsByDeck& edits) {
  std::vector<YearClaim> votes;
  bool corrected = false;
  for (const Copy& copy : copies) {
    corrected |= copy.claim.weight == YearClaim::kCorrected;
    votes.push_back({copy.claim.year, YearClaim::kCorrected});
  }
  const auto [oldest, newest] = std::ranges::minmax(votes, {}, &YearClaim::year);
  const bool disputed = !corrected && newest.year - oldest.year >= 2;
  bool changed = false;
  for (const Copy& copy : copies) {
    const bool wins = disputed && VoteOnYear(votes) == copy.claim.year;
    if (!wins && copy.claim.weight != YearClaim::kDoubtful) continue;
    v1::SongEdit::Update& update = *edits[*copy.deck].edits.emplace_back().mutable_update();
    update.mutable_song()->set_song_id(copy.song_id);
    update.mutable_song()->set_year(copy.claim.year);
    update.mutable_update_mask()->add_paths(wins ? "year" : "year_doubt");
    changed = true;
  }
  return changed;
}

absl::Status Accept(const Arguments& arguments, Environment& environment) {
  ASSIGN_OR_RETURN(const DeckClient decks, DeckClient::Open(environment));
  std::vector<std::string> names = arguments.CommaList("DECK");
  if (names.empty()) {
    ASSIGN_OR_RETURN(names, OwnDecks(decks));
  }
  EditsByDeck edits;
  for (const std::string& name : names) edits[name];
  absl::flat_hash_map<std::string, std::vector<Copy>> by_key;
  int with_shared_links = 0;
  for (auto& entry : edits) {
    v1::ListSongsRequest request;
    request.set_deck(entry.first);
    request.set_page_size(1000);
    RETURN_IF_ERROR(decks.ForEachPage(request, [&](const v1::ListSongsResponse& page) {
      entry.second.revision_id = page.revision_id();
      for (const v1::Song& song : page.songs()) {
        if (song.year_doubt().starts_with(kSharedLinkDoubt)) {
          ++with_shared_links;
        } else {
          by_key[song.song_key()].push_back({&entry.first, song.song_id(), ClaimOf(song)});
        }
      }
      return absl::OkStatus();
    }));
  }
  int accepted = 0;
  for (const auto& [key, copies] : by_key) accepted += Settle(copies, edits);
  for (const auto& [name, deck] : edits)
    RETURN_IF_ERROR(decks.EditAll(name, deck.revision_id, deck.edits));
  const Output& output = environment.output();
  output.Line(
      output.json()
          ? absl::StrCat(R"({"accepted":)", accepted, "}")
          : absl::StrCat(
                "Accepted the years of ", CountOf(accepted, "song"), ". ",
                with_shared_links == 0
                    ? "None is held back now."
                    : absl::StrCat("Still held back for a link that may be another song's: ",
                                   CountOf(with_shared_links, "song"),
                                   ". `yearworm deck edit --link` sets or confirms one.")));
  return absl::OkStatus();
}

}  // namespace

Command DeckAcceptCommand() {
  return {.name = "accept",
          .summary = "Accept all doubtful years, so that their songs are dealt.",
          .details =
              "Where the decks disagree about a song, most of them decide, and a tie goes to the "
              "older year.",
          .example = "yearworm deck accept liked\nyearworm deck accept",
          .parameters = {{.name = "DECK",
                          .help = "A deck's name; default: all of yours",
                          .repeated = true}},
          .run = Accept};
}

}  // namespace yearworm::client
