#include "client/play/pages.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_join.h"
#include "client/play/news.h"
#include "client/play/timeline_picture.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

const char* NameRuleWords(v1::NameRule rule) {
  return rule == v1::NAME_RULE_TITLE_OR_ARTIST ? "title or artist" : "title and artist";
}

const char* EndWords(v1::EndReason reason) {
  switch (reason) {
    case v1::END_REASON_TARGET_REACHED:
      return "Among those who reach the target, tokens decide.";
    case v1::END_REASON_DECK_EMPTY:
      return "The deck ran out.";
    case v1::END_REASON_FINISHED_EARLY:
      return "The match was finished early.";
    case v1::END_REASON_NOBODY_LEFT:
      return "Everyone left.";
    case v1::END_REASON_ROUNDS_PLAYED:
      return "All the rounds are played.";
    case v1::END_REASON_OUT_OF_TOKENS:
      return "A lost card took the last token.";
    case v1::END_REASON_EXPIRED:
      return "Nobody moved for too long.";
    default:
      return "The server's operator ended the match.";
  }
}

// "Owls (Ann, Bo)" for a team.
Line NameAndMembers(const Table& table, int seat, Style style) {
  const v1::Player& player = table.view.players(seat);
  Line line(player.name(), style);
  const auto name_of = [&](std::string* out, const v1::Member& member) {
    absl::StrAppend(out, member.name(), table.away.contains(member.access_id()) ? " away" : "");
  };
  if (player.members().empty()) return line.Add(table.IsAway(seat) ? " away" : "", kBad);
  return line.Add(StrCat(" (", absl::StrJoin(player.members(), ", ", name_of), ")"), kQuiet);
}

// The rank, the name and the counts, in `name_width` columns and kRowExtras more.
constexpr int kRowExtras = 20;
Line RowStart(const Table& table, int seat, int name_width) {
  const v1::Player& player = table.view.players(seat);
  const bool leads = table.view.finished() ? player.rank() == 1 : seat == table.view.active_seat();
  Line row(player.rank() > 0 ? absl::StrFormat("%2d. ", player.rank()) : leads ? "  ▶ " : "    ");
  row.Add(NameAndMembers(table, seat, leads ? kAccent : kBold).Clipped(name_width));
  row.AddAt(name_width + 5, Line(absl::StrFormat("%8s ", Count(table.Cards(seat), "card"))));
  row.Add(player.departed() ? Line("left", kQuiet) : Line(Repeat("●", player.tokens()), kGold));
  return row.PadTo(name_width + kRowExtras);
}

// No year is left out. Years get a line of their own if that fits, and otherwise shrink to "84".
Lines PlayerRows(const Table& table, const std::vector<int>& seats, int width, int height) {
  int name_width = 0;
  int cards = 0;
  for (const int seat : seats) {
    name_width =
        std::max(name_width, Line(table.Name(seat)).width() + (table.IsAway(seat) ? 5 : 0));
    cards = std::max(cards, table.view.players(seat).timeline_size());
  }
  const bool has_two_lines = 2 * std::ssize(seats) <= height;
  for (const int columns : {6, 4, 2}) {
    const int room = width - kRowExtras - (cards * (columns + 1) - 1);
    if (columns == 2 ? has_two_lines || room < std::min(name_width, 20) : room < name_width)
      continue;
    int widest = 0;
    for (const int seat : seats)
      widest = std::max(widest, NameAndMembers(table, seat, kBold).width());
    Lines rows;
    for (const int seat : seats) {
      Line& row = rows.emplace_back(RowStart(table, seat, std::min(widest, room)));
      for (const Line& years : Flow(YearChips(table.view.players(seat), columns), 1, width))
        row.Add(years);
    }
    return rows;
  }
  Lines rows;
  for (const int seat : seats) {
    rows.push_back(
        RowStart(table, seat, std::clamp(name_width + 1, 1, std::max(width - kRowExtras + 1, 1))));
    for (const Line& years :
         Flow(YearChips(table.view.players(seat), cards * 7 + 3 <= width ? 6 : 4), 1, width - 4)) {
      rows.push_back(Line("    ").Add(years));
    }
  }
  return rows;
}

// A player's cards with their titles, under a heading.
void AddCards(const Table& table, int seat, int width, int height, Lines& lines) {
  const Lines cards = DrawCards(table.view.players(seat), width, height - 2);
  if (cards.empty()) return;
  Append({Line(), NameAndMembers(table, seat, kBold)}, lines);
  Append(cards, lines);
}

