#include "services/game/match/identifiers.h"

#include <gtest/gtest.h>

#include <set>

#include "absl/strings/escaping.h"
#include "tests/simulator/world.h"

namespace yearworm::game {
namespace {

std::string CodeIn(absl::string_view text) {
  return ParseJoinCode(text, "key").value_or(TypedCode()).code;
}

// The expected values are BLAKE2b as Python's hashlib computes it.
TEST(Identifiers, StoredHashesStayTheSameInEveryRelease) {
  EXPECT_EQ(DeriveAccessToken("match", "request"), "yw_qb9ytBAJMF-BUKNJWIBHX5aii47xRLtQ");
  EXPECT_EQ(absl::BytesToHexString(HashAccessToken("token")), "c71dc735daffc609e7c91122805b3659");
  EXPECT_EQ(absl::BytesToHexString(MixWithKey("key", "request")),
            "b17b9d44acd82d0cfd8d1fbbae12083243e78850c8f2f713a8ecdfa24c7b3332");
  EXPECT_EQ(ShortHash("scope", "text"), 0xdfff35173da41981U);
}

TEST(Identifiers, OneRequestIdGivesDifferentAppsDifferentMatches) {
  EXPECT_NE(DeriveMatchId("tv", "request"), DeriveMatchId("bot", "request"));
  EXPECT_NE(DeriveMatchId("a", "bc"), DeriveMatchId("ab", "c"));
  EXPECT_EQ(ParseMatchId(DeriveMatchId("tv", "request")), DeriveMatchId("tv", "request"));
}

TEST(Identifiers, AMatchIdIsAUuidInEitherCase) {
  EXPECT_EQ(ParseMatchId("0A1B2C3D-0000-8000-8000-00000000000F"),
            "0a1b2c3d-0000-8000-8000-00000000000f");
  EXPECT_FALSE(ParseMatchId("0a1b2c3d-0000-8000-8000-00000000000g"));
  EXPECT_FALSE(ParseMatchId("'; DROP TABLE game.log; --"));
}

TEST(Identifiers, AJoinCodeSurvivesBeingReadAloud) {
  EXPECT_EQ(CodeIn(" 7k3m 9qxd"), "7K3M-9QXD");
  EXPECT_EQ(CodeIn("oIl0-1abc"), "0110-1ABC");
  EXPECT_EQ(CodeIn("7K3M-9QX"), "");
  EXPECT_EQ(CodeIn("7K3M-9QX!"), "");
}

TEST(Identifiers, OnlyTheServersKeyMakesALinkOfACode) {
  const auto from_link = [](const std::string& text) {
    return ParseJoinCode(text, "key").value_or(TypedCode()).from_link;
  };
  const std::string link = LinkCode("key", "7K3M-9QXD");
  EXPECT_EQ(CodeIn(link), "7K3M-9QXD");
  EXPECT_TRUE(from_link(link));
  EXPECT_FALSE(from_link("7K3M-9QXD"));
  EXPECT_FALSE(from_link("8" + link.substr(1)));
  EXPECT_FALSE(from_link(LinkCode("another key", "7K3M-9QXD")));
}

TEST(Identifiers, JoinCodesUseAll32Letters) {
  simulator::World world(/*seed=*/1);
  simulator::Process random(world);
  std::set<char> letters;
  for (int i = 0; i < 1000; ++i) {
    const std::string code = RandomJoinCode(random);
    ASSERT_EQ(CodeIn(code), code);
    letters.insert(code.begin(), code.end());
  }
  letters.erase('-');
  EXPECT_EQ(letters.size(), 32U);
}

}  // namespace
}  // namespace yearworm::game
