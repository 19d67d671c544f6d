#include "client/text/describe.h"

#include <algorithm>
#include <vector>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/strip.h"
#include "client/text/count.h"
#include "client/text/describe_crowd.h"
#include "client/text/moves.h"
#include "client/text/people.h"
#include "client/text/safe_text.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;
using absl::StrAppend;
using absl::StrCat;
using v1::Event;

constexpr char kLocked[] = "The match is locked: nobody else can join or watch.";

// TOKEN_REASON_NAME_BONUS without its prefix is "name bonus".
std::string Words(absl::string_view enum_name, absl::string_view prefix) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(absl::StripPrefix(enum_name, prefix)),
                             {{"_", " "}});
}

// "Ann, Bo and Cy".
std::string Listed(const std::vector<std::string>& names) {
  std::string text;
  for (size_t i = 0; i < names.size(); ++i) {
    const char* separator = i + 1 == names.size() ? " and " : ", ";
    StrAppend(&text, i == 0 ? "" : separator, names[i]);
  }
  return text;
}

std::string Names(const v1::Match& match, const google::protobuf::RepeatedField<int>& seats) {
  std::vector<std::string> names;
  for (const int seat : seats) names.push_back(NameOfSeat(match, seat));
  return Listed(names);
}

std::string DescribeSettings(const v1::Settings& settings) {
  std::string text = DescribeMode(settings.mode());
  if (settings.together()) text += ", together";
  if (settings.has_target()) StrAppend(&text, ", to ", Count(settings.target(), "card"));
  if (settings.rounds() > 0) StrAppend(&text, " or ", Count(settings.rounds(), "round"));
  if (!settings.decks().empty()) {
    StrAppend(&text, ", deck ", SafeText(absl::StrJoin(settings.decks(), " + ")));
  }
  if (settings.has_min_year()) StrAppend(&text, ", from ", settings.min_year());
  if (settings.has_max_year()) StrAppend(&text, ", until ", settings.max_year());
  if (settings.exclude_explicit()) text += ", no explicit songs";
  if (settings.host_only_finish()) text += ", only the host may finish";
  if (settings.has_seed()) {
    StrAppend(&text, ", shuffled by the seed ", settings.seed());
  } else if (settings.seeded()) {
    text += ", shuffled by a seed";
  }
  return text;
}

std::string DescribeGuess(const v1::Attempt& attempt, const v1::Match& match) {
  if (!attempt.has_guess()) return "";
  const v1::Guess& guess = attempt.guess();
  std::string said = guess.title().empty() ? "a song" : StrCat("\"", SafeText(guess.title()), "\"");
  if (!guess.artist().empty()) StrAppend(&said, " by ", SafeText(guess.artist()));
  const char* verdict = attempt.near_miss() ? "a near miss" : "wrong";
  const std::string year =
      guess.year() == 0
          ? ""
          : StrCat(" The year ", guess.year(), attempt.year_right() ? " is right." : " is wrong.");
  return StrCat(" ", NameOfSeat(match, attempt.seat()), " named ", said, ": ",
                attempt.name_right() ? "right" : verdict, ".", year);
}

std::string DescribeFate(const v1::Result& result, const v1::Match& match) {
  const std::string owner = NameOfSeat(match, result.owner_seat());
  switch (result.fate()) {
    case v1::CARD_FATE_KEPT:
      return StrCat(owner, " keeps the card.");
    case v1::CARD_FATE_BOUGHT:
      return StrCat(owner, " bought the card.");
    case v1::CARD_FATE_STOLEN:
      return StrCat(owner, " steals the card.");
    default:
      return "Nobody wins the card.";
  }
}

std::string DescribeResult(const v1::Result& result, const v1::Match& match) {
  return StrCat("It is ", DescribeCard(result.card()), ". ", DescribeFate(result, match),
                DescribeGuess(result.placement(), match), DescribeGuess(result.challenge(), match));
}

