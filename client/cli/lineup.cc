#include "client/cli/lineup.h"

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_split.h"
#include "client/cli/output.h"

namespace yearworm::client {
namespace {

bool HasOneTeam(const Lineup& lineup) {
  return std::ranges::adjacent_find(lineup.teams, std::not_equal_to()) == lineup.teams.end();
}

}  // namespace

void Lineup::Add(std::string name, std::string team) {
  names.push_back(std::move(name));
  teams.push_back(std::move(team));
}

std::vector<std::string> Lineup::Seats() const {
  std::vector<std::string> seats;
  for (size_t i = 0; i < names.size(); ++i) {
    const std::string& seat = teams[i].empty() ? names[i] : teams[i];
    if (std::ranges::count(seats, seat) == 0) seats.push_back(seat);
  }
  return seats;
}

void Lineup::WriteTo(game::v1::CreateMatchRequest& request) const {
  request.mutable_player_names()->Add(names.begin(), names.end());
  if (!HasOneTeam(*this)) return request.mutable_player_teams()->Add(teams.begin(), teams.end());
  request.set_team(teams.empty() ? common_team : teams.front());
}

absl::Status Lineup::WriteTo(game::v1::JoinMatchRequest& request) const {
  if (!HasOneTeam(*this)) return UsageError("Join with one team at a time, or with none.");
  request.mutable_player_names()->Add(names.begin(), names.end());
  request.set_team(teams.empty() ? common_team : teams.front());
  return absl::OkStatus();
}

Parameter TeamParameter() {
  return {.name = "--team",
          .help = "Seat the players in this team. For several teams, give TEAM=NAME,NAME for each",
          .value_name = "TEAM",
          .repeated = true};
}

absl::StatusOr<Lineup> LineupOf(const std::vector<std::string>& names, const Arguments& arguments) {
  const std::vector<std::string> flags = arguments.List("--team");
  Lineup lineup;
  // With names beside it, a single flag is the team's whole name, even if that has a "=".
  const bool one_team = flags.size() == 1 && (!names.empty() || !absl::StrContains(flags[0], '='));
  for (const std::string& name : names) lineup.Add(name, one_team ? flags[0] : "");
  if (one_team) {
    lineup.common_team = flags[0];
    return lineup;
  }
  for (const std::string& flag : flags) {
    const std::pair<std::string, std::string> parts = absl::StrSplit(flag, absl::MaxSplits('=', 1));
    const size_t before = lineup.names.size();
    for (const absl::string_view name : absl::StrSplit(parts.second, ',', absl::SkipWhitespace())) {
      lineup.Add(std::string(absl::StripAsciiWhitespace(name)), parts.first);
    }
    if (lineup.names.size() > before) continue;
    if (!names.empty()) {
      return UsageError("Say who is in which team, as in: --team Kids=Ann,Bo --team Parents=Cy,Di");
    }
    lineup.Add(parts.first);
  }
  return lineup;
}

}  // namespace yearworm::client
