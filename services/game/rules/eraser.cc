#include "services/game/rules/eraser.h"

#include <utility>

#include "absl/strings/str_cat.h"
#include "services/game/rules/draft.h"
#include "services/game/rules/rules.h"
#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {
namespace {

using v1::Event;

// Null if the event has no settings, or they name no first player.
std::string* FirstPlayerOf(Event& event) {
  v1::Settings* settings = nullptr;
  if (event.has_match_created()) settings = event.mutable_match_created()->mutable_settings();
  if (event.has_settings_changed()) settings = event.mutable_settings_changed()->mutable_settings();
  if (event.has_match_started()) settings = event.mutable_match_started()->mutable_settings();
  if (settings == nullptr || settings->first_player().empty()) return nullptr;
  return settings->mutable_first_player();
}

// The year stays, since a corrected card is judged against it again.
void ClearText(v1::Guess& guess) {
  guess.clear_title();
  guess.clear_artist();
}

}  // namespace

Eraser::Eraser(ErasureTarget target)
    : target_(std::move(target)),
      name_key_(FitsIn(target_.name, kMaxGuessCharacters) ? PlayerNameKey(target_.name) : "") {}

void Eraser::Read(const stored::Outcome& outcome) {
  Candidate candidate{.row = {.version = state_.version + 1, .outcome = outcome}};
  bool names_first_player = false;
  bool departs = false;
  int joins = 0;
  for (Event& event : *candidate.row.outcome.mutable_events()) {
    if (Scrub(event, joins, candidate.row)) candidate.changed = true;
    if (FirstPlayerOf(event) != nullptr) names_first_player = true;
    departs |= event.has_player_departed() || event.has_member_departed();
  }
  if (candidate.changed || names_first_player) {
    auto& others = departs ? departures_ : guesses_;
    (joins > 0 ? joins_ : names_first_player ? settings_ : others).push_back(std::move(candidate));
  }
  Apply(outcome, state_);
  for (const auto& [id, person] : found_) {
    const int seat = state_.SeatOf(id);
    if (seat < 0 || !state_.players[seat].is_team) continue;
    const Player& team = state_.players[seat];
    // Co-op's team has a name that nobody chose.
    if (teams_.insert(team.id).second && !state_.IsCoOp() && !found_.contains(team.id) &&
        team.key() == person.key()) {
      missed_teams_.insert(team.id);
    }
  }
}

bool Eraser::Scrub(Event& event, int& joins, RewrittenRow& row) {
  stored::Secret& secret = *row.outcome.mutable_secret();
  // An empty guess stays behind, since the rules ask whether there was one.
  const auto scrub_guess = [&](int seat) {
    if (!IsTarget(seat) || !secret.has_guess()) return false;
    ClearText(*secret.mutable_guess());
    row.hash_tells = true;
    return true;
  };
  switch (event.kind_case()) {
    case Event::kPlayerJoined:
      return ScrubJoin(*event.mutable_player_joined(), joins++, row);
    case Event::kMemberJoined: {
      const bool changed =
          ScrubJoin(*event.mutable_member_joined()->mutable_member(), joins++, row);
      // The command may have named the team, and the team may be named after the target.
      const int seat = event.member_joined().seat();
      if (seat >= state_.seats() || !found_.contains(state_.players[seat].id)) return changed;
      row.hash_tells = true;
      return true;
    }
    case Event::kMemberDeparted:
      if (!found_.contains(event.member_departed().player_id())) return false;
      event.mutable_member_departed()->clear_name();
      return true;
    case Event::kSeatReassigned:
      // The command may have named the person.
      if (!IsTarget(event.seat_reassigned().seat())) return false;
      row.hash_tells = true;
      return true;
    case Event::kPlayerDeparted: {
      Event::PlayerDeparted& departure = *event.mutable_player_departed();
      if (!found_.contains(state_.players[departure.seat()].id)) return false;
      departure.clear_name();
      departure.set_player_id(state_.players[departure.seat()].id);
      return true;
    }
    case Event::kGuessMade:
      return scrub_guess(event.guess_made().seat());
    case Event::kChallengeAnswered:
      return scrub_guess(event.challenge_answered().seat());
    case Event::kAnswerChanged:
    case Event::kAnswerCommitted:
      if (!IsTarget(secret.answer().seat()) || !secret.answer().has_guess()) return false;
      ClearText(*secret.mutable_answer()->mutable_guess());
      row.hash_tells = true;
      return true;
    case Event::kCardRevealed:
      return ScrubResult(*event.mutable_card_revealed()->mutable_result());
    case Event::kNameOverridden:
      return ScrubResult(*event.mutable_name_overridden()->mutable_result());
    case Event::kYearCorrected:
      return ScrubResult(*event.mutable_year_corrected()->mutable_result());
    default:
      return false;
  }
}