std::string DescribeTokens(const Event::TokensChanged& tokens, const v1::Match& match) {
  const std::string name = NameOfSeat(match, tokens.seat());
  const std::string amount = Count(std::abs(tokens.change()), "token");
  const std::string now = StrCat(", and has ", tokens.tokens(), ".");
  switch (tokens.reason()) {
    case v1::TOKEN_REASON_START:
      return StrCat(name, " starts with ", amount, ".");
    case v1::TOKEN_REASON_NAME_BONUS:
      return StrCat(name, " earns ", amount, " for the name", now);
    case v1::TOKEN_REASON_REFUND:
      return StrCat(name, " gets ", amount, " back", now);
    case v1::TOKEN_REASON_CARD_LOST:
      return StrCat("The lost card costs ", amount, ", which leaves ", tokens.tokens(), ".");
    case v1::TOKEN_REASON_SKIP:
    case v1::TOKEN_REASON_BUY:
    case v1::TOKEN_REASON_CHALLENGE:
      return StrCat(name, " pays ", amount, " to ",
                    Words(v1::TokenReason_Name(tokens.reason()), "TOKEN_REASON_"), now);
    default:
      return StrCat(name, tokens.change() < 0 ? " loses " : " gains ", amount, now);
  }
}

std::string DescribeDiscard(const Event::CardDiscarded& discard) {
  const char* what = "The card is discarded";
  if (discard.reason() == v1::DISCARD_REASON_SKIPPED) what = "The card is skipped";
  if (discard.reason() == v1::DISCARD_REASON_REPLACED) what = "The host replaces the card";
  return StrCat(what, ": it was ", DescribeCard(discard.card()), ".");
}

std::string DescribeExpiry(v1::Clock clock) {
  switch (clock) {
    case v1::CLOCK_PREVIEW:
      return "The time to place the card is up.";
    case v1::CLOCK_CHALLENGE_WINDOW:
      return "The wait for challengers is over.";
    case v1::CLOCK_CHALLENGE_ANSWER:
      return "The challenger did not answer in time.";
    case v1::CLOCK_TURN:
      return "The turn's time is up.";
    case v1::CLOCK_RESULT:
      return "The wait for an override is over.";
    case v1::CLOCK_STALL:
      return "Nobody has moved for a while, so any player may start the match, or pass over "
             "whoever holds it up.";
    default:
      return "A clock ran out.";
  }
}

// " (Ann and Bo)", or nothing if the token holds no seat.
std::string HoldersOf(int access_id, const v1::Match& match) {
  std::vector<std::string> names;
  for (const v1::Player& player : match.players()) {
    for (const v1::Member& person : PeopleIn(player)) {
      if (access_id != 0 && person.access_id() == access_id)
        names.push_back(SafeText(person.name()));
    }
  }
  return names.empty() ? "" : StrCat(" (", Listed(names), ")");
}

std::string NameOfMember(const v1::Match& match, int player_id) {
  for (const Named& someone : EveryoneIn(match)) {
    if (someone.player_id == player_id) return SafeText(someone.name);
  }
  return "A former member";
}

std::string DescribeEnd(v1::EndReason reason, const google::protobuf::RepeatedField<int>& winners,
                        const v1::Match& match) {
  std::string text = "The match is over";
  if (reason == v1::END_REASON_DECK_EMPTY) text += ": the deck is empty";
  if (reason == v1::END_REASON_FINISHED_EARLY) text += ": it was finished early";
  if (reason == v1::END_REASON_NOBODY_LEFT) text += ": everyone has left";
  if (reason == v1::END_REASON_OPERATOR) text += ": an operator ended it";
  if (reason == v1::END_REASON_EXPIRED) text += ": it was idle for too long";
  if (reason == v1::END_REASON_ROUNDS_PLAYED) text += ": all its rounds are played";
  if (reason == v1::END_REASON_OUT_OF_TOKENS) text += ": the last token is lost";
  if (winners.empty()) return text + ".";
  return StrCat(text, ". ", Names(match, winners),
                winners.size() == 1 ? " wins." : " share the win.");
}

void AppendMoves(const google::protobuf::RepeatedPtrField<v1::AllowedMove>& moves,
                 absl::string_view heading, std::string& text) {
  if (moves.empty()) return;
  StrAppend(&text, heading,
            absl::StrJoin(moves, ", ", [](std::string* out, const v1::AllowedMove& move) {
              out->append(MoveWord(move.kind()));
            }));
}

