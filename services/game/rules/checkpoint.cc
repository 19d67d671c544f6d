// Each Save() names all the fields of its struct in one declaration. That stops compiling when the
// struct gets another, so that none is forgotten.
#include "services/game/rules/checkpoint.h"

#include <algorithm>

namespace yearworm::game::rules {
namespace {

using Saved = stored::Checkpoint;

template <typename From, typename To>
void Copy(const From& from, To& to) {
  to = To(from.begin(), from.end());
}

TokenChanges RestoreChanges(const google::protobuf::RepeatedField<int32_t>& saved) {
  TokenChanges changes{};
  std::copy_n(saved.begin(), std::min(saved.size(), kMaxPlayers), changes.begin());
  return changes;
}

void Save(const Person& person, Saved::Person& out) {
  const auto& [id, name, access_id, erased, person_id] = person;
  out.set_id(id);
  out.set_name(name);
  out.set_access_id(access_id);
  out.set_erased(erased);
  out.set_person_id(person_id);
}

Person Restore(const Saved::Person& saved) {
  return {saved.id(), saved.name(), saved.access_id(), saved.erased(), saved.person_id()};
}

// C++ cannot name the fields of a derived struct in that way, so Player's own are not checked.
void Save(const Player& player, Saved::Player& out) {
  Save(player, *out.mutable_person());
  out.set_is_team(player.is_team);
  for (const Person& member : player.members) Save(member, *out.add_members());
  for (const auto& [title, artist, year, link, song_key] : player.timeline) {
    Saved::Card& card = *out.add_timeline();
    card.set_title(title);
    card.set_artist(artist);
    card.set_year(year);
    card.set_link(link);
    card.set_song_key(song_key);
  }
  out.set_tokens(player.tokens);
  out.set_rank(player.rank);
  out.set_departed(player.departed);
  out.set_passed_over(player.passed_over);
  const auto& [placements, right_placements, guesses, right_guesses, challenges, challenges_won] =
      player.tally;
  out.set_placements(placements);
  out.set_right_placements(right_placements);
  out.set_guesses(guesses);
  out.set_right_guesses(right_guesses);
  out.set_challenges(challenges);
  out.set_challenges_won(challenges_won);
}

Player Restore(const Saved::Player& saved) {
  Player player{Restore(saved.person())};
  player.is_team = saved.is_team();
  for (const Saved::Person& member : saved.members()) player.members.push_back(Restore(member));
  for (const Saved::Card& card : saved.timeline()) {
    player.timeline.push_back(
        {card.title(), card.artist(), card.year(), card.link(), card.song_key()});
  }
  EncodeTimeline(player);
  player.tokens = saved.tokens();
  player.rank = saved.rank();
  player.departed = saved.departed();
  player.passed_over = saved.passed_over();
  player.tally = {saved.placements(),    saved.right_placements(), saved.guesses(),
                  saved.right_guesses(), saved.challenges(),       saved.challenges_won()};
  return player;
}

void Save(const Challenge& challenge, Saved::Challenge& out) {
  const auto& [seat, slot, guess, lapsed] = challenge;
  out.set_seat(seat);
  if (slot) out.set_slot(*slot);
  if (guess) *out.mutable_guess() = *guess;
  out.set_lapsed(lapsed);
}

Challenge Restore(const Saved::Challenge& saved) {
  Challenge challenge{.seat = saved.seat(), .lapsed = saved.lapsed()};
  if (saved.has_slot()) challenge.slot = saved.slot();
  if (saved.has_guess()) challenge.guess = saved.guess();
  return challenge;
}

void Save(const Draw& draw, Saved::Draw& out) {
  const auto& [song, link_released, preview_expired, slot, guess, challenge, passed, result,
               placements, guesses, corrections] = draw;
  *out.mutable_song() = song;
  out.set_link_released(link_released);
  out.set_preview_expired(preview_expired);
  if (slot) out.set_slot(*slot);
  if (guess) *out.mutable_guess() = *guess;
  if (challenge) Save(*challenge, *out.mutable_challenge());
  out.set_passed(passed.to_ullong());
  if (result) *out.mutable_result() = *result;
  out.set_placements(placements);
  out.set_guesses(guesses);
  out.set_corrections(corrections);
}

Draw Restore(const Saved::Draw& saved) {
  Draw draw{.song = saved.song(),
            .link_released = saved.link_released(),
            .preview_expired = saved.preview_expired(),
            .passed = saved.passed(),
            .placements = saved.placements(),
            .guesses = saved.guesses(),
            .corrections = saved.corrections()};
  if (saved.has_slot()) draw.slot = saved.slot();
  if (saved.has_guess()) draw.guess = saved.guess();
  if (saved.has_challenge()) draw.challenge = Restore(saved.challenge());
  if (saved.has_result()) draw.result = saved.result();
  return draw;
}

void Save(const PastTurn& turn, Saved::PastTurn& out) {
  const auto& [seat, number, round, token_changes, result] = turn;
  out.set_seat(seat);
  out.set_number(number);
  out.set_round(round);
  out.mutable_token_changes()->Add(token_changes.begin(), token_changes.end());
  if (result) *out.mutable_result() = *result;
}

PastTurn Restore(const Saved::PastTurn& saved) {
  PastTurn turn{saved.seat(), saved.number(), saved.round(), RestoreChanges(saved.token_changes())};
  if (saved.has_result()) turn.result = saved.result();
  return turn;
}

}  // namespace

void Save(const State& state, Saved::State& out) {
  const auto& [version, settings_bytes, play_bytes, match_id, join_code, link_code,
               previous_match_id, rematch_id, ownership, change_time, chosen_settings, settings,
               token_hashes, removal_versions, revoked_access_ids, host_access_id, locked, players,
               teams_before_co_op, players_joined, players_erased, started, end_reason, turn_order,
               active_seat, turn_number, round, draw_number, draw, token_changes, previous_turn,
               shuffle, hand, cards_taken, dealt_keys, heard_before, any_card_revealed, clocks,
               paused, stalled, quiet_turns] = state;
  out.set_version(version);
  out.set_settings_bytes(settings_bytes);
  out.set_play_bytes(play_bytes);
  out.set_match_id(match_id);
  out.set_join_code(join_code);
  out.set_previous_match_id(previous_match_id);
  out.set_rematch_id(rematch_id);
  *out.mutable_ownership() = ownership;
  out.set_change_time(change_time);
  *out.mutable_chosen_settings() = chosen_settings;
  *out.mutable_settings() = settings;
  out.mutable_token_hashes()->Add(token_hashes.begin(), token_hashes.end());
  out.mutable_removal_versions()->insert(removal_versions.begin(), removal_versions.end());
  out.mutable_revoked_access_ids()->Add(revoked_access_ids.begin(), revoked_access_ids.end());
  out.set_host_access_id(host_access_id);
  out.set_locked(locked);
  for (const Player& player : players) Save(player, *out.add_players());
  for (const Player& player : teams_before_co_op) Save(player, *out.add_teams_before_co_op());
  out.set_players_joined(players_joined);
  out.set_players_erased(players_erased);
  out.set_started(started);
  out.set_end_reason(end_reason);
  out.mutable_turn_order()->Add(turn_order.begin(), turn_order.end());
  out.set_active_seat(active_seat);
  out.set_turn_number(turn_number);
  out.set_round(round);
  out.set_draw_number(draw_number);
  Save(draw, *out.mutable_draw());
  out.mutable_token_changes()->Add(token_changes.begin(), token_changes.end());
  if (previous_turn) Save(*previous_turn, *out.mutable_previous_turn());
  if (shuffle) *out.mutable_shuffle() = *shuffle;
  out.mutable_hand()->Add(hand.begin(), hand.end());
  out.set_cards_taken(cards_taken);
  out.mutable_dealt_keys()->Add(dealt_keys.begin(), dealt_keys.end());
  clocks.Store(change_time, *out.mutable_clocks());
  out.set_link_code(link_code);
  out.mutable_heard_before()->Add(heard_before.begin(), heard_before.end());
  out.set_any_card_revealed(any_card_revealed);
  out.set_paused(paused);
  out.set_stalled(stalled);
  out.set_quiet_turns(quiet_turns);
}

State Restore(const Saved::State& saved) {
  State state;
  state.version = saved.version();
  state.settings_bytes = saved.settings_bytes();
  state.play_bytes = saved.play_bytes();
  state.match_id = saved.match_id();
  state.join_code = saved.join_code();
  state.previous_match_id = saved.previous_match_id();
  state.rematch_id = saved.rematch_id();
  state.ownership = saved.ownership();
  state.change_time = saved.change_time();
  state.chosen_settings = saved.chosen_settings();
  state.settings = saved.settings();
  Copy(saved.token_hashes(), state.token_hashes);
  Copy(saved.removal_versions(), state.removal_versions);
  Copy(saved.revoked_access_ids(), state.revoked_access_ids);
  state.host_access_id = saved.host_access_id();
  state.locked = saved.locked();
  for (const Saved::Player& player : saved.players()) state.players.push_back(Restore(player));
  for (const Saved::Player& player : saved.teams_before_co_op())
    state.teams_before_co_op.push_back(Restore(player));
  state.players_joined = saved.players_joined();
  state.players_erased = saved.players_erased();
  state.started = saved.started();
  state.end_reason = saved.end_reason();
  Copy(saved.turn_order(), state.turn_order);
  state.active_seat = saved.active_seat();
  state.turn_number = saved.turn_number();
  state.round = saved.round();
  state.draw_number = saved.draw_number();
  state.draw = Restore(saved.draw());
  state.token_changes = RestoreChanges(saved.token_changes());
  if (saved.has_previous_turn()) state.previous_turn = Restore(saved.previous_turn());
  if (saved.has_shuffle()) state.shuffle = saved.shuffle();
  Copy(saved.hand(), state.hand);
  state.cards_taken = saved.cards_taken();
  Copy(saved.dealt_keys(), state.dealt_keys);
  state.clocks.Load(saved.change_time(), saved.clocks());
  state.link_code = saved.link_code();
  Copy(saved.heard_before(), state.heard_before);
  state.any_card_revealed = saved.any_card_revealed();
  state.paused = saved.paused();
  state.stalled = saved.stalled();
  state.quiet_turns = saved.quiet_turns();
  return state;
}

}  // namespace yearworm::game::rules
