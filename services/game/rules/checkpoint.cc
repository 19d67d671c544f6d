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
  const auto& [id, name, access_id, erased, person_id, known_key, known_look] = person;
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
               placements, guesses, corrections, guess_known_to] = draw;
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
  out.set_guess_known_to(guess_known_to);
}

Draw Restore(const Saved::Draw& saved) {
  Draw draw{.song = saved.song(),
            .link_released = saved.link_released(),
            .preview_expired = saved.preview_expired(),
            .passed = saved.passed(),
            .placements = saved.placements(),
            .guesses = saved.guesses(),
            .corrections = saved.corrections(),
            .guess_known_to = saved.guess_known_to()};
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

// The fields of State that are one number or one text.
// clang-format off
#define YEARWORM_PLAIN_FIELDS(F) \
  F(version) F(settings_bytes) F(play_bytes) F(match_id) F(join_code) F(previous_match_id) \
  F(rematch_id) F(change_time) F(host_access_id) F(locked) F(players_joined) F(players_erased) \
  F(started) F(end_reason) F(active_seat) F(turn_number) F(round) F(draw_number) F(cards_taken) \
  F(link_code) F(any_card_revealed) F(paused) F(stalled) F(quiet_turns) F(watch_seed)
// clang-format on
#define YEARWORM_SAVE(field) out.set_##field(field);
#define YEARWORM_RESTORE(field) state.field = saved.field();

void Save(const State& state, Saved::State& out) {
  const auto& [version, settings_bytes, play_bytes, match_id, join_code, link_code,
               previous_match_id, rematch_id, ownership, change_time, chosen_settings, settings,
               token_hashes, removal_versions, revoked_access_ids, host_access_id, locked, players,
               teams_before_co_op, players_joined, players_erased, started, end_reason, turn_order,
               active_seat, turn_number, round, draw_number, draw, token_changes, previous_turn,
               shuffle, hand, cards_taken, dealt_keys, heard_before, any_card_revealed, clocks,
               paused, stalled, quiet_turns, rounds, watch_seed, known_overview, known_access_ids] =
      state;
  YEARWORM_PLAIN_FIELDS(YEARWORM_SAVE)
  *out.mutable_ownership() = ownership;
  *out.mutable_rounds() = rounds;
  *out.mutable_chosen_settings() = chosen_settings;
  *out.mutable_settings() = settings;
  out.mutable_token_hashes()->Add(token_hashes.begin(), token_hashes.end());
  out.mutable_removal_versions()->insert(removal_versions.begin(), removal_versions.end());
  out.mutable_revoked_access_ids()->Add(revoked_access_ids.begin(), revoked_access_ids.end());
  for (const Player& player : players) Save(player, *out.add_players());
  for (const Player& player : teams_before_co_op) Save(player, *out.add_teams_before_co_op());
  out.mutable_turn_order()->Add(turn_order.begin(), turn_order.end());
  Save(draw, *out.mutable_draw());
  out.mutable_token_changes()->Add(token_changes.begin(), token_changes.end());
  if (previous_turn) Save(*previous_turn, *out.mutable_previous_turn());
  if (shuffle) *out.mutable_shuffle() = *shuffle;
  out.mutable_hand()->Add(hand.begin(), hand.end());
  out.mutable_dealt_keys()->Add(dealt_keys.begin(), dealt_keys.end());
  clocks.Store(change_time, *out.mutable_clocks());
  out.mutable_heard_before()->Add(heard_before.begin(), heard_before.end());
}

State Restore(const Saved::State& saved) {
  State state;
  YEARWORM_PLAIN_FIELDS(YEARWORM_RESTORE)
  state.ownership = saved.ownership();
  state.rounds = saved.rounds();
  state.chosen_settings = saved.chosen_settings();
  state.settings = saved.settings();
  Copy(saved.token_hashes(), state.token_hashes);
  Copy(saved.removal_versions(), state.removal_versions);
  Copy(saved.revoked_access_ids(), state.revoked_access_ids);
  for (const Saved::Player& player : saved.players()) state.players.push_back(Restore(player));
  for (const Saved::Player& player : saved.teams_before_co_op())
    state.teams_before_co_op.push_back(Restore(player));
  Copy(saved.turn_order(), state.turn_order);
  state.draw = Restore(saved.draw());
  state.token_changes = RestoreChanges(saved.token_changes());
  if (saved.has_previous_turn()) state.previous_turn = Restore(saved.previous_turn());
  if (saved.has_shuffle()) state.shuffle = saved.shuffle();
  Copy(saved.hand(), state.hand);
  Copy(saved.dealt_keys(), state.dealt_keys);
  state.clocks.Load(saved.change_time(), saved.clocks());
  Copy(saved.heard_before(), state.heard_before);
  return state;
}

}  // namespace yearworm::game::rules
