#include "client/deck/song_advice.h"

#include <algorithm>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "api/refusal.h"
#include "client/deck/deck_client.h"
#include "client/deck/packs.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

using absl::StrCat;

constexpr size_t kNamesShown = 12;

std::string SomeOf(std::vector<std::string> names) {
  const bool has_more = names.size() > kNamesShown;
  if (has_more) names.resize(kNamesShown);
  return StrCat(SafeText(absl::StrJoin(names, ", ")), has_more ? " and more" : "");
}

// How many letters one has and the other lacks, in any order.
size_t Unlikeness(std::string one, std::string other) {
  std::ranges::sort(one);
  std::ranges::sort(other);
  std::string unshared;
  std::ranges::set_symmetric_difference(one, other, std::back_inserter(unshared));
  return unshared.size();
}

std::string DeckAdvice(const game::v1::Settings& settings,
                       const absl::StatusOr<DeckClient>& decks) {
  std::vector<std::string> names;
  if (decks.ok()) {
    deck::v1::ListDecksRequest request;
    request.set_page_size(1000);
    const auto page = decks->Call(request).value_or(deck::v1::ListDecksResponse());
    for (const deck::v1::Deck& known : page.decks()) names.push_back(known.name());
  }
  for (const std::string& wanted : settings.decks()) {
    if (std::ranges::count(names, wanted) > 0) continue;
    if (std::ranges::count(Packs(), wanted, &Pack::name) > 0) {
      return StrCat("A pack has to be installed first: yearworm deck install ", SafeText(wanted));
    }
    std::ranges::stable_sort(names, {}, [&](const auto& name) { return Unlikeness(name, wanted); });
  }
  return names.empty() ? "`yearworm deck list` lists the decks."
                       : StrCat("Try ", SomeOf(names), ". `yearworm deck list` lists them all.");
}

std::string FilterAdvice(const game::v1::Settings& settings,
                         const absl::StatusOr<DeckClient>& decks) {
  if (settings.tags().empty() && !settings.has_min_year() && !settings.has_max_year()) {
    return "Add another --deck. `yearworm deck packs` lists more songs to install.";
  }
  deck::v1::GetDeckRequest request;
  request.set_deck(settings.decks().empty() ? "builtin" : settings.decks(0));
  const std::string command = StrCat("`yearworm deck show ", SafeText(request.deck()), "`");
  if (settings.tags().empty()) return StrCat("Widen --years. ", command, " shows the decades.");
  std::vector<std::string> tags;
  if (decks.ok()) {
    const auto described = decks->Call(request).value_or(deck::v1::GetDeckResponse());
    for (const deck::v1::TagCount& count : described.tags()) tags.push_back(count.tag());
  }
  return StrCat("Leave --tag out", tags.empty() ? "" : ", or try ", SomeOf(tags), ". ", command,
                " shows the tags and the decades.");
}

}  // namespace

absl::Status WithSongAdvice(const absl::Status& outcome, const game::v1::Settings& settings,
                            Environment& environment) {
  const std::string reason = ReasonOf(outcome);
  if (reason != "DECK_NOT_FOUND" && reason != "DECK_TOO_SMALL") return outcome;
  const absl::StatusOr<DeckClient> decks = DeckClient::Open(environment);
  return Reworded(
      outcome, StrCat(outcome.message(), " ",
                      (reason == "DECK_NOT_FOUND" ? DeckAdvice : FilterAdvice)(settings, decks)));
}

}  // namespace yearworm::client