template <typename Joiner>
bool Eraser::ScrubJoin(Joiner& joiner, int earlier_in_row, RewrittenRow& row) {
  stored::Secret& secret = *row.outcome.mutable_secret();
  const bool has_person = earlier_in_row < secret.person_ids_size();
  const Person player{.id = state_.players_joined + earlier_in_row + 1,
                      .name = joiner.name(),
                      .person_id = has_person ? secret.person_ids(earlier_in_row) : ""};
  const std::string& key = player.key();
  const bool meant =
      (target_.person_id.empty() ? key == name_key_ : player.person_id == target_.person_id) ||
      target_.team_ids.contains(player.id) ||
      (row.version == 1 && target_.inherited_names.contains(key));
  if (!meant || joiner.erased()) {
    other_names_.insert(key);
    return false;
  }
  found_[player.id] = player;
  joiner.clear_name();
  joiner.set_player_id(player.id);
  joiner.set_erased(true);
  row.hash_tells = true;
  if (has_person) secret.mutable_person_ids(earlier_in_row)->clear();
  return true;
}

bool Eraser::ScrubResult(v1::Result& result) const {
  const auto has_text = [&](const v1::Attempt& attempt) {
    return attempt.has_guess() && IsTarget(attempt.seat());
  };
  const bool placement = has_text(result.placement());
  const bool challenge = has_text(result.challenge());
  if (placement) ClearText(*result.mutable_placement()->mutable_guess());
  if (challenge) ClearText(*result.mutable_challenge()->mutable_guess());
  return placement || challenge;
}

std::string Eraser::Placeholder(int player_id) const {
  // No other player's series of numbers meets this one.
  for (int number = player_id;; number += state_.players_joined) {
    std::string name = absl::StrCat("Erased player ", number);
    if (!other_names_.contains(PlayerNameKey(name))) return name;
  }
}

std::set<std::string> Eraser::OwnNames() const {
  std::set<std::string> keys = target_.inherited_names;
  if (target_.person_id.empty()) keys.insert(name_key_);
  for (const auto& [id, player] : found_) keys.insert(player.key());
  std::erase_if(keys, [this](const std::string& key) { return other_names_.contains(key); });
  return keys;
}

std::vector<RewrittenRow> Eraser::TakeEarlyRows(size_t count, bool all_read) {
  std::vector<RewrittenRow> rows;
  const auto take_from = [&](std::deque<Candidate>& kind) {
    while (rows.empty() && kind.size() >= 2 * count) {
      Complete(
          {std::make_move_iterator(kind.begin()), std::make_move_iterator(kind.begin() + count)},
          rows);
      kind.erase(kind.begin(), kind.begin() + count);
    }
  };
  take_from(guesses_);
  if (all_read) {
    take_from(departures_);
    take_from(settings_);
  }
  return rows;
}

std::vector<RewrittenRow> Eraser::RewrittenRows() const {
  std::vector<RewrittenRow> rows;
  for (const auto* kind : {&joins_, &settings_, &departures_, &guesses_}) Complete(*kind, rows);
  std::ranges::sort(rows, {}, &RewrittenRow::version);
  return rows;
}

void Eraser::Complete(std::deque<Candidate> candidates, std::vector<RewrittenRow>& rows) const {
  // The settings name the first player by name, which someone else may have taken over.
  const std::set<std::string> own_names = OwnNames();
  std::map<std::string, int> ids_by_name;
  for (const auto& [id, player] : found_) ids_by_name[player.key()] = id;
  const auto name = [this](auto& someone) {
    if (someone.name().empty()) someone.set_name(Placeholder(someone.player_id()));
  };
  for (auto& [row, changed] : candidates) {
    for (Event& event : *row.outcome.mutable_events()) {
      if (event.has_player_joined()) name(*event.mutable_player_joined());
      if (event.has_member_joined()) name(*event.mutable_member_joined()->mutable_member());
      if (event.has_player_departed()) name(*event.mutable_player_departed());
      if (event.has_member_departed()) name(*event.mutable_member_departed());
      std::string* first_player = FirstPlayerOf(event);
      if (first_player == nullptr || !own_names.contains(PlayerNameKey(*first_player))) continue;
      const auto id = ids_by_name.find(PlayerNameKey(*first_player));
      *first_player = id != ids_by_name.end() ? Placeholder(id->second) : "";
      row.hash_tells = changed = true;
    }
    if (changed) rows.push_back(std::move(row));
  }
}

stored::Outcome Eraser::Notice(absl::Time now) const {
  Draft draft(state_, /*supply=*/nullptr, now);
  for (const auto& [id, player] : found_) {
    draft.AddEvent().mutable_player_erased()->set_player_id(id);
  }
  if (found_.empty()) draft.AddEvent().mutable_player_erased();
  return *draft.Finish();
}

}  // namespace yearworm::game::rules
