#include "client/play/questions.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_replace.h"
#include "absl/strings/str_split.h"
#include "client/cli/output.h"
#include "client/play/timeline_picture.h"
#include "client/text/describe.h"
#include "client/text/safe_text.h"

namespace yearworm::play {
namespace {

using absl::StrCat;

// The ranges that the API documents, so that a slip is caught while it is easy to retype.
constexpr int kMaxPlayers = 20;
constexpr int kMaxNameCharacters = 32;
constexpr int kMinTarget = 2;
constexpr int kMaxTarget = 50;

constexpr struct {
  v1::Mode mode;
  const char* pitch;
} kModes[] = {
    {v1::MODE_ORIGINAL, "Place the song. Its title and artist earn a token."},
    {v1::MODE_CHILL, "Easier: the title or the artist is enough."},
    {v1::MODE_PRO, "Harder: a card takes the slot, the title and the artist."},
    {v1::MODE_QUICK_FIRE, "Against the clock: 30 seconds for each song."},
    {v1::MODE_EXPERT, "Hardest: as PRO, and the exact year too."},
    {v1::MODE_CO_OP, "All together. A lost card costs one of five tokens."},
};

std::vector<std::string> SplitNames(const std::string& answer) {
  std::vector<std::string> names = absl::StrSplit(answer, ',', absl::SkipWhitespace());
  for (std::string& name : names) absl::StripAsciiWhitespace(&name);
  return names;
}

std::string Folded(absl::string_view text) {
  return absl::StrReplaceAll(absl::AsciiStrToLower(text), {{" ", ""}, {"-", ""}});
}

}  // namespace

void Questions::Welcome() {
  Print(Line());
  Print(Line("  ")
            .Add(" ♪ YEARWORM ", kChosen)
            .Add("   ")
            .Add(YearChip(1965))
            .Add(" ")
            .Add(YearChip(1984))
            .Add(" ")
            .Add(" ???? ", kChosen)
            .Add(" ")
            .Add(YearChip(2009)));
  Print(Line());
  Print(Line("  Hear a song, and put it in its place on your timeline."));
  Print(Line("  All you need is a phone, to scan each song's code and play it."));
  Print(Line("  To play from several terminals: yearworm play NAME --online", kQuiet));
  Print(Line());
}

absl::StatusOr<client::Lineup> Questions::AskPlayers(const std::string& saved_match) {
  if (!saved_match.empty()) {
    Print(Line("Type resume", kGold)
              .Add(" to go on with the saved match of ")
              .Add(saved_match)
              .Add("."));
  }
  Print(Line("Who is playing?", kAccent)
            .Add("  For a computer player, type bot, easy bot or hard bot.", kQuiet));
  Print(Line("  For a team, type its name and its members: Kids = Ann, Bo", kQuiet));
  client::Lineup lineup;
  const std::vector<std::string>& players = lineup.names;
  while (std::ssize(players) < kMaxPlayers) {
    const std::string answer =
        Ask(StrCat("  Player ", players.size() + 1), players.empty() ? "" : "Enter if that's all");
    if (answer.empty() && !players.empty()) break;
    if (answer.empty() && input_.ended()) {
      return client::UsageError("A match needs players, as in: yearworm play Ann Bo");
    }
    if (players.empty() && !saved_match.empty() && Folded(answer) == "resume") break;
    const size_t mark = IsInteractive() ? answer.find('=') : std::string::npos;
    const std::string team(
        absl::StripAsciiWhitespace(mark == std::string::npos ? "" : answer.substr(0, mark)));
    for (const std::string& name : SplitNames(answer.substr(mark + 1)))
      AddPlayer(name, team, lineup);
  }
  return lineup;
}

void Questions::AskSettings(const std::vector<std::string>& players, v1::Settings& settings) {
  if (settings.mode() == v1::MODE_UNSPECIFIED) {
    Print(Line());
    Print(Line("Which mode?", kAccent));
    std::vector<std::string> names;
    for (const auto& mode : kModes) {
      names.push_back(client::DescribeMode(mode.mode));
      Print(Line(StrCat("  ", names.size(), " ", names.back()), kBold).PadTo(16).Add(mode.pitch));
    }
    settings.set_mode(kModes[AskOption("  Mode", names)].mode);
  }
  if (!settings.has_target()) {
    Print(Line());
    Print(Line("How many cards to win?", kAccent).Add("  5 makes a short match.", kQuiet));
    for (std::string answer; !(answer = Ask("  Target", "Enter for 10")).empty();) {
      if (int target = 0;
          absl::SimpleAtoi(answer, &target) && target >= kMinTarget && target <= kMaxTarget) {
        settings.set_target(target);
        break;
      }
      Print(Line(StrCat("  Type a number from ", kMinTarget, " to ", kMaxTarget, "."), kBad));
    }
  }
  if (settings.first_player().empty() && players.size() > 1 && !settings.together() &&
      settings.mode() != v1::MODE_CO_OP) {
    Print(Line());
    Print(Line("Who goes first?", kAccent));
    Lines options;
    for (const std::string& name : players) {
      options.emplace_back(StrCat("  ", options.size() + 1, " ", name), kBold);
    }
    PrintAcross(options);
    settings.set_first_player(players[AskOption("  First", players)]);
  }
}

std::vector<std::string> Questions::AskJoiners() {
  return SplitNames(Ask("Your name", "Enter to watch"));
}

void Questions::Print(const Line& line) { out_ << line.Encode(display_) << '\n'; }

void Questions::PrintAcross(const Lines& items) {
  for (const Line& line : Flow(items, 1, display_.columns - 1)) Print(line);
}

bool Questions::IsInteractive() { return isatty(STDIN_FILENO) == 1; }

std::string Questions::Ask(absl::string_view question, absl::string_view hint) {
  Line prompt(question, kBold);
  if (!hint.empty()) prompt.Add(StrCat(" (", hint, ")"), kQuiet);
  out_ << prompt.Add(": ").Encode(display_) << std::flush;
  while (!input_.has_line() && !input_.ended()) input_.Fill();
  // A terminal has echoed the end of the line.
  if (!IsInteractive() || input_.ended()) out_ << '\n' << std::flush;
  return input_.has_line() ? input_.Take() : "";
}

int Questions::AskOption(absl::string_view question, const std::vector<std::string>& options) {
  for (std::string answer; !(answer = Ask(question, "Enter for " + options[0])).empty();) {
    for (int i = 0; i < std::ssize(options); ++i) {
      if (Folded(options[i]) == Folded(answer)) return i;
    }
    if (int number = 0;
        absl::SimpleAtoi(answer, &number) && number >= 1 && number <= std::ssize(options)) {
      return number - 1;
    }
    Print(Line(StrCat("  Type a name, or a number from 1 to ", options.size(), "."), kBad));
  }
  return 0;
}

void Questions::AddPlayer(const std::string& name, const std::string& team,
                          client::Lineup& lineup) {
  const std::vector<std::string>& players = lineup.names;
  const auto same = [&](const std::string& other) { return absl::EqualsIgnoreCase(other, name); };
  const auto starts_character = [](char byte) { return (byte & 0xc0) != 0x80; };
  if (std::ssize(players) == kMaxPlayers) {
    Print(Line(StrCat("  No seat is left for ", name, "."), kBad));
  } else if (Folded(name) == "bot" || Folded(name) == StrCat(LevelOf(name).word, "bot")) {
    lineup.Add(BotName(std::count_if(players.begin(), players.end(), IsBotName), LevelOf(name)),
               team);
    Print(Line(StrCat("  ", players.back(), " sits down."), kQuiet));
  } else if (std::any_of(players.begin(), players.end(), same)) {
    Print(Line(StrCat("  ", name, " is playing already. Choose another name."), kBad));
  } else if (!client::IsUtf8(name) ||
             std::count_if(name.begin(), name.end(), starts_character) > kMaxNameCharacters) {
    Print(Line(StrCat("  A name is text of at most ", kMaxNameCharacters, " characters."), kBad));
  } else {
    lineup.Add(name, team);
  }
}

}  // namespace yearworm::play
