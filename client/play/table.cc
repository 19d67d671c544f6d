#include "client/play/table.h"

#include <algorithm>

#include "absl/strings/match.h"
#include "api/timestamp.h"
#include "client/text/moves.h"
#include "client/text/people.h"

namespace yearworm::play {
namespace {

const v1::AllowedMove* Find(const google::protobuf::RepeatedPtrField<v1::AllowedMove>& moves,
                            v1::MoveKind kind) {
  for (const v1::AllowedMove& move : moves) {
    if (move.kind() == kind) return &move;
  }
  return nullptr;
}

std::vector<int> SeatsHere(const Table& table, bool bots) {
  std::vector<int> seats;
  for (int seat = 0; seat < table.view.players_size(); ++seat) {
    const v1::Player& player = table.view.players(seat);
    const auto fits = [&](const v1::Member& person) {
      return person.access_id() == table.access_id && IsBotName(person.name()) == bots;
    };
    if (!player.departed() && std::ranges::any_of(client::PeopleIn(player), fits))
      seats.push_back(seat);
  }
  return seats;
}

}  // namespace

std::vector<int> Table::People() const { return SeatsHere(*this, false); }

std::vector<int> Table::Bots() const { return SeatsHere(*this, true); }

bool Table::IsPersonHere(int seat) const {
  const std::vector<int> people = People();
  return std::find(people.begin(), people.end(), seat) != people.end();
}

bool Table::HasRemotePlayers() const {
  return std::ranges::any_of(view.players(), [&](const v1::Player& player) {
    return !player.departed() &&
           std::ranges::any_of(client::PeopleIn(player), [&](const v1::Member& person) {
             return person.access_id() != access_id;
           });
  });
}

bool Table::IsAway(int seat) const {
  return std::ranges::all_of(client::PeopleIn(view.players(seat)), [&](const v1::Member& person) {
    return away.contains(person.access_id());
  });
}

bool Table::HasSong() const {
  const v1::Turn& turn = view.turn();
  return (!turn.qr_payload().empty() || turn.qr_payload_is_search()) && !turn.has_result() &&
         !view.finished();
}

bool Table::MayStart() const {
  return view.phase() == v1::PHASE_LOBBY && !view.players().empty() &&
         (IsHost() || (view.stalled() && !view.paused() && !People().empty()));
}

bool Table::HasClip() const {
  const std::string& link = view.turn().qr_payload();
  return absl::StrContains(link, "/clip/") && !absl::StrContains(link, "/clip/song/");
}

bool Table::NeedsName() const {
  return view.settings().year_to_win() ||
         view.settings().name_to_win() == v1::NAME_RULE_TITLE_OR_ARTIST ||
         view.settings().name_to_win() == v1::NAME_RULE_TITLE_AND_ARTIST;
}

const v1::AllowedMove* Table::Allowed(int seat, v1::MoveKind kind) const {
  return seat < view.players_size() ? Find(view.players(seat).allowed_moves(), kind) : nullptr;
}

const v1::AllowedMove* Table::AllowedToHost(v1::MoveKind kind) const {
  return IsHost() ? Find(view.host_moves(), kind) : nullptr;
}

std::vector<int> Table::WhoMay(v1::MoveKind kind) const {
  std::vector<int> seats = People();
  std::erase_if(seats, [&](int seat) { return Allowed(seat, kind) == nullptr; });
  return seats;
}

std::optional<absl::Time> Table::Deadline(v1::Clock clock) const {
  for (const v1::Deadline& deadline : view.deadlines()) {
    if (deadline.clock() == clock) return FromProto(deadline.expire_time());
  }
  return std::nullopt;
}

v1::Move Table::NewMove(v1::MoveKind kind, std::optional<int> seat) const {
  v1::Move move = client::EmptyMove(kind);
  if (seat.has_value()) move.set_seat(*seat);
  if (const v1::AllowedMove* allowed = AllowedToHost(kind);
      allowed != nullptr && !allowed->turns().empty()) {
    move.mutable_take_back()->set_turn(allowed->turns(0).number());
    return move;
  }
  const bool about_the_card = !move.has_finish() && !move.has_leave() && !move.has_remove() &&
                              !move.has_pause() && !move.has_resume();
  if (about_the_card && view.turn().draw() > 0) move.set_draw(view.turn().draw());
  return move;
}

}  // namespace yearworm::play
