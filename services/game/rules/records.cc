#include "services/game/rules/records.h"

#include <utility>

#include "services/game/rules/typed_text.h"

namespace yearworm::game::rules {

stored::HeardSongs SongsHeard(const State& before, const stored::Outcome& outcome) {
  stored::HeardSongs heard;
  const int in_hand = static_cast<int>(before.hand.size());
  int taken = 0;
  for (const v1::Event& event : outcome.events()) {
    if (!event.has_starter_dealt() && !event.has_card_drawn()) continue;
    if (event.card_drawn().same_card()) continue;
    // A latecomer to Together gets the card that the others began with.
    if (before.IsTogether() && event.starter_dealt().has_seat()) continue;
    stored::Song song;
    if (taken < in_hand) {
      std::ignore = song.ParseFromString(before.hand[taken]);
    } else {
      song = outcome.secret().dealt(taken - in_hand);
    }
    ++taken;
    if (song.key() == 0) continue;
    heard.add_keys(song.key());
    heard.add_song_ids(song.song_id());
  }
  return heard;
}

std::string StandingKey(const Person& person) {
  return person.person_id.empty() ? "name " + PlayerNameKey(person.name)
                                  : "person " + person.person_id;
}

std::map<std::string, v1::Standing> StandingsOf(const State& finished) {
  std::map<std::string, v1::Standing> standings;
  if (!finished.any_card_revealed || finished.end_reason == v1::END_REASON_EXPIRED)
    return standings;
  for (const Player& player : finished.players) {
    for (const Person& person : player.people()) {
      if (person.erased) continue;
      // A person who left and came back has two seats.
      v1::Standing& total = standings[StandingKey(person)];
      const Tally& tally = player.tally;
      total.set_name(person.name);
      total.set_person_id(person.person_id);
      total.set_matches(1);
      if (player.rank == 1) total.set_wins(1);
      total.set_placements(total.placements() + tally.placements);
      total.set_right_placements(total.right_placements() + tally.right_placements);
      total.set_guesses(total.guesses() + tally.guesses);
      total.set_right_guesses(total.right_guesses() + tally.right_guesses);
      total.set_challenges(total.challenges() + tally.challenges);
      total.set_challenges_won(total.challenges_won() + tally.challenges_won);
    }
  }
  return standings;
}

int PlayersAdded(const State& before, const stored::Outcome& outcome) {
  int added = 0;
  // A new team is not a person. Its first member's event follows its own.
  int new_seat = -1;
  for (const v1::Event& event : outcome.events()) {
    if (event.has_match_started()) {
      for (const Player& player : before.players) added += std::ssize(player.people());
    } else if (before.started && event.has_player_joined()) {
      new_seat = event.player_joined().seat();
      ++added;
    } else if (before.started && event.has_member_joined() &&
               std::exchange(new_seat, -1) != event.member_joined().seat()) {
      ++added;
    }
  }
  return added;
}

v1::MatchResults ResultsOf(const State& finished) {
  const auto show = [](const Person& person, v1::Participant& shown) {
    shown.set_player_id(person.id);
    shown.set_erased(person.erased);
    if (person.erased) return;
    shown.set_name(person.name);
    shown.set_person_id(person.person_id);
  };
  v1::MatchResults results;
  results.set_started(finished.started);
  results.set_end_reason(finished.end_reason);
  for (const Player& player : finished.players) {
    v1::SeatResults& seat = *results.add_seats();
    show(player, *seat.mutable_player());
    for (const Person& member : player.members) show(member, *seat.add_members());
    seat.set_is_team(player.is_team);
    seat.set_rank(player.rank);
    seat.set_cards(std::ssize(player.timeline));
    seat.set_tokens(player.tokens);
    seat.set_departed(player.departed);
  }
  return results;
}

}  // namespace yearworm::game::rules
