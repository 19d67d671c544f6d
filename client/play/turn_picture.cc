#include "client/play/turn_picture.h"

#include <algorithm>
#include <cmath>

#include "absl/strings/str_cat.h"
#include "client/play/choices.h"
#include "client/text/describe_crowd.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

struct Heading {
  std::string headline;
  std::string advice;
  Style style = kBold;
};

Heading ResultHeading(const Table& table) {
  const v1::Result& result = table.view.turn().result();
  const std::string& active = table.Name(table.view.active_seat());
  Heading heading{.headline = "Nobody wins this card.", .advice = "", .style = kBad};
  if (result.has_owner_seat()) {
    const v1::Player& owner = table.view.players(result.owner_seat());
    const char* verb = result.fate() == v1::CARD_FATE_STOLEN   ? " steals"
                       : result.fate() == v1::CARD_FATE_BOUGHT ? " buys"
                                                               : " wins";
    heading = {
        StrCat(owner.name(), verb, " the card!"),
        StrCat("That makes ", owner.timeline_size(), " of ", table.view.settings().target(), "."),
        kGood};
  } else if (result.placement().slot_right()) {
    const bool year_wrong = table.view.settings().year_to_win() && result.placement().name_right();
    heading.advice = StrCat("The slot was right, but it takes the ",
                            year_wrong ? "exact year" : "name", " too.");
  } else {
    heading.advice = StrCat(active, result.placement().has_slot() ? " had the wrong slot."
                                                                  : " did not place it in time.");
  }
  for (const v1::Attempt* attempt : {&result.placement(), &result.challenge()}) {
    if (!attempt->near_miss() || attempt->name_right()) continue;
    heading.advice =
        table.WhoMay(v1::MOVE_KIND_OVERRIDE).empty()
            ? "So close! Another player can accept the guess."
            : StrCat("So close! Press a to accept ", table.Name(attempt->seat()), "'s guess.");
  }
  return heading;
}

std::string NameAdvice(const Table& table) {
  if (const int seat = table.view.active_seat(); table.SharesGuess(seat) &&
                                                 table.People().size() == 1 &&
                                                 table.view.players(seat).answer().has_guess()) {
    return StrCat("Your team says: ", client::DescribeAnswer(table.view.players(seat)), ".");
  }
  if (table.view.turn().has_guess()) return "Your guess is in.";
  if (table.view.settings().year_to_win()) return "Type its name and year too.";
  if (table.NeedsName()) return "Type its name too.";
  const bool bonus = table.view.settings().name_bonus() != v1::NAME_RULE_NONE;
  return bonus ? "Type its name to earn a token." : "";
}

Heading PlacedHeading(const Table& table) {
  const int active = table.view.active_seat();
  Heading heading{StrCat(table.Name(active), " chose slot ", table.view.turn().slot(), "."), ""};
  if (table.IsPersonHere(active)) heading.advice = NameAdvice(table);
  if (!table.WhoMay(v1::MOVE_KIND_CHALLENGE).empty()) {
    absl::StrAppend(&heading.headline, " Any challenge?");
    if (!table.IsPersonHere(active)) heading.advice = "Find the right slot to steal the card.";
  } else if (!table.IsPersonHere(active)) {
    heading.advice = "Waiting for the reveal.";
  }
  return heading;
}

Heading ChallengedHeading(const Table& table) {
  const v1::ChallengeCall& call = table.view.turn().challenge();
  const std::string& name = table.Name(call.seat());
  if (call.lapsed()) return {StrCat(name, "'s challenge lapsed."), "Time to turn the card."};
  return {StrCat(name, " challenges!"),
          call.has_slot() ? "Who is right? Time to turn the card." : "Waiting for their slot.",
          kGold};
}

Heading TogetherHeading(const Table& table) {
  const int seat = table.view.active_seat();
  const v1::Player& player = table.view.players(seat);
  const v1::Crowd& crowd = table.view.crowd();
  const bool here = table.IsPersonHere(seat);
  if (crowd.has_result()) {
    const std::string room = StrCat(crowd.result().won(), " of ", crowd.seats(), " got this card.");
    if (!here || table.People().size() > 1) return {room, ""};
    const std::string place = StrCat(room, " You are in place ", player.place(), ".");
    return player.result().has_owner_seat()
               ? Heading{StrCat(player.name(), " gets the card!"), place, kGood}
               : Heading{"Not this time.", place, kBad};
  }
  if (table.view.phase() == v1::PHASE_READY) {
    return {StrCat("Round ", table.view.round(), ". Everyone ready?"),
            table.IsHost() ? "" : "The host starts the song.", kAccent};
  }
  const std::string progress = client::DescribeProgress(crowd);
  if (!here || player.committed())
    return {here ? "Your answer is in." : "Everyone is listening…", progress};
  return {StrCat(player.name(), ", when is this song from?"),
          StrCat(player.answer().has_slot() ? NameAdvice(table) : "Choose a slot.", " ", progress),
          kAccent};
}

