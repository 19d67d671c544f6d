#include "client/play/bot_pacing.h"

#include <algorithm>
#include <utility>

#include "client/bots/bot.h"
#include "client/bots/focus.h"
#include "client/play/together.h"
#include "client/text/people.h"

namespace yearworm::play {
namespace {

// Long enough to scan the code and hear a few bars.
constexpr int kUnitsToChallenge = 15;
constexpr int kUnitsToRead = 6;

bool HasPerson(const v1::Player& player) {
  return !std::ranges::all_of(client::PeopleIn(player), IsBotName, &v1::Member::name);
}

// In Together, bots commit last, and lead the match only where no person sits.
bool IsLeftToPeople(const Table& table, const v1::Move& move) {
  if (move.has_commit() || move.has_buy()) return AwaitsPeople(table);
  return !move.has_place() && !move.has_guess() && !table.People().empty();
}

// Counts a team once.
int CountPeople(const v1::Match& view) {
  return std::ranges::count_if(view.players(), [](const v1::Player& player) {
    return !player.departed() && HasPerson(player);
  });
}

}  // namespace

std::optional<v1::Move> BotPacing::TakeDueMove(const Table& table, bool people_occupied) {
  const std::tuple<std::string, int, int> scene(table.view.match_id(), table.view.turn().draw(),
                                                table.view.phase());
  if (std::exchange(scene_, scene) != scene) {
    scene_start_ = table.now;
    pause_ended_ = false;
    version_ = 0;
  }
  if (std::exchange(version_, table.view.version()) != table.view.version()) Plan(table);
  if (people_occupied) {
    scene_start_ = table.now;
    return std::nullopt;
  }
  const absl::Duration delay = pause_ended_ ? absl::ZeroDuration() : std::max(beat_, pause_);
  if (table.now < std::max(scene_start_ + delay, not_before_)) return std::nullopt;
  return std::exchange(planned_, std::nullopt);
}

std::optional<BotPause> BotPacing::pause() const {
  if (!planned_.has_value() || pause_ended_ || pause_ == absl::ZeroDuration()) return std::nullopt;
  return BotPause{.end = scene_start_ + pause_, .length = pause_};
}

void BotPacing::RetryAt(absl::Time time) {
  not_before_ = time;
  version_ = 0;
}

void BotPacing::Plan(const Table& table) {
  planned_.reset();
  // The active bot is asked last, so that the others can challenge before it reveals.
  std::vector<int> seats = table.Bots();
  std::stable_partition(seats.begin(), seats.end(),
                        [&](int seat) { return seat != table.view.active_seat(); });
  v1::Match view = table.view;
  // Where there are people to judge a near miss, the bots leave it to them.
  if (view.turn().has_result() && CountPeople(view) > 1) view.mutable_turn()->clear_result();
  for (const int seat : seats) {
    if (table.IsTogether()) bots::FocusOn(seat, view);
    planned_ = MoveOfSeat(table, view, seat);
    if (table.IsTogether() && planned_.has_value() && IsLeftToPeople(table, *planned_))
      planned_.reset();
    if (!planned_.has_value()) continue;
    // Giving up on a match is for its people to decide.
    if (planned_->has_finish() && CountPeople(table.view) > 0) planned_->mutable_next();
    beat_ = BeatBefore(table, *planned_);
    pause_ = PauseBefore(table, *planned_);
    return;
  }
}

// A team of bots knows what any of them knows. A bot in a team with people leaves the moves to
// them, and only names a song that they have placed and not named.
std::optional<v1::Move> BotPacing::MoveOfSeat(const Table& table, const v1::Match& view, int seat) {
  const v1::Card* song = nullptr;
  int mover = 0;
  for (const v1::Member& bot : client::PeopleIn(view.players(seat))) {
    if (song != nullptr || bot.access_id() != table.access_id || !IsBotName(bot.name())) continue;
    song = Recall(songs_, view.turn().qr_payload(), bot.name());
    mover = bot.player_id();
  }
  std::optional<v1::Move> move = bots::ChooseMove(view, seat, random_, song);
  if (!move.has_value() || (HasPerson(view.players(seat)) && !move->has_guess()))
    return std::nullopt;
  move->set_player_id(mover);
  return move;
}

absl::Duration BotPacing::PauseBefore(const Table& table, const v1::Move& move) const {
  if (move.has_next() && CountPeople(table.view) > 0) return kUnitsToRead * pace_.pause;
  const std::vector<int> bots = table.Bots();
  const bool bots_turn = std::count(bots.begin(), bots.end(), table.view.active_seat()) > 0;
  if (bots_turn && table.view.phase() == v1::PHASE_PLACED &&
      !table.WhoMay(v1::MOVE_KIND_CHALLENGE).empty()) {
    return kUnitsToChallenge * pace_.pause;
  }
  return absl::ZeroDuration();
}

absl::Duration BotPacing::BeatBefore(const Table& table, const v1::Move& move) const {
  // The first call gets the challenge, and people cannot outrun a bot.
  const bool races_people = move.has_challenge() && !table.WhoMay(v1::MOVE_KIND_CHALLENGE).empty();
  // Otherwise the bots answer someone at this keyboard at once, who could move on at any moment.
  if (move.has_override() || move.has_commit() ||
      (!table.IsTogether() && table.IsPersonHere(table.view.active_seat()) && !races_people)) {
    return absl::ZeroDuration();
  }
  absl::Duration beat = (move.has_next() || races_people ? 3 : 1.5) * pace_.beat;
  for (const v1::Clock clock : {v1::CLOCK_PREVIEW, v1::CLOCK_CHALLENGE_WINDOW, v1::CLOCK_TURN}) {
    if (const auto deadline = table.Deadline(clock)) {
      beat = std::min(beat, (*deadline - table.now) / 3);
    }
  }
  return beat;
}

}  // namespace yearworm::play
