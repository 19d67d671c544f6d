#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <random>

#include "client/cli/output.h"
#include "client/text/describe.h"
#include "client/text/safe_text.h"
#include "google/protobuf/util/json_util.h"

namespace yearworm::client {
namespace {

namespace v1 = game::v1;
using ::testing::AllOf;
using ::testing::HasSubstr;
using ::testing::Not;

TEST(SafeText, LeavesEveryScriptAlone) {
  const std::string text = "Désenchantée 봄날 שלום 👩‍🎤 AC\\DC";
  EXPECT_EQ(SafeText(text), text);
}

TEST(SafeText, SpellsOutWhatWouldActOnATerminal) {
  EXPECT_EQ(SafeText("a\x1b[2J\r\n\x7f"), R"(a\x1b[2J\x0d\x0a\x7f)");
  EXPECT_EQ(SafeText("\xc2\x9b \xe2\x80\xae \xe2\x80\xac"), R"(\u009b \u202e \u202c)");
  EXPECT_EQ(SafeText("\x9b \xe2\x80"), R"(\x9b \xe2\x80)");
  EXPECT_EQ(SafeLines("a\r\nb"), "a\\x0d\nb");
}

TEST(SafeText, MakesAnyBytesPrintableOnceAndForAll) {
  std::mt19937 random(1);
  for (int i = 0; i < 2000; ++i) {
    std::string bytes(random() % 12, '\0');
    for (char& byte : bytes) byte = static_cast<char>(random());
    const std::string safe = SafeText(bytes);
    ASSERT_TRUE(IsUtf8(safe));
    ASSERT_EQ(SafeText(safe), safe);
    v1::Card card;
    ASSERT_TRUE(
        google::protobuf::util::JsonStringToMessage("{\"title\":" + JsonString(bytes) + "}", &card)
            .ok());
    if (IsUtf8(bytes)) {
      ASSERT_EQ(card.title(), bytes);
    }
  }
}

TEST(ToJson, UsesTheProtosNamesAndPrintsDefaults) {
  EXPECT_THAT(ToJson(v1::Match()),
              AllOf(HasSubstr(R"("cards_left":0)"), HasSubstr(R"("winner_seats":[])")));
}

TEST(DescribeEvent, HasASentenceForEveryKindOfEvent) {
  const google::protobuf::Descriptor& kinds = *v1::Event::descriptor();
  for (int i = 0; i < kinds.field_count(); ++i) {
    v1::Event event;
    v1::Event::GetReflection()->MutableMessage(&event, kinds.field(i));
    EXPECT_THAT(DescribeEvent(event, v1::Match()), ::testing::MatchesRegex(".+[.!]"))
        << kinds.field(i)->name();
  }
}

TEST(DescribeEvent, NamesEveryWinnerSafely) {
  v1::Match match;
  v1::Event event;
  for (const char* name : {"Ann", "Bo\x1b", "Cy"}) {
    event.mutable_match_finished()->add_winner_seats(match.players_size());
    match.add_players()->set_name(name);
  }
  EXPECT_EQ(DescribeEvent(event, match), R"(The match is over. Ann, Bo\x1b and Cy share the win.)");
}

TEST(DescribeMatch, HidesALinkThatSpellsTheSongOut) {
  v1::Match match;
  match.set_phase(v1::PHASE_LISTENING);
  match.mutable_turn()->set_qr_payload("https://open.spotify.com/search/Waterloo");
  EXPECT_THAT(DescribeMatch(match), HasSubstr("Waterloo"));
  match.mutable_turn()->set_qr_payload_is_search(true);
  EXPECT_THAT(DescribeMatch(match), Not(HasSubstr("Waterloo")));
}

}  // namespace
}  // namespace yearworm::client