Heading HeadingOf(const Table& table, const UiState& ui) {
  if (table.IsTogether()) return TogetherHeading(table);
  const std::string& name = table.Name(table.view.active_seat());
  const bool here = table.IsPersonHere(table.view.active_seat());
  const bool audible =
      table.can_play_audio && (table.HasClip() || table.Deadline(v1::CLOCK_PREVIEW));
  if (const auto picker = FindPicker(table, ui); picker.has_value() && picker->challenge) {
    return {StrCat(table.Name(picker->seat), ", where does it really go?"),
            StrCat("Choose another slot on ", name, "'s timeline."), kGold};
  }
  switch (table.view.phase()) {
    case v1::PHASE_READY:
      if (!here) return {StrCat(name, " is up next."), "The song starts when they are ready."};
      return {StrCat(name, ", ready?"),
              StrCat("You get ", table.view.settings().preview_seconds(), " seconds to place it. ",
                     table.can_play_audio
                         ? "Keep a phone ready to scan, in case it has no preview."
                         : "This computer plays no sound, so hold a phone ready to scan."),
              kAccent};
    case v1::PHASE_LISTENING:
      if (!here)
        return {StrCat(name, " is listening…"), audible ? "" : "Scan the QR code to listen along."};
      return {StrCat(name, ", when is this song from?"),
              audible ? "Listen, then choose a slot." : "Scan to listen, then choose a slot.",
              kAccent};
    case v1::PHASE_PLACED:
      return PlacedHeading(table);
    case v1::PHASE_CHALLENGED:
      return ChallengedHeading(table);
    case v1::PHASE_TIMED_OUT:
      return {StrCat("Time is up! ", name, " loses the card."),
              here && !table.NeedsName() ? NameAdvice(table) : "", kBad};
    default:
      return ResultHeading(table);
  }
}

Line Countdown(absl::Duration left, absl::Duration length, absl::string_view purpose) {
  constexpr int kBarWidth = 10;
  const int seconds = std::max(0.0, std::ceil(absl::ToDoubleSeconds(left)));
  const double share = absl::FDivDuration(left, std::max(length, absl::Milliseconds(1)));
  const int full = std::clamp(std::ceil(kBarWidth * share), 0.0, 1.0 * kBarWidth);
  return Line(Repeat("━", full), kGold)
      .Add(Repeat("─", kBarWidth - full), kQuiet)
      .Add(StrCat(" ", seconds, " s ", purpose), kGold);
}

Line DrawClock(const Table& table) {
  const v1::Settings& settings = table.view.settings();
  const v1::Turn& turn = table.view.turn();
  if (table.bot_pause.has_value()) {
    return Countdown(table.bot_pause->end - table.now, table.bot_pause->length,
                     turn.has_result() ? "to the next turn" : "to challenge");
  }
  const struct {
    v1::Clock clock;
    int seconds;
    const char* purpose;
  } clocks[] = {
      {v1::CLOCK_CHALLENGE_ANSWER, settings.challenge_answer_seconds(), "to answer"},
      {v1::CLOCK_CHALLENGE_WINDOW, settings.challenge_window_seconds(), "to challenge"},
      {v1::CLOCK_PREVIEW, settings.preview_seconds(), turn.has_slot() ? "of music" : "to place"},
      {v1::CLOCK_TURN, settings.turn_seconds(), "to the reveal"},
      {v1::CLOCK_RESULT, settings.result_seconds(),
       settings.turn_seconds() > 0 ? "to the next turn" : "to look at the guess"},
  };
  for (const auto& shown : clocks) {
    // Around one screen this wait holds nobody up, and a countdown would only hurry them.
    const bool idle = shown.clock == v1::CLOCK_RESULT && settings.turn_seconds() == 0 &&
                      !table.HasRemotePlayers();
    if (const auto deadline = table.Deadline(shown.clock); deadline.has_value() && !idle) {
      return Countdown(*deadline - table.now, absl::Seconds(shown.seconds), shown.purpose);
    }
  }
  return {};
}