void AppendTurn(const v1::Match& match, std::string& text) {
  const v1::Turn& turn = match.turn();
  StrAppend(&text, match.has_crowd() ? "\nRound " : "\nTurn ", turn.number(),
            match.has_crowd() ? "" : ", " + NameOfSeat(match, match.active_seat()), ": ",
            Words(v1::Phase_Name(match.phase()), "PHASE_"), ". ", Count(match.cards_left(), "card"),
            " left.", match.last_round() ? " This is the last round." : "");
  if (match.crowd().has_result())
    return StrAppend(&text, "\n", DescribeRoundResult(match.crowd().result()));
  if (match.has_crowd()) StrAppend(&text, "\n", DescribeProgress(match.crowd()));
  if (turn.has_result()) return StrAppend(&text, "\n", DescribeResult(turn.result(), match));
  if (turn.qr_payload_is_search()) {
    text += "\nThe song's link would give it away; `yearworm play` has the other ways to hear it.";
  } else if (!turn.qr_payload().empty()) {
    StrAppend(&text, "\nListen: ", SafeText(turn.qr_payload()));
  }
  if (turn.has_slot()) StrAppend(&text, "\nThe card is in slot ", turn.slot(), ".");
  if (turn.has_guess()) text += "\nThe song has been named.";
  if (turn.has_challenge()) {
    StrAppend(&text, "\n", NameOfSeat(match, turn.challenge().seat()), " has challenged",
              turn.challenge().has_slot() ? StrCat(" with slot ", turn.challenge().slot()) : "",
              ".");
  }
}

void AppendPlayer(const v1::Match& match, const v1::Player& player, std::string& text) {
  StrAppend(&text, "\n\n", SafeText(player.name()), player.departed() ? " (left)" : "");
  if (match.phase() != v1::PHASE_LOBBY) {
    StrAppend(&text, ": ", Count(player.timeline_size(), "card"), ", ",
              Count(player.tokens(), "token"));
  }
  if (player.place() > 0) StrAppend(&text, ", place ", player.place());
  if (player.has_result()) {
    StrAppend(&text, "\n  ",
              player.result().has_owner_seat() ? "Gets the card." : "Does not get the card.",
              DescribeGuess(player.result().placement(), match));
  } else if (player.has_answer() || player.committed()) {
    StrAppend(&text, player.committed() ? "\n  committed" : "\n  so far",
              player.has_answer() ? ": " : "", DescribeAnswer(player));
  }
  std::vector<std::string> members;
  for (const v1::Member& member : player.members()) members.push_back(SafeText(member.name()));
  if (!members.empty()) StrAppend(&text, "\n  team of ", Listed(members));
  for (int i = 0; i < player.timeline_size(); ++i) {
    const v1::Card& card = player.timeline(i);
    absl::StrAppendFormat(&text, "\n  %2d < %d  \"%s\" by %s", i, card.year(),
                          SafeText(card.title()), SafeText(card.artist()));
  }
  if (!player.timeline().empty()) absl::StrAppendFormat(&text, "\n  %2d", player.timeline_size());
  AppendMoves(player.allowed_moves(), "\n  may: ", text);
}

}  // namespace

std::string DescribeCard(const v1::Card& card) {
  return StrCat("\"", SafeText(card.title()), "\" by ", SafeText(card.artist()), " (", card.year(),
                ")");
}

std::string DescribeLeftOut(const Event::MatchStarted& start) {
  std::string text;
  if (start.held_back_songs() > 0) {
    StrAppend(&text, " Held back for a doubtful year: ", Count(start.held_back_songs(), "song"),
              ".");
  }
  if (start.unmarked_songs() > 0) {
    StrAppend(&text, " Not known to be clean: ", Count(start.unmarked_songs(), "song"), ".");
  }
  return text;
}

std::string DescribeMode(v1::Mode mode) {
  switch (mode) {
    case v1::MODE_CHILL:
      return "Chill";
    case v1::MODE_PRO:
      return "PRO";
    case v1::MODE_QUICK_FIRE:
      return "Quick Fire";
    case v1::MODE_EXPERT:
      return "Expert";
    case v1::MODE_CO_OP:
      return "Co-op";
    default:
      return "Original";
  }
}

std::string NameOfSeat(const v1::Match& match, int seat) {
  for (const auto* listed : {&match.players(), &match.crowd().leaders()}) {
    for (const v1::Player& player : *listed) {
      if (player.has_seat() && player.seat() == seat) return SafeText(player.name());
    }
  }
  if (match.has_crowd() || seat < 0 || seat >= match.players_size()) return StrCat("Seat ", seat);
  return SafeText(match.players(seat).name());
}

std::string DescribeAbsence(int access_id, const v1::Match& match) {
  const std::string holders = HoldersOf(access_id, match);
  return StrCat("A connection has gone", holders.empty() ? " (the host)" : holders, ".");
}

