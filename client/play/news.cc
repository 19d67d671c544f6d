#include "client/play/news.h"

#include <set>
#include <vector>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "absl/strings/strip.h"
#include "client/text/describe.h"
#include "client/text/describe_crowd.h"
#include "client/text/people.h"

namespace yearworm::play {
namespace {

using absl::StrCat;
using v1::Event;

constexpr char kLastTurn[] = "Last turn: ";

std::string Summary(const v1::Result& result, const v1::Match& view) {
  const std::string card = client::DescribeCard(result.card());
  if (!result.has_owner_seat()) return StrCat("Nobody won ", card, ".");
  const char* verb = result.fate() == v1::CARD_FATE_STOLEN   ? " stole "
                     : result.fate() == v1::CARD_FATE_BOUGHT ? " bought "
                                                             : " won ";
  return StrCat(client::NameOfSeat(view, result.owner_seat()), verb, card, ".");
}

std::string NewsOf(const Event& event, const v1::Match& view) {
  switch (event.kind_case()) {
    case Event::kCardRevealed:
      return Summary(event.card_revealed().result(), view);
    case Event::kNameOverridden:
      return Summary(event.name_overridden().result(), view);
    case Event::kYearCorrected:
      return Summary(event.year_corrected().result(), view);
    case Event::kMatchStarted:
      return std::string(absl::StripPrefix(client::DescribeLeftOut(event.match_started()), " "));
    case Event::kTurnStarted:
    case Event::kCardDrawn:
    case Event::kLinkReleased:
    case Event::kTokensChanged:
    case Event::kStarterDealt:
    case Event::kPassed:
    case Event::kClockExpired:
    case Event::kMemberMoved:
      return "";
    default:
      return client::DescribeEvent(event, view);
  }
}

}  // namespace

std::string NewsAfter(const std::string& before, const v1::Update& update) {
  if (const v1::Crowd& crowd = update.match().crowd();
      crowd.has_result() || crowd.has_previous_result()) {
    return crowd.has_result()
               ? client::DescribeRoundResult(crowd.result())
               : StrCat("Last round: ", client::DescribeCard(crowd.previous_result().card()), ".");
  }
  std::string news = before;
  std::vector<std::string> sentences;
  for (const Event& event : update.events()) {
    if (event.has_match_started()) news.clear();
    // Under a new song, the last card would read as its answer.
    if (event.has_turn_started() && !news.empty() && !absl::StartsWith(news, kLastTurn)) {
      news.insert(0, kLastTurn);
    }
    if (std::string sentence = NewsOf(event, update.match()); !sentence.empty()) {
      sentences.push_back(std::move(sentence));
    }
  }
  return sentences.empty() ? news : absl::StrJoin(sentences, " ");
}

std::string DescribeBots(const Table& table) {
  std::set<int> percents;
  for (const client::Named& someone : client::EveryoneIn(table.view)) {
    if (IsBotName(someone.name) && someone.access_ids == std::vector{table.access_id}) {
      percents.insert(LevelOf(someone.name).percent);
    }
  }
  if (percents.empty()) return "";
  if (!table.bots_know_songs) return "The bots know none of these songs, and go by the odds.";
  return StrCat("The bots have read the deck: each knows ", absl::StrJoin(percents, "% or "),
                "% of its songs.");
}

}  // namespace yearworm::play
