#include "client/bots/bot.h"

#include <algorithm>
#include <numeric>

namespace yearworm::bots {
namespace {

namespace v1 = game::v1;

// Where most songs of most decks lie, and how many face-up cards that belief is worth.
constexpr int kUsualFirstYear = 1955;
constexpr int kUsualLastYear = 2024;
constexpr double kBeliefInCards = 12;

// Buying is better than guessing once the best slot is less likely than this.
constexpr double kBuyBelow = 0.4;
// A challenge costs a third of a bought card, so much longer odds than that are a waste.
constexpr double kChallengeFrom = 0.25;
constexpr double kSkipBelow = 0.3;
constexpr double kSkipShare = 0.1;
constexpr int kHopelessRounds = 10;

const v1::AllowedMove* FindAllowed(const v1::Player& player, v1::MoveKind kind) {
  for (const v1::AllowedMove& allowed : player.allowed_moves()) {
    if (allowed.kind() == kind) return &allowed;
  }
  return nullptr;
}

// In [0, 1). The standard distributions differ between libraries, and a seed should not.
double Uniform(std::mt19937_64& random) { return static_cast<double>(random() >> 11) * 0x1p-53; }

bool NeedsName(const v1::Match& view) {
  return view.settings().year_to_win() ||
         view.settings().name_to_win() == v1::NAME_RULE_TITLE_OR_ARTIST ||
         view.settings().name_to_win() == v1::NAME_RULE_TITLE_AND_ARTIST;
}

// Whether ten rounds have left everyone with no more than a starter and one bought card.
bool IsHopeless(const v1::Match& view) {
  return NeedsName(view) && view.turn().number() > kHopelessRounds * view.players_size() &&
         std::all_of(view.players().begin(), view.players().end(),
                     [](const v1::Player& player) { return player.timeline_size() <= 2; });
}

// The likeliest of the allowed slots. Near ties go either way, so that bots differ.
int LikeliestSlot(const v1::AllowedMove& allowed, const std::vector<double>& odds,
                  std::mt19937_64& random) {
  int best = allowed.slots(0);
  double best_score = -1;
  for (const int slot : allowed.slots()) {
    const double score = odds.at(slot) * (1 + 0.3 * Uniform(random));
    if (score > best_score) {
      best = slot;
      best_score = score;
    }
  }
  return best;
}

// Each of these fills in `move` and returns true, or leaves it alone.

// A bot that knows the song places it, names it, and challenges whoever has placed it wrongly.
bool PlayKnownSong(const v1::Match& view, const v1::Player& self, const v1::Card& song,
                   v1::Move& move) {
  const auto& timeline = view.players(view.active_seat()).timeline();
  const auto slot_after = [&](int year) {
    return std::ranges::upper_bound(timeline, year, {}, &v1::Card::year) - timeline.begin();
  };
  const int first = slot_after(song.year() - 1);
  const int last = slot_after(song.year());
  const v1::Turn& turn = view.turn();
  v1::Guess guess;
  guess.set_title(song.title());
  guess.set_artist(song.artist());
  guess.set_year(song.year());
  const bool name_counts = NeedsName(view) || view.settings().name_bonus() != v1::NAME_RULE_NONE;
  if (!turn.has_slot() && FindAllowed(self, v1::MOVE_KIND_PLACE) != nullptr) {
    move.mutable_place()->set_slot(last);
  } else if (name_counts && !turn.has_guess() &&
             FindAllowed(self, v1::MOVE_KIND_GUESS) != nullptr) {
    *move.mutable_guess() = guess;
  } else if ((turn.slot() < first || turn.slot() > last) &&
             FindAllowed(self, v1::MOVE_KIND_CHALLENGE) != nullptr) {
    move.mutable_challenge()->set_slot(last);
    move.mutable_challenge()->set_doubted_slot(turn.slot());
    *move.mutable_challenge()->mutable_guess() = guess;
  } else if (FindAllowed(self, v1::MOVE_KIND_PASS) != nullptr) {
    move.mutable_pass();
  }
  return move.kind_case() != v1::Move::KIND_NOT_SET;
}

bool PlaceOrPay(const v1::Match& view, const v1::Player& self, std::mt19937_64& random,
                v1::Move& move) {
  const v1::AllowedMove* place = FindAllowed(self, v1::MOVE_KIND_PLACE);
  if (place == nullptr || place->slots().empty() || view.turn().has_slot()) return false;
  const std::vector<double> odds = SlotOdds(view);
  const int slot = LikeliestSlot(*place, odds, random);
  const bool can_buy = FindAllowed(self, v1::MOVE_KIND_BUY) != nullptr;
  const bool last_card = self.timeline_size() + 1 == view.settings().target();
  if (can_buy && (NeedsName(view) || last_card || odds[slot] < kBuyBelow)) {
    move.mutable_buy();
  } else if (FindAllowed(self, v1::MOVE_KIND_SKIP) != nullptr && !can_buy && !last_card &&
             odds[slot] < kSkipBelow && Uniform(random) < kSkipShare) {
    // Another unheard song is no easier, so only a token that will never buy a card goes on it.
    move.mutable_skip();
  } else {
    move.mutable_place()->set_slot(slot);
  }
  return true;
}

bool ChallengeOrPass(const v1::Match& view, const v1::Player& self, std::mt19937_64& random,
                     v1::Move& move) {
  const v1::AllowedMove* challenge = FindAllowed(self, v1::MOVE_KIND_CHALLENGE);
  const bool owes_answer = view.turn().has_challenge();
  if (challenge != nullptr && !challenge->slots().empty() && (owes_answer || !NeedsName(view))) {
    const std::vector<double> odds = SlotOdds(view);
    const int slot = LikeliestSlot(*challenge, odds, random);
    // The other player may have heard the song, so the less likely their slot, the bolder the bot.
    const double doubt = 0.15 + odds[slot] - odds.at(view.turn().slot());
    if (owes_answer || (odds[slot] >= kChallengeFrom && Uniform(random) < doubt)) {
      move.mutable_challenge()->set_slot(slot);
      if (!owes_answer) move.mutable_challenge()->set_doubted_slot(view.turn().slot());
      return true;
    }
  }
  if (FindAllowed(self, v1::MOVE_KIND_PASS) == nullptr) return false;
  move.mutable_pass();
  return true;
}

// Someone who plays against bots alone has nobody else to forgive a typo.
bool ForgiveTypo(const v1::Match& view, const v1::Player& self, v1::Move& move) {
  const v1::AllowedMove* allowed = FindAllowed(self, v1::MOVE_KIND_OVERRIDE);
  if (allowed == nullptr) return false;
  const v1::Result& result = view.turn().result();
  for (const v1::Attempt* attempt : {&result.placement(), &result.challenge()}) {
    if (attempt->near_miss() &&
        std::count(allowed->seats().begin(), allowed->seats().end(), attempt->seat()) > 0) {
      move.mutable_override()->set_author_seat(attempt->seat());
      return true;
    }
  }
  return false;
}

bool CommitAnswer(const v1::Player& self, v1::Move& move) {
  if (FindAllowed(self, v1::MOVE_KIND_COMMIT) == nullptr) return false;
  move.mutable_commit();
  return true;
}

// One seat moves the turn along, so that bots don't race each other.
bool LeadsTurn(const v1::Match& view, int seat) {
  if (!view.players(view.active_seat()).departed()) return seat == view.active_seat();
  return !view.turn_order().empty() && seat == view.turn_order(0);
}

bool MoveAlong(const v1::Match& view, const v1::Player& self, v1::Move& move) {
  if (FindAllowed(self, v1::MOVE_KIND_PLAY) != nullptr) {
    move.mutable_play();
  } else if (!view.has_crowd() && FindAllowed(self, v1::MOVE_KIND_REVEAL) != nullptr) {
    move.mutable_reveal();
  } else if (FindAllowed(self, v1::MOVE_KIND_NEXT) == nullptr) {
    return false;
  } else if (IsHopeless(view) && FindAllowed(self, v1::MOVE_KIND_FINISH) != nullptr) {
    move.mutable_finish();
  } else {
    move.mutable_next();
  }
  return true;
}

}  // namespace

std::vector<double> SlotOdds(const v1::Match& view) {
  const auto& timeline = view.players(view.active_seat()).timeline();
  const v1::Settings& settings = view.settings();
  const int last = settings.has_max_year() ? settings.max_year() : kUsualLastYear;
  const int first = settings.has_min_year() ? settings.min_year() : kUsualFirstYear;
  const double span = std::max(last - first + 1, 1);

  std::vector<double> odds(timeline.size() + 1);
  for (int slot = 0; slot <= timeline.size(); ++slot) {
    const int from = slot == 0 ? first : std::max(first, timeline[slot - 1].year());
    const int to = slot == timeline.size() ? last : std::min(last, timeline[slot].year());
    // No slot is impossible: a deck may hold any year.
    odds[slot] = kBeliefInCards * std::max(to - from + 1.0, 0.5) / span;
  }
  for (int seat = 0; seat < view.players_size(); ++seat) {
    if (seat == view.active_seat()) continue;
    int slot = 0;
    for (const v1::Card& card : view.players(seat).timeline()) {
      while (slot < timeline.size() && timeline[slot].year() < card.year()) ++slot;
      odds[slot] += 1;
    }
  }
  const double total = std::accumulate(odds.begin(), odds.end(), 0.0);
  for (double& chance : odds) chance /= total;
  return odds;
}

std::optional<v1::Move> ChooseMove(const v1::Match& view, int seat, std::mt19937_64& random,
                                   const v1::Card* song) {
  if (seat < 0 || seat >= view.players_size()) return std::nullopt;
  const v1::Player& self = view.players(seat);
  v1::Move move;
  const bool plays_the_card = song != nullptr ? PlayKnownSong(view, self, *song, move)
                                              : PlaceOrPay(view, self, random, move) ||
                                                    ChallengeOrPass(view, self, random, move);
  if (!plays_the_card && !CommitAnswer(self, move) && !ForgiveTypo(view, self, move) &&
      !(LeadsTurn(view, seat) && MoveAlong(view, self, move))) {
    return std::nullopt;
  }
  move.set_seat(seat);
  move.set_draw(view.turn().draw());
  return move;
}

}  // namespace yearworm::bots
