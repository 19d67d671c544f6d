#include "services/game/rules/judging.h"

#include <algorithm>

namespace yearworm::game::rules {
namespace {

// Whether an attempt's name meets `rule`. A rule of none asks for nothing.
bool Meets(const v1::Attempt& attempt, v1::NameRule rule, bool forgive_typos) {
  if (rule == v1::NAME_RULE_NONE || attempt.overridden()) return true;
  const auto right = [forgive_typos](v1::Verdict verdict) {
    return verdict == v1::VERDICT_RIGHT || (forgive_typos && verdict == v1::VERDICT_NEAR_MISS);
  };
  const bool title = right(attempt.title_verdict());
  const bool artist = right(attempt.artist_verdict());
  return rule == v1::NAME_RULE_TITLE_OR_ARTIST ? title || artist : title && artist;
}

// The rule that `Attempt.name_right` reports on: the stricter of those that bear on the attempt.
v1::NameRule RuleFor(const v1::Settings& settings, bool challenger) {
  if (challenger) return settings.name_to_win();
  const v1::NameRule stricter = std::max(settings.name_bonus(), settings.name_to_win());
  return stricter == v1::NAME_RULE_NONE ? v1::NAME_RULE_TITLE_AND_ARTIST : stricter;
}

}  // namespace

void JudgeName(const v1::Settings& settings, bool challenger, v1::Attempt& attempt) {
  const v1::NameRule rule = RuleFor(settings, challenger);
  attempt.set_name_right(Meets(attempt, rule, settings.forgive_typos()));
  attempt.set_near_miss(!attempt.name_right() && Meets(attempt, rule, /*forgive_typos=*/true));
}

bool JudgeForCard(const v1::Settings& settings, RightSlots right, int year, v1::Attempt& attempt) {
  attempt.set_slot_right(attempt.has_slot() && right.Contains(attempt.slot()));
  attempt.set_year_right(settings.year_to_win() && attempt.guess().year() == year);
  return attempt.slot_right() && attempt.year_right() == settings.year_to_win() &&
         Meets(attempt, settings.name_to_win(), settings.forgive_typos());
}

bool NamedForBonus(const v1::Settings& settings, const v1::Attempt& attempt) {
  return settings.name_bonus() != v1::NAME_RULE_NONE &&
         Meets(attempt, settings.name_bonus(), settings.forgive_typos());
}

void MarkOverridden(v1::Attempt& attempt) {
  attempt.set_overridden(true);
  attempt.set_name_right(true);
  attempt.set_near_miss(false);
}

void Award(v1::CardFate fate, int seat, int index, v1::Result& result) {
  result.set_fate(fate);
  result.set_owner_seat(seat);
  result.set_timeline_index(index);
}

}  // namespace yearworm::game::rules
