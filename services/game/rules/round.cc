#include "services/game/rules/round.h"

#include "services/game/rules/name_match.h"
#include "services/game/rules/result.h"
#include "services/game/rules/round_result.h"
#include "services/game/rules/standings.h"
#include "services/game/rules/turn.h"

namespace yearworm::game::rules {
namespace {

void ReleaseForAll(Draft& draft, const stored::Song& song) {
  const v1::Settings& settings = draft.state().settings;
  ReleaseLink(draft, song);
  if (settings.preview_seconds() > 0) {
    draft.StartClock(v1::CLOCK_PREVIEW, settings.preview_seconds());
  } else if (settings.turn_seconds() > 0) {
    draft.StartClock(v1::CLOCK_TURN, settings.turn_seconds());
  }
}

struct Drawing {
  bool same_card = false;
  bool plays_by_itself = false;
};

void DrawForAll(Draft& draft, Drawing how) {
  const stored::Song song = BringIntoPlay(draft, how.same_card);
  if (how.plays_by_itself || draft.state().settings.preview_seconds() == 0)
    ReleaseForAll(draft, song);
}

void BeginRound(Draft& draft, int number, Drawing how) {
  draft.AddEvent().mutable_round_started()->set_number(number);
  DrawForAll(draft, how);
}

// Why the match ends after this round, if it does (E7).
v1::EndReason EndAfterRound(const Draft& draft) {
  if (TargetReached(draft)) return v1::END_REASON_TARGET_REACHED;
  if (draft.state().round == draft.state().settings.rounds()) return v1::END_REASON_ROUNDS_PLAYED;
  return draft.cards_left() == 0 ? v1::END_REASON_DECK_EMPTY : v1::END_REASON_UNSPECIFIED;
}

// The seat's answer in the row, for the caller to change.
stored::Answer& CopyAnswer(Draft& draft, int seat) {
  stored::Answer& answer = *draft.secret().mutable_answer() = draft.state().AnswerOf(seat);
  answer.set_seat(seat);
  return answer;
}

stored::Answer& ChangeAnswer(Draft& draft, int seat) {
  draft.AddEvent().mutable_answer_changed();
  stored::Answer& answer = CopyAnswer(draft, seat);
  answer.set_changes(answer.changes() + 1);
  return answer;
}

void NoteChoice(const Draft& draft, stored::Answer& answer) {
  answer.set_micros(std::max<int64_t>(draft.now() - draft.state().rounds.release_time(), 0));
  answer.set_slot_known_to(draft.state().token_hashes.size());
}

// Whether the reveal waits for no seat but `seat`.
bool AwaitsNoOther(const State& state, int seat) {
  return state.overview().awaited == (IsAwaited(state.rounds.sheets(seat)) ? 1 : 0);
}

void MakeFinal(Draft& draft, stored::Answer& answer) {
  answer.set_committed(true);
  auto& event = *draft.AddEvent().mutable_answer_committed();
  if (!draft.state().IsCrowd()) event.set_seat(answer.seat());
  if (AwaitsNoOther(draft.state(), answer.seat())) RevealRound(draft);
}

}  // namespace

void BeginFirstRound(Draft& draft) {
  ShowCard(draft.TakeCard(), *draft.AddEvent().mutable_starter_dealt()->mutable_card());
  BeginRound(draft, 1, {});
}

void PlayForAll(Draft& draft) { ReleaseForAll(draft, draft.state().draw.song); }

void PlaceSealed(Draft& draft, int seat, int slot) {
  stored::Answer& answer = ChangeAnswer(draft, seat);
  answer.set_slot(slot);
  NoteChoice(draft, answer);
}

void GuessSealed(Draft& draft, int seat, v1::Guess guess, bool keeps_part) {
  const State& state = draft.state();
  stored::Answer& answer = ChangeAnswer(draft, seat);
  answer.set_title_verdict(JudgeTitle(state.draw.song, guess.title()));
  answer.set_artist_verdict(JudgeArtist(state.draw.song, guess.artist()));
  *answer.mutable_guess() = std::move(guess);
  if (!keeps_part) answer.set_guess_known_to(state.token_hashes.size());
}

void WithdrawSealed(Draft& draft, int seat) {
  stored::Answer& answer = ChangeAnswer(draft, seat);
  answer.clear_guess();
  answer.clear_title_verdict();
  answer.clear_artist_verdict();
}

void Commit(Draft& draft, int seat) { MakeFinal(draft, CopyAnswer(draft, seat)); }

void BuySealed(Draft& draft, int seat) {
  stored::Answer& answer = *draft.secret().mutable_answer();
  answer.set_seat(seat);
  answer.set_bought(true);
  NoteChoice(draft, answer);
  MakeFinal(draft, answer);
}

void StopAwaiting(Draft& draft, int seat) {
  const State& state = draft.state();
  const int others_committed =
      state.overview().committed - (state.AnswerOf(seat).committed() ? 1 : 0);
  if (others_committed > 0 && AwaitsNoOther(state, seat)) RevealRound(draft);
}

void NextRound(Draft& draft) {
  const v1::EndReason end = EndAfterRound(draft);
  end == v1::END_REASON_UNSPECIFIED ? BeginRound(draft, draft.state().round + 1, {})
                                    : DeclareWinners(draft, end);
}

void ReplaceForAll(Draft& draft) {
  Discard(draft, v1::DISCARD_REASON_REPLACED);
  DrawForAll(draft, {});
}

void TakeRoundBack(Draft& draft) {
  const bool face_down = !draft.state().draw.result;
  const int number = draft.state().round - (face_down ? 1 : 0);
  draft.AddEvent().mutable_round_taken_back()->set_number(number);
  BeginRound(draft, number, {.same_card = face_down});
}

void AfterRoundClock(Draft& draft, v1::Clock clock) {
  if (clock == v1::CLOCK_PREVIEW || clock == v1::CLOCK_TURN) return RevealRound(draft);
  if (clock != v1::CLOCK_RESULT) return;
  // A time-out must never fail. With no card at hand, the result stays for the host to clear.
  if (EndAfterRound(draft) != v1::END_REASON_UNSPECIFIED) {
    NextRound(draft);
  } else if (draft.HasCardAtHand()) {
    BeginRound(draft, draft.state().round + 1, {.plays_by_itself = true});
  }
}

}  // namespace yearworm::game::rules