std::vector<int> AllSeats(const Table& table) {
  std::vector<int> seats(table.view.players_size());
  std::iota(seats.begin(), seats.end(), 0);
  return seats;
}

// The end of the text, where the typing is.
Line TypedText(const Field& field, bool hidden, int width) {
  absl::string_view text = field.text;
  if (hidden) return Line(Repeat("*", std::min(Line(text).width(), width)));
  while (!text.empty() && ((text.front() & 0xc0) == 0x80 || Line(text).width() > width)) {
    text.remove_prefix(1);
  }
  return Line(text);
}

}  // namespace

Lines DrawLobby(const Table& table, int width, int height) {
  Lines head = {Line("Join code  ", kBold).Add(StrCat(" ", table.view.join_code(), " "), kChosen)};
  if (table.view.locked()) {
    Append(Wrap("The match is locked: nobody else can join.", kAccent, width, 2), head);
  } else if (!table.join_command.empty()) {
    head.emplace_back("Friends join from their own terminals with");
    Append(Wrap(table.join_command, kAccent, width, 2), head);
    if (!absl::StrContains(table.join_command, "--server")) {
      head.emplace_back("on this computer. For several computers, see: yearworm serve --help");
    }
  }
  if (table.view.paused()) {
    head.emplace_back("Paused, until the host goes on.");
  } else {
    head.emplace_back(table.IsHost() || table.MayStart() ? "Press Enter when everyone is in."
                                                         : "Waiting for the host to start.");
  }
  Lines names;
  int widest = 0;
  for (const int seat : AllSeats(table)) {
    const Line name =
        NameAndMembers(table, seat, kPlain).Add(table.IsPersonHere(seat) ? " here" : "", kQuiet);
    if (table.view.players(seat).members().empty()) {
      names.push_back(Line("♪ ", kAccent).Add(name));
    } else {
      Append(Wrap("♪ " + name.Text(), kPlain, width, 20), names);
    }
    widest = std::max(widest, names.back().width());
  }
  Lines lines = {Line()};
  Append(head, lines);
  Append({Line(),
          Line(Count(std::max(table.view.players_size(), table.view.crowd().seats()), "player") +
                   " so far",
               kBold)},
         lines);
  if (std::ssize(lines) + std::ssize(names) > height) {
    for (Line& name : names) name.PadTo(std::min(widest, width / 2 - 1));
    names = Flow(names, 1, width);
  }
  Append(names, lines);
  return lines;
}

Lines DrawPlayerRows(const Table& table, int width, int height) {
  return PlayerRows(table, AllSeats(table), width, height);
}

Lines DrawTimelines(const Table& table, int width, int height) {
  constexpr int kAnyHeight = 1000;
  Lines lines = DrawPlayerRows(table, width, height - 1);
  for (const int seat : AllSeats(table)) AddCards(table, seat, width, kAnyHeight, lines);
  return lines;
}

std::string Outcome(const v1::Match& view) {
  std::vector<std::string> names;
  for (const int seat : view.winner_seats()) names.push_back(view.players(seat).name());
  if (view.settings().mode() == v1::MODE_CO_OP && view.turn().number() > 0) {
    return names.empty() ? "The songs win this time." : "You win together!";
  }
  if (names.empty()) return "The match is over, with no winner.";
  if (names.size() == 1) return names.front() + " wins the match!";
  if (names.size() > 3) return StrCat(names.size(), " players share the win!");
  const std::string last = names.back();
  names.pop_back();
  return StrCat(absl::StrJoin(names, ", "), " and ", last, " share the win!");
}

Lines DrawStandings(const Table& table, int width, int height) {
  std::vector<int> seats = AllSeats(table);
  // Those who left have no rank, and come last.
  std::stable_sort(seats.begin(), seats.end(), [&](int left, int right) {
    return table.view.players(left).rank() - 1U < table.view.players(right).rank() - 1U;
  });
  Lines lines = {Line(StrCat(" ★ ", Outcome(table.view), " ★ "), kChosen)};
  if (std::ssize(seats) + 2 <= height) {
    const bool obvious =
        table.view.end_reason() == v1::END_REASON_TARGET_REACHED &&
        (seats.size() < 2 || table.Cards(seats[1]) < table.view.settings().target());
    lines.emplace_back(obvious ? "" : EndWords(table.view.end_reason()));
  }
  Append(PlayerRows(table, seats, width, height - std::ssize(lines)), lines);
  if (!seats.empty()) AddCards(table, seats.front(), width, height - std::ssize(lines), lines);
  return lines;
}

