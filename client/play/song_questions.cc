#include "client/play/song_questions.h"

#include <algorithm>
#include <map>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_split.h"
#include "api/refusal.h"
#include "client/cli/year_range.h"
#include "client/deck/deck_client.h"
#include "client/deck/packs.h"

namespace yearworm::play {
namespace {

using absl::StrCat;
using Names = std::vector<std::string>;

constexpr char kDefaultDeck[] = "builtin";
constexpr char kTagForChildren[] = "family-friendly";
// The limit of Settings.decks.
constexpr size_t kMaxDecks = 100;

// A deck, or a pack that is yet to be installed.
struct Offer {
  std::string name;
  int songs = 0;
  bool installed = true;
};

// The decks come first.
absl::StatusOr<std::vector<Offer>> Offers(const client::DeckClient& decks) {
  std::vector<Offer> offers;
  RETURN_IF_ERROR(decks.ForEachPage(deck::v1::ListDecksRequest(), [&](const auto& page) {
    for (const deck::v1::Deck& known : page.decks())
      offers.push_back({known.name(), known.song_count()});
    return absl::OkStatus();
  }));
  for (const client::Pack& pack : client::Packs()) {
    if (std::ranges::count(offers, pack.name, &Offer::name) == 0) {
      offers.push_back({pack.name, pack.songs, /*installed=*/false});
    }
  }
  return offers;
}

Lines ListOffers(const std::vector<Offer>& offers, bool installed, int columns) {
  constexpr int kColumnWidth = 38;
  Lines items;
  for (size_t i = 0; i < offers.size(); ++i) {
    if (offers[i].installed != installed) continue;
    items.push_back(Line(StrCat("  ", i + 1, " ", offers[i].name), kBold)
                        .Add(StrCat(" ", offers[i].songs), kQuiet)
                        .PadTo(kColumnWidth));
  }
  return Flow(items, 1, columns - 1);
}

// Prints as many of `lines` as fit above the next question, and leaves the rest in `lines`.
void PrintPage(Questions& questions, Lines& lines) {
  constexpr int kOtherRows = 7;
  const int count =
      std::min<int>(std::ssize(lines), std::max(questions.display().rows - kOtherRows, 3));
  for (int i = 0; i < count; ++i) questions.Print(lines[i]);
  lines.erase(lines.begin(), lines.begin() + count);
  if (!lines.empty()) questions.Print(Line("  Type more to see the rest.", kGold));
}

// Adds the offers that `word` names, by a number or a name. False if it names none.
bool AddNamed(absl::string_view word, const std::vector<Offer>& offers,
              std::vector<Offer>& chosen) {
  const size_t before = chosen.size();
  for (size_t i = 0; i < offers.size(); ++i) {
    if (absl::EqualsIgnoreCase(word, offers[i].name) || word == StrCat(i + 1) ||
        absl::EqualsIgnoreCase(word, offers[i].installed ? "all" : "all packs")) {
      chosen.push_back(offers[i]);
    }
  }
  return chosen.size() > before;
}

// The offers that an answer names, with commas or spaces between. A name may have spaces too.
absl::StatusOr<std::vector<Offer>> Chosen(const std::string& answer,
                                          const std::vector<Offer>& offers) {
  std::vector<Offer> chosen;
  for (const absl::string_view piece : absl::StrSplit(answer, ',')) {
    const Names words = absl::StrSplit(piece, ' ', absl::SkipWhitespace());
    for (auto first = words.begin(), end = first; first != words.end(); first = end) {
      end = words.end();
      while (end != first && !AddNamed(absl::StrJoin(first, end, " "), offers, chosen)) --end;
      if (end == first) {
        return absl::NotFoundError(
            StrCat("\"", *first, "\" is not on offer. Type numbers or names."));
      }
    }
  }
  if (chosen.size() > kMaxDecks) return absl::OutOfRangeError("A match mixes at most 100 decks.");
  return chosen;
}

absl::StatusOr<Names> TakeAnswer(const std::string& answer, const std::vector<Offer>& offers,
                                 client::Environment& environment) {
  ASSIGN_OR_RETURN(const std::vector<Offer> chosen, Chosen(answer, offers));
  Names names;
  Names packs;
  for (const Offer& offer : chosen) {
    if (std::ranges::count(names, offer.name) > 0) continue;
    names.push_back(offer.name);
    if (!offer.installed) packs.push_back(offer.name);
  }
  if (!packs.empty()) RETURN_IF_ERROR(client::InstallPacks(packs, environment));
  return names;
}

void AskForDecks(Questions& questions, const client::DeckClient& decks,
                 client::Environment& environment, game::v1::Settings& settings) {
  const absl::StatusOr<std::vector<Offer>> offers = Offers(decks);
  if (!offers.ok()) return;
  questions.Print(Line());
  questions.Print(
      Line("Which songs?", kAccent).Add("  Choose one deck or several, or type all.", kQuiet));
  Lines unseen = ListOffers(*offers, /*installed=*/true, questions.display().columns);
  PrintPage(questions, unseen);
  questions.Print(Line("  Type kids for the built-in songs that are fit for children.", kQuiet));
  if (const auto packs = std::ranges::count(*offers, false, &Offer::installed); packs > 0) {
    questions.Print(Line(
        StrCat("  Type packs to see ", packs, " more, which are downloaded when you choose them."),
        kQuiet));
  }
  for (std::string answer;
       !(answer = questions.Ask("  Decks", StrCat("Enter for ", kDefaultDeck))).empty();) {
    const absl::StatusOr<Names> names = TakeAnswer(answer, *offers, environment);
    if (names.ok()) return settings.mutable_decks()->Add(names->begin(), names->end());
    if (absl::EqualsIgnoreCase(answer, "kids")) return settings.add_tags(kTagForChildren);
    if (absl::EqualsIgnoreCase(answer, "packs")) {
      unseen = ListOffers(*offers, /*installed=*/false, questions.display().columns);
      unseen.emplace_back("  Or type all packs.", kQuiet);
    } else if (!absl::EqualsIgnoreCase(answer, "more")) {
      questions.Print(Line(StrCat("  ", names.status().message()), kBad));
      continue;
    }
    PrintPage(questions, unseen);
  }
}

void PrintDecades(Questions& questions, const client::DeckClient& decks,
                  const game::v1::Settings& settings) {
  Names names(settings.decks().begin(), settings.decks().end());
  if (names.empty()) names.emplace_back(kDefaultDeck);
  std::map<int, int> decades;
  for (const std::string& name : names) {
    deck::v1::GetDeckRequest request;
    request.set_deck(name);
    const auto described = decks.Call(request).value_or(deck::v1::GetDeckResponse());
    for (const deck::v1::DecadeCount& count : described.decades())
      decades[count.decade()] += count.songs();
  }
  Lines items;
  for (const auto& [decade, songs] : decades) {
    items.push_back(
        Line(StrCat("  ", decade, "s"), kBold).Add(StrCat(" ", Count(songs, "song")), kQuiet));
  }
  questions.PrintAcross(items);
}

}  // namespace

void AskForSongs(Questions& questions, client::Environment& environment,
                 game::v1::Settings& settings) {
  const absl::StatusOr<client::DeckClient> decks = client::DeckClient::Open(environment);
  if (decks.ok() && settings.decks().empty()) AskForDecks(questions, *decks, environment, settings);
  if (settings.has_min_year() || settings.has_max_year()) return;
  questions.Print(Line());
  questions.Print(
      Line("From which years?", kAccent).Add("  Such as 80s, 70s-90s or 1995-2010.", kQuiet));
  if (decks.ok()) PrintDecades(questions, *decks, settings);
  for (std::string answer; !(answer = questions.Ask("  Years", "Enter for all")).empty();) {
    if (const auto years = client::ParseYearRange(answer);
        years && years->first <= years->last.value_or(9999)) {
      if (years->first) settings.set_min_year(*years->first);
      if (years->last) settings.set_max_year(*years->last);
      return;
    }
    questions.Print(Line(StrCat("  Type years like ", client::kYearRangeExamples, "."), kBad));
  }
}

}  // namespace yearworm::play
