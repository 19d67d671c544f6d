#include "client/play/screen.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <numeric>

#include "absl/strings/str_cat.h"
#include "api/timestamp.h"
#include "tests/play/tables.h"

namespace yearworm::play {
namespace {

using testing::HasSubstr;
using testing::Not;

std::string TextOf(const Table& table, const UiState& ui = {}, const Display& display = {}) {
  std::string text;
  for (const Line& line : DrawScreen(table, ui, display)) text += line.Text() + "\n";
  return text;
}

Table Crowded(int cards) {
  std::vector<std::string> names(20);
  for (int i = 0; i < 20; ++i) names[i] = absl::StrCat("P", i, " 山田 with a very long name");
  std::vector<int> years(cards);
  std::iota(years.begin(), years.end(), 1950);
  return Listening(names, years);
}

TEST(StyledText, WidthCountsColumnsAndClippingSplitsNoCharacter) {
  EXPECT_EQ(Line("山田").width(), 4);
  EXPECT_EQ(Line("e\xcc\x81").width(), 1);
  EXPECT_EQ(Line("山田太郎").Clipped(6).Text(), "山田…");
}

TEST(StyledText, AsciiKeepsTheWidth) {
  EXPECT_EQ(Line("Zoë 山 ●").Encode({.unicode = false}), "Zoe ?? *");
}

TEST(Screen, EveryScreenFitsEveryWindow) {
  std::vector<Table> tables(5, Crowded(50));
  tables[1].view.set_phase(v1::PHASE_LOBBY);
  tables[2].view.set_finished(true);
  tables[3].view.set_phase(v1::PHASE_RESULT);
  *tables[3].view.mutable_turn()->mutable_result()->mutable_card() =
      tables[3].view.players(0).timeline(0);
  tables[4].view.mutable_turn()->set_qr_payload(kTrackLink + std::string(500, 'x'));
  tables[4].view.mutable_turn()->set_qr_payload_is_search(true);
  std::vector<UiState> states(5);
  states[0].cursor = 50;
  states[1].page = Page::kHelp;
  states[2].page = Page::kTimelines;
  states[3].page = Page::kCode;
  states[4].form = Form{.question = "What?", .fields = {{"Title", Repeat("山", 99)}}};
  for (const Display display : {Display{1, 1}, Display{9, 4}, Display{40, 12}, Display{70, 20},
                                Display{80, 24}, Display{200, 60, false, false}}) {
    for (const Table& table : tables) {
      for (const UiState& ui : states) {
        const Lines lines = DrawScreen(table, ui, display);
        ASSERT_EQ(lines.size(), display.rows);
        for (const Line& line : lines) ASSERT_LE(line.width(), display.columns) << line.Text();
      }
    }
  }
}

TEST(Screen, ThirtyCardsTwentyPlayersAndTheCodeShareEightyByTwentyFour) {
  const std::string text = TextOf(Crowded(30));
  for (int year = 1950; year < 1980; ++year) EXPECT_THAT(text, HasSubstr(absl::StrCat(year)));
  EXPECT_THAT(text, HasSubstr(" 30"));
  EXPECT_THAT(text, HasSubstr("█"));
  EXPECT_THAT(text, HasSubstr("q quit"));
  for (int seat = 0; seat < 20; ++seat) EXPECT_THAT(text, HasSubstr(absl::StrCat("P", seat)));
}

TEST(Screen, TheLongestTimelineScrollsToTheCursor) {
  for (const int slot : {1, 25, 49}) {
    EXPECT_THAT(TextOf(Crowded(50), {.cursor = slot}),
                HasSubstr(absl::StrCat(1949 + slot, " to ", 1950 + slot)));
  }
}

TEST(Screen, TheTimelinesAndTheStandingsListTwentyPlayers) {
  Table table = Crowded(9);
  EXPECT_THAT(TextOf(table, {.page = Page::kTimelines}), HasSubstr("P19"));
  table.view.set_finished(true);
  EXPECT_THAT(TextOf(table), HasSubstr("P19"));
}

TEST(Screen, EscapeCodesInANameAreShownAsText) {
  const Table table = Listening({"\x1b[2JAnn\a"}, {1980});
  EXPECT_THAT(TextOf(table), HasSubstr("\\x1b[2JAnn"));
  EXPECT_EQ(TextOf(table).find_first_of("\x1b\a"), std::string::npos);
}

TEST(Screen, ASearchLinkIsNotSpelledOutEvenWithNoRoomForItsCode) {
  Table table = Listening({"Ann"}, {1980});
  EXPECT_THAT(TextOf(table, {}, {60, 15}), HasSubstr(kTrackLink));
  table.view.mutable_turn()->set_qr_payload_is_search(true);
  table.view.mutable_turn()->clear_qr_payload();
  const std::string without_search = TextOf(table, {}, {120, 40});
  table.search = "https://open.spotify.com/search/Waterloo";
  EXPECT_THAT(TextOf(table, {}, {60, 15}), Not(HasSubstr("spotify")));
  EXPECT_EQ(TextOf(table, {}, {120, 40}).find("█"), without_search.find("█"));
}

TEST(Screen, TheCountdownFollowsTheServersClock) {
  Table table = Listening({"Ann"}, {1980});
  v1::Deadline& deadline = *table.view.add_deadlines();
  deadline.set_clock(v1::CLOCK_PREVIEW);
  *deadline.mutable_expire_time() = ToProto(table.now + absl::Seconds(11.5));
  EXPECT_THAT(TextOf(table), HasSubstr(" 12 s to place"));
  table.now += absl::Seconds(20);
  EXPECT_THAT(TextOf(table), HasSubstr(" 0 s to place"));
}

TEST(Screen, OnlyAllowedMovesAreOffered) {
  Table table = Listening({"Ann"}, {1980});
  EXPECT_THAT(TextOf(table), Not(HasSubstr("buy")));
  Allow(table, 0, v1::MOVE_KIND_BUY).set_cost(2);
  EXPECT_THAT(TextOf(table), HasSubstr("b buy ●● "));
}

}  // namespace
}  // namespace yearworm::play