std::string DescribeShortDeck(const v1::Match& match) {
  const v1::Settings& settings = match.settings();
  // The leader wins about two cards in three turns.
  int rounds = (settings.target() - 1) * 3 / 2;
  if (settings.rounds() > 0) rounds = std::min(rounds, settings.rounds());
  const int turns_left = match.cards_left() + 1;
  const int needed = match.has_crowd() ? rounds : rounds * match.players_size();
  if (match.turn().number() != 1 || turns_left >= needed) return "";
  return StrCat("Only ", Count(turns_left, "song"), " to play, and this match needs about ", needed,
                ". It may end early: add a deck, or lower the target.");
}

std::string DescribeEvent(const Event& event, const v1::Match& match) {
  const auto who = [&match](const auto& detail) { return NameOfSeat(match, detail.seat()); };
  switch (event.kind_case()) {
    case Event::kMatchCreated:
      return StrCat("The lobby opens: ", DescribeSettings(event.match_created().settings()), ".");
    case Event::kSettingsChanged:
      return StrCat("The host changes the settings: ",
                    DescribeSettings(event.settings_changed().settings()), ".");
    case Event::kPlayerJoined:
      return StrCat(SafeText(event.player_joined().name()), " joins.");
    case Event::kSpectatorJoined:
      return StrCat("A spectator joins, with access id ", event.spectator_joined().access_id(),
                    ".");
    case Event::kPlayerDeparted:
      return StrCat(SafeText(event.player_departed().name()),
                    event.player_departed().removed() ? " is removed." : " leaves.");
    case Event::kMemberJoined:
      return StrCat(SafeText(event.member_joined().member().name()), " is in the team ",
                    who(event.member_joined()), ".");
    case Event::kMemberDeparted:
      return StrCat(SafeText(event.member_departed().name()), event.member_departed().removed()
                                                                  ? " is removed from the team."
                                                                  : " leaves the team.");
    case Event::kMemberMoved:
      return StrCat(NameOfMember(match, event.member_moved().player_id()), " moves for ",
                    who(event.member_moved()), ".");
    case Event::kTurnTakenBack:
      return StrCat("The host takes back ", who(event.turn_taken_back()), "'s turn.");
    case Event::kPassedOver:
      return StrCat(who(event.passed_over()), " is passed over.");
    case Event::kPauseChanged:
      return event.pause_changed().paused() ? "The host pauses the match." : "The match goes on.";
    case Event::kGuessWithdrawn:
      return StrCat(who(event.guess_withdrawn()), " withdraws the guess.");
    case Event::kHostChanged:
      return StrCat("The match has a new host", HoldersOf(event.host_changed().access_id(), match),
                    ".");
    case Event::kSeatReassigned:
      return StrCat(who(event.seat_reassigned()), " gets a new access token.");
    case Event::kMatchStarted:
      return StrCat("The match begins with ", Count(event.match_started().deck_size(), "song"),
                    ": ", DescribeSettings(event.match_started().settings()), ".",
                    DescribeLeftOut(event.match_started()));
    case Event::kStarterDealt:
      return StrCat(event.starter_dealt().has_seat() ? who(event.starter_dealt()) : "Everyone",
                    " starts with ", DescribeCard(event.starter_dealt().card()), ".");
    case Event::kTokensChanged:
      return DescribeTokens(event.tokens_changed(), match);
    case Event::kTurnStarted:
      return StrCat("Turn ", event.turn_started().number(), " is ", who(event.turn_started()),
                    "'s.");
    case Event::kCardDrawn:
      if (event.card_drawn().same_card()) return "The same card stays in play.";
      return StrCat("A card is drawn, leaving ", event.card_drawn().cards_left(), ".");
    case Event::kLinkReleased:
      return "The song can be played.";
    case Event::kCardPlaced:
      return StrCat(who(event.card_placed()), " places the card in slot ",
                    event.card_placed().slot(), ".");
    case Event::kGuessMade:
      return StrCat(who(event.guess_made()), " names the song.");
    case Event::kChallengeCalled:
      return StrCat(who(event.challenge_called()), " challenges!");
    case Event::kChallengeAnswered:
      return StrCat(who(event.challenge_answered()), " says slot ",
                    event.challenge_answered().slot(),
                    event.challenge_answered().has_guess() ? ", and names the song." : ".");
    case Event::kPassed:
      return StrCat(who(event.passed()), " passes.");
    case Event::kCardDiscarded:
      return DescribeDiscard(event.card_discarded());
    case Event::kCardRevealed:
      return DescribeResult(event.card_revealed().result(), match);
    case Event::kNameOverridden:
      return StrCat(who(event.name_overridden()), " accepts ",
                    NameOfSeat(match, event.name_overridden().author_seat()), "'s answer. ",
                    DescribeFate(event.name_overridden().result(), match));
    case Event::kYearCorrected:
      return StrCat("The host corrects the year from ", event.year_corrected().previous_year(),
                    " to ", event.year_corrected().result().card().year(), ". ",
                    DescribeFate(event.year_corrected().result(), match));
    case Event::kClockExpired:
      return DescribeExpiry(event.clock_expired().clock());
    case Event::kMatchFinished:
      return DescribeEnd(event.match_finished().reason(), event.match_finished().winner_seats(),
                         match);
    case Event::kRematchCreated:
      return StrCat("A rematch is open: ", SafeText(event.rematch_created().match_id()), ".");
    case Event::kLockChanged:
      return event.lock_changed().locked()
                 ? "The host locks the match: nobody else can join or watch."
                 : "The host unlocks the match.";
    case Event::kJoinCodeChanged:
      return StrCat("The host changes the join code to ",
                    SafeText(event.join_code_changed().join_code()), ".");
    case Event::kAccessRevoked:
      return StrCat("The token with access id ", event.access_revoked().access_id(),
                    HoldersOf(event.access_revoked().access_id(), match), " is revoked.");
    case Event::kRoundStarted:
      return StrCat("Round ", event.round_started().number(), " begins.");
    case Event::kAnswerChanged:
      return "Someone changes their answer.";
    case Event::kAnswerCommitted:
      return StrCat(event.answer_committed().has_seat() ? who(event.answer_committed()) : "Someone",
                    " commits.");
    case Event::kRoundRevealed:
      return DescribeRoundResult(event.round_revealed().result());
    case Event::kRoundResettled:
      return StrCat(event.round_resettled().has_author_seat() ? "The host accepts a guess. "
                                                              : "The host corrects the year. ",
                    DescribeRoundResult(event.round_resettled().result()));
    case Event::kRoundTakenBack:
      return StrCat("The host takes back round ", event.round_taken_back().number(), ".");
    case Event::kWatchCodeChanged:
      return "The host changes the watch code.";
    case Event::kPlayerErased:
      return "A player's name and guesses are erased.";
    default:
      return "";
  }
}

