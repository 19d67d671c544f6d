#include "client/text/people.h"

#include <unicode/normalizer2.h>

#include <algorithm>

#include "absl/strings/ascii.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;

icu::UnicodeString Folded(absl::string_view name) {
  name = absl::StripAsciiWhitespace(name);
  const auto text = icu::UnicodeString::fromUTF8(icu::StringPiece(name.data(), name.size()));
  UErrorCode error = U_ZERO_ERROR;
  const icu::Normalizer2* folder = icu::Normalizer2::getNFKCCasefoldInstance(error);
  return U_SUCCESS(error) ? folder->normalize(text, error) : text;
}

}  // namespace

std::vector<v1::Member> PeopleIn(const v1::Player& player) {
  if (!player.members().empty()) return {player.members().begin(), player.members().end()};
  v1::Member single;
  single.set_name(player.name());
  single.set_access_id(player.access_id());
  single.set_player_id(player.player_id());
  return {single};
}

std::vector<Named> EveryoneIn(const v1::Match& match) {
  std::vector<Named> everyone;
  for (int seat = 0; seat < match.players_size(); ++seat) {
    const v1::Player& player = match.players(seat);
    Named& whole = everyone.emplace_back(Named{seat, player.name(), player.player_id()});
    for (const v1::Member& person : PeopleIn(player))
      whole.access_ids.push_back(person.access_id());
    for (const v1::Member& member : player.members()) {
      everyone.push_back({seat, member.name(), member.player_id(), {member.access_id()}});
    }
  }
  return everyone;
}

std::optional<Named> FindByName(const v1::Match& match, absl::string_view name) {
  std::optional<Named> found;
  int best = -1;
  for (const Named& someone : EveryoneIn(match)) {
    if (Folded(someone.name) != Folded(name)) continue;
    // Of a team and a member who share a name, the member comes later and is meant.
    const int fit =
        (match.players(someone.seat).departed() ? 0 : 2) + (someone.name == name ? 1 : 0);
    if (fit >= best) found = someone;
    best = std::max(best, fit);
  }
  return found;
}

}  // namespace yearworm::client