void AddFieldVerdict(const char* field, const std::string& typed, v1::Verdict verdict, int width,
                     Lines& lines) {
  if (typed.empty()) return;
  Line sign = verdict == v1::VERDICT_RIGHT       ? Line("✓ ", kGood)
              : verdict == v1::VERDICT_NEAR_MISS ? Line("≈ ", kGold)
                                                 : Line("✗ ", kBad);
  Line label = Line("   ").Add(sign).Add(field, kQuiet).Add(" ");
  const int indent = label.width();
  // Others decide whether to accept a wrong name, so they have to see all of it.
  const int max_lines = verdict == v1::VERDICT_RIGHT ? 1 : 3;
  for (const Line& line : Wrap(StrCat("“", typed, "”"), kPlain, width - indent, max_lines)) {
    lines.push_back(std::exchange(label, Line()).PadTo(indent).Add(line));
  }
}

void AddVerdict(const Table& table, const v1::Attempt& attempt, int width, Lines& lines) {
  Line& line =
      lines.emplace_back(attempt.slot_right() ? " ✓ " : " ✗ ", attempt.slot_right() ? kGood : kBad);
  line.Add(Line(table.Name(attempt.seat()), kBold).Clipped(width - 15));
  line.Add(!attempt.has_slot()    ? ": no slot"
           : attempt.slot_right() ? ": right slot"
                                  : ": wrong slot");

  AddFieldVerdict("title", attempt.guess().title(), attempt.title_verdict(), width, lines);
  AddFieldVerdict("artist", attempt.guess().artist(), attempt.artist_verdict(), width, lines);
  if (const int year = attempt.guess().year(); year != 0) {
    AddFieldVerdict("year", StrCat(year),
                    attempt.year_right() ? v1::VERDICT_RIGHT : v1::VERDICT_WRONG, width, lines);
  }
  if (attempt.overridden()) lines.emplace_back("   ✓ The guess is accepted.", kGood);
}

}  // namespace

Lines DrawHeading(const Table& table, const UiState& ui, int width, bool brief) {
  Heading heading = HeadingOf(table, ui);
  if (table.view.phase() == v1::PHASE_LISTENING) {
    if (!table.silence.empty() && !(table.IsTogether() && table.view.turn().has_slot()))
      heading.advice = table.silence;
    if (table.view.turn().qr_payload().empty()) {
      heading.advice = table.IsHost()
                           ? "This song has no link. Someone who is not guessing can search for it."
                           : "This song has no link. The host can search for it.";
    }
  }
  if (const int active = table.view.active_seat();
      !table.IsTogether() && table.IsAway(active) && !table.view.turn().has_result()) {
    heading.advice =
        StrCat("Their connection has gone. ",
               table.IsHost() ? "Press m to pass them over." : "The host can pass them over.");
  }
  if (table.view.stalled() && !table.IsHost() && !table.WhoMay(v1::MOVE_KIND_PASS_OVER).empty()) {
    heading.advice = "Nobody has moved for a while. Press m to pass them over.";
  }
  if (table.view.paused()) {
    heading = {"Paused.",
               table.IsHost() ? "Every clock stands. Press Enter to go on."
                              : "Every clock stands until the host goes on.",
               kGold};
  }
  Lines lines = Wrap(heading.headline, heading.style, width, 2);
  if (!brief) Append(Wrap(heading.advice, kPlain, width, 3), lines);
  if (!table.credit.empty()) Append(Wrap(table.credit, kQuiet, width, 2), lines);
  // The blank line gives way to a long name.
  const Line clock = DrawClock(table);
  if (clock.width() > 0 || (!brief && lines.size() < 3)) lines.push_back(clock);
  return lines;
}

Lines DrawVerdicts(const Table& table, int width) {
  const v1::Result& result = table.view.turn().result();
  Lines lines;
  if (table.IsTogether() && table.People().size() > 1) {
    for (const int seat : table.People()) {
      const v1::Result& own = table.view.players(seat).result();
      if (own.has_placement()) AddVerdict(table, own.placement(), width, lines);
    }
    return lines;
  }
  if (result.has_placement()) AddVerdict(table, result.placement(), width, lines);
  if (result.token_earned()) lines.emplace_back("   ● The name earns a token!", kGold);
  if (result.token_lost()) lines.emplace_back("   ● The lost card costs a token.", kBad);
  if (result.has_challenge()) AddVerdict(table, result.challenge(), width, lines);
  return lines;
}

}  // namespace yearworm::play