std::string DescribeMatch(const v1::Match& match) {
  std::string text =
      StrCat("Match ", SafeText(match.match_id()), ", version ", match.version(),
             match.join_code().empty() ? "" : ", join code ", SafeText(match.join_code()), "\n",
             DescribeSettings(match.settings()), ".");
  if (match.locked()) StrAppend(&text, "\n", kLocked);
  if (match.paused()) text += "\nThe match is paused, until the host resumes it.";
  if (match.finished()) {
    StrAppend(&text, "\n", DescribeEnd(match.end_reason(), match.winner_seats(), match));
  } else if (match.phase() == v1::PHASE_LOBBY) {
    text += "\nIn the lobby, waiting for the host to start.";
  } else {
    AppendTurn(match, text);
  }
  if (!match.rematch_id().empty()) StrAppend(&text, "\nRematch: ", SafeText(match.rematch_id()));
  if (match.crowd().seats() > match.players_size()) {
    StrAppend(&text, "\n\nThe first of ", match.crowd().seats(), ":");
    for (const v1::Player& leader : match.crowd().leaders())
      StrAppend(&text, "\n", DescribeStanding(leader));
  }
  for (const v1::Player& player : match.players()) AppendPlayer(match, player, text);
  AppendMoves(match.host_moves(), "\n\nThe host may: ", text);
  return text;
}

std::string DescribePreview(const v1::PreviewMatchResponse& preview) {
  std::string text = StrCat("Match ", SafeText(preview.match_id()), "\n");
  if (preview.locked()) return text + kLocked;
  StrAppend(&text, DescribeSettings(preview.settings()), ".\n",
            Count(std::max(preview.seats(), preview.player_names_size()), "player"),
            preview.player_names().empty() ? "" : ": ",
            SafeText(absl::StrJoin(preview.player_names(), ", ")), ".\n");
  for (const v1::TeamPreview& team : preview.teams()) {
    StrAppend(
        &text,
        SafeText(StrCat(team.name(), " is a team: ", absl::StrJoin(team.member_names(), ", "))),
        ".\n");
  }
  if (preview.finished()) return text + "The match is over.";
  return StrCat(text, preview.started() ? "It has started" : "It has not started", ", and has ",
                Count(preview.free_seats(), "free seat"), ".");
}

std::string DescribeErasure(int matches) {
  return StrCat("Erased from ", matches, matches == 1 ? " match." : " matches.");
}

}  // namespace yearworm::client