Lines DrawHelp(const Table& table, const Lines& keys, int width) {
  const v1::Settings& settings = table.view.settings();
  std::vector<std::pair<const char*, std::string>> topics = {
      {"Goal", StrCat("Build a timeline of ", settings.target(), " songs, oldest first.")},
      {"Listen",
       "Scan the QR code with a phone, and don't look at its screen. v shows the code "
       "alone, and o opens its link on this computer."},
      {"Place",
       "Choose the slot where the song's year belongs, then reveal the card. If the slot "
       "is right, the card is yours."},
  };
  if (table.IsTogether()) {
    topics.back().second =
        "Everyone chooses a slot on their own timeline, and commits. All who are right get the "
        "card. Among equals, the faster wins.";
  }
  if (settings.name_to_win() != v1::NAME_RULE_NONE) {
    topics.emplace_back("Name", StrCat("Winning a card also takes the song's ",
                                       NameRuleWords(settings.name_to_win()), "."));
  }
  if (settings.year_to_win())
    topics.emplace_back("Year", "Winning a card also takes its exact year.");
  if (settings.name_bonus() != v1::NAME_RULE_NONE) {
    topics.emplace_back("Earn ●", StrCat("Type the ", NameRuleWords(settings.name_bonus()),
                                         " before the reveal to earn a token."));
  }
  topics.emplace_back(
      "Spend ●", table.IsTogether() ? "Buy a card outright."
                 : table.IsCoOp()
                     ? "Skip a song, or buy a card outright. A lost card costs a token, and if "
                       "that leaves none, you all lose."
                     : "Skip a song, buy a card outright, or challenge: if the other player is "
                       "wrong and your slot is right, you steal the card.");
  topics.emplace_back("Trouble",
                      "m pauses, undoes a turn, replaces a song, corrects a year, passes over or "
                      "removes a player, or "
                      "finishes early. Quitting loses nothing: yearworm play --resume");
  if (!table.Bots().empty()) topics.emplace_back("Bots", DescribeBots(table));
  topics.emplace_back("Match", table.view.match_id());
  constexpr int kIndent = 10;
  Lines lines = Flow(keys, 2, width);
  lines.emplace_back();
  for (const auto& [topic, text] : topics) {
    Line label(topic, kAccent);
    for (const Line& line : Wrap(text, kPlain, width - kIndent, 9)) {
      lines.push_back(std::exchange(label, Line()).PadTo(kIndent).Add(line));
    }
  }
  return lines;
}

Lines DrawMenu(const Choice& menu, int cursor, int width, int height) {
  Lines lines = Wrap(menu.question, kAccent, width, 3);
  Lines options;
  for (const Choice& option : menu.options) {
    const bool chosen = std::ssize(options) == cursor;
    const std::string key = option.key == kNoKey ? " " : ToUtf8(option.key);
    options.push_back(Line(StrCat(chosen ? "▶ " : "  ", key, "  "), chosen ? kChosen : kAccent)
                          .Add(option.label + " ", chosen ? kChosen : kPlain));
  }
  Append(Window(options, cursor, height - std::ssize(lines)), lines);
  return lines;
}

Lines DrawForm(const Table& table, const Form& form, int width, int height) {
  constexpr int kLabelWidth = 9;
  Lines lines = Wrap(form.question, kAccent, width, 2);
  int focus = 0;
  for (int i = 0; i < std::ssize(form.fields); ++i) {
    Line line(StrCat(i == form.focus ? "▶ " : "  ", form.fields[i].label), kBold);
    line.PadTo(kLabelWidth).Add(TypedText(form.fields[i], form.hidden, width - kLabelWidth - 1));
    if (i == form.focus) focus = std::ssize(lines);
    lines.push_back(line.Add(i == form.focus ? " " : "", kChosen));
  }
  const v1::Turn& turn = table.view.turn();
  if (form.move.draw() != turn.draw() || (turn.has_result() && !form.move.has_correct())) {
    Append(Wrap("Too late for this card. Press Esc.", kBad, width, 2), lines);
  } else if (form.hidden) {
    Append(Wrap("Hidden until the reveal.", kQuiet, width, 2), lines);
  }
  return Window(lines, focus, height);
}

}  // namespace yearworm::play
