#include "client/text/describe_crowd.h"

#include <vector>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/text/count.h"
#include "client/text/describe.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace v1 = game::v1;

std::string DescribeRoundResult(const v1::RoundResult& result) {
  const std::string card = absl::StrCat("It is ", DescribeCard(result.card()), ". ");
  if (result.answered() == 0) return card + "Nobody answered.";
  return absl::StrCat(card, result.won(), " of ", result.answered(), " got it; ",
                      result.too_early(), " placed it too early, and ", result.too_late(),
                      " too late.");
}

std::string DescribeProgress(const v1::Crowd& crowd) {
  return absl::StrCat(crowd.committed(), " of ", crowd.seats(),
                      crowd.committed() == 1 ? " has" : " have", " committed.");
}

std::string DescribeAnswer(const v1::Player& player) {
  const v1::Answer& answer = player.answer();
  std::vector<std::string> parts;
  if (answer.bought()) parts.emplace_back("bought");
  if (answer.has_slot()) parts.push_back(absl::StrCat("slot ", answer.slot()));
  if (!answer.guess().title().empty())
    parts.push_back(absl::StrCat("\"", SafeText(answer.guess().title()), "\""));
  if (!answer.guess().artist().empty()) parts.push_back("by " + SafeText(answer.guess().artist()));
  if (answer.guess().year() != 0) parts.push_back(absl::StrCat(answer.guess().year()));
  return absl::StrJoin(parts, ", ");
}

std::string DescribeStanding(const v1::Player& player) {
  if (player.place() == 0) return "    " + SafeText(player.name());
  return absl::StrFormat("%2d. %s: %s, %s", player.place(), SafeText(player.name()),
                         Count(player.card_count(), "card"), Count(player.tokens(), "token"));
}

}  // namespace yearworm::client
