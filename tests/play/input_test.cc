#include "client/play/input.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "api/refusal.h"
#include "client/play/typed_move.h"
#include "tests/one_line.h"
#include "tests/play/tables.h"

namespace yearworm::play {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The moves that `bytes` send, in text format.
std::vector<std::string> Type(const Table& table, UiState& ui, absl::string_view bytes) {
  CatchUp(table, ui);
  std::vector<std::string> sent;
  for (const Key key : KeyDecoder().Feed(bytes)) {
    for (const v1::Move& move : HandleKey(table, key, ui).moves) {
      sent.push_back(OneLine(move));
    }
  }
  return sent;
}

std::string Parsed(const Table& table, absl::string_view line) {
  const auto moves = ParseTypedMove(table, line);
  return moves.ok() ? OneLine(moves->front()) : MessageOf(moves.status());
}

TEST(Keys, ASequenceMayArriveInPieces) {
  KeyDecoder decoder;
  EXPECT_THAT(decoder.Feed("\x1b["), IsEmpty());
  EXPECT_THAT(decoder.Feed("A\xc3"), ElementsAre(kUp));
  EXPECT_THAT(decoder.Feed("\xa9\xff\x1b[15~\x1b"), ElementsAre(U'é'));
  EXPECT_THAT(decoder.Flush(), ElementsAre(kEscape));
}

TEST(Input, EnterAlonePlacesNothing) {
  UiState ui;
  EXPECT_THAT(Type(Listening({"Ann"}, {1980}), ui, "\r"), IsEmpty());
  EXPECT_THAT(ui.notice, testing::HasSubstr("Choose a slot"));
}

TEST(Input, ArrowsAndNumbersOfTwoDigitsChooseASlot) {
  const Table table = Listening({"Ann"}, std::vector<int>(12, 1980));
  UiState ui;
  EXPECT_THAT(Type(table, ui, "12\r"), ElementsAre("seat: 0 draw: 1 place { slot: 12 }"));
  EXPECT_THAT(Type(table, ui, "\x1b[B\x1b[A\r"), ElementsAre("seat: 0 draw: 1 place { slot: 11 }"));
  EXPECT_THAT(Type(table, ui, "53\r"), ElementsAre("seat: 0 draw: 1 place { slot: 3 }"));
}

TEST(Input, AFormOutlivesItsCardSoThatLettersDoNotBecomeMoves) {
  Table table = Placed({"Ann"});
  UiState ui;
  Type(table, ui, "gBé\x7f");
  table.view.mutable_turn()->set_draw(2);
  Allow(table, 0, v1::MOVE_KIND_SKIP);
  EXPECT_THAT(Type(table, ui, "ass\r\r"), ElementsAre("seat: 0 draw: 1 guess { title: \"Bass\" }"));
}

TEST(Input, AroundOneScreenAChallengeWaitsForItsSlot) {
  UiState ui;
  EXPECT_THAT(Type(Placed({"Ann", "Bo", "Cy"}), ui, "c21\r0\r"),
              ElementsAre("seat: 2 draw: 1 challenge { slot: 0 doubted_slot: 1 }"));
}

TEST(Input, OnlineAChallengeIsCalledAtOnce) {
  Table table = Placed({"Ann", "Bo"});
  table.view.mutable_players(0)->set_access_id(2);
  UiState ui;
  EXPECT_THAT(Type(table, ui, "c\r"), ElementsAre("seat: 1 draw: 1 challenge { doubted_slot: 1 }"));
}

TEST(Input, AMenuClosesWhenItsMoveIsNoLongerAllowed) {
  Table table = Placed({"Ann", "Bo", "Cy"});
  UiState ui;
  Type(table, ui, "c");
  EXPECT_TRUE(ui.Occupied());
  AllowNothing(table);
  EXPECT_THAT(Type(table, ui, "1"), IsEmpty());
  EXPECT_FALSE(ui.Occupied());
}

TEST(Input, AFinishNeedsAYes) {
  Table table = Listening({"Ann"}, {1980});
  Allow(table, 0, v1::MOVE_KIND_FINISH);
  UiState ui;
  EXPECT_THAT(Type(table, ui, "mf\r"), IsEmpty());
  EXPECT_THAT(Type(table, ui, "mf2\r"), ElementsAre("seat: 0 finish { }"));
}

// Every paid or final move is on offer, to the active player or to someone else at the screen.
Table WithEverythingOnOffer(bool may_guess) {
  Table table = Placed({"Ann", "Bo"});
  if (!may_guess) table.view.mutable_players(0)->mutable_allowed_moves()->DeleteSubrange(1, 1);
  for (const v1::MoveKind kind : {v1::MOVE_KIND_SKIP, v1::MOVE_KIND_BUY, v1::MOVE_KIND_REPLACE,
                                  v1::MOVE_KIND_FINISH, v1::MOVE_KIND_LEAVE}) {
    Allow(table, 0, kind);
  }
  Allow(table, 1, v1::MOVE_KIND_OVERRIDE).add_seats(0);
  return table;
}

TEST(Input, T1_NoWordOfTwoOrThreeLettersDoesMoreThanGuessEvenWithEnter) {
  for (const bool may_guess : {true, false}) {
    const Table table = WithEverythingOnOffer(may_guess);
    // Other letters do what "z" does.
    const std::string letters = "abcfgilmoqrstvxyz ";
    for (const char first : letters) {
      for (const char second : letters.substr(0, letters.size() - 1)) {
        // A page's key closes it again, and no word begins like that.
        if (first == second && (first == 't' || first == 'v')) continue;
        for (const char third : letters) {
          UiState ui;
          const std::string word = {first, second, third};
          for (const std::string& move : Type(table, ui, word + "\r\r\r")) {
            ASSERT_THAT(move, testing::HasSubstr(" guess {")) << word;
          }
        }
      }
    }
  }
}

TEST(Input, T1_NoSingleKeyMakesAMove) {
  const Table table = WithEverythingOnOffer(/*may_guess=*/true);
  for (char key = '\t'; key <= '~'; ++key) {
    UiState ui;
    EXPECT_THAT(Type(table, ui, std::string(1, key)), IsEmpty()) << key;
  }
}

TEST(Input, T2_OneEnterTooManyDoesNotClearAResult) {
  Table table = Placed({"Ann"});
  UiState ui;
  EXPECT_THAT(Type(table, ui, "r\r"), ElementsAre("seat: 0 draw: 1 reveal { }"));
  AllowNothing(table);
  Allow(table, 0, v1::MOVE_KIND_NEXT);
  EXPECT_THAT(Type(table, ui, "\r"), IsEmpty());
  table.now += absl::Seconds(1);
  EXPECT_THAT(Type(table, ui, "\r"), ElementsAre("seat: 0 draw: 1 next { }"));
}

TEST(TypedMove, QuotesAreOptional) {
  const Table table = Placed({"Ann", "Bo"});
  for (const char* line : {"guess --title \"Don't Go\" --artist 'Yazoo'",
                           " GUESS --artist=Yazoo --title Don't Go --as ann"}) {
    EXPECT_EQ(Parsed(table, line),
              R"(seat: 0 draw: 1 guess { title: "Don\'t Go" artist: "Yazoo" })");
  }
}

TEST(TypedMove, TheMoverIsNamedOnlyWhereItMatters) {
  EXPECT_EQ(Parsed(Placed({"Ann", "Bo", "Ska (bot)"}), "challenge 0"),
            "seat: 1 draw: 1 challenge { slot: 0 }");
  EXPECT_EQ(Parsed(Placed({"Ann", "Bo", "Cy"}), "challenge 0"), "Say who with --as NAME.");
}

}  // namespace
}  // namespace yearworm::play
